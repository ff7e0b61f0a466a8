// The sidebar, and which page the address asks for.

import { about, call, nameOf } from "./api.js";
import { showComparison } from "./compare.js";
import { Draft } from "./draft.js";
import { showEditor } from "./editor.js";
import { showHome } from "./home.js";
import { showRun } from "./run.js";
import { showRuns } from "./runs.js";
import { box, clear, coalesced, hint, messageOf, notify, routeTo } from "./widgets.js";

/** @type {Record<string, (page: HTMLElement, ...paths: string[]) => unknown>} */
const PAGES = { case: showEditor, runs: showRuns, run: showRun, compare: showComparison };

const main = /** @type {HTMLElement} */ (document.querySelector("main"));

const showSidebar = coalesced(async () => {
  const files = await call("files", {});
  const cases = files.filter((path) => /(?<!\bstudy)\.toml$/.test(path) && !files.includes(path.replace(/toml$/, "serve.log")));
  cases.sort((a, b) => nameOf(a).localeCompare(nameOf(b), "en", { numeric: true }));
  const here = /^#(run|compare)\//.test(location.hash) ? "#runs" : location.hash || "#";
  /**
   * @param {string} href
   * @param {string} text
   */
  const link = (href, text) => element("a", { href, ariaCurrent: href === here ? "page" : null }, text);
  document.querySelector("nav")?.replaceChildren(
    box("brand", element("img", { src: "workbench/icon.svg", alt: "" }), "Vivace"),
    link("#", "Start a case"),
    link("#runs", "Runs"),
    element("h2", {}, "Cases"),
    box("cases", ...(cases.length > 0 ? cases.map((path) => link(routeTo("case", path), nameOf(path))) : [hint("None in this folder yet.")])),
    element("footer", { title: about.folder }, `Vivace ${about.version}. Research software, not a medical device.`),
  );
});

async function showPage() {
  const [name, ...paths] = location.hash.slice(1).split("/").map(decodeURIComponent);
  const page = box(`page ${name}-page`);
  clear(main);
  main.append(page);
  main.focus();
  scrollTo(0, 0);
  showSidebar();
  try {
    await (PAGES[name] ?? showHome)(page, ...paths);
  } catch (error) {
    page.append(box("check bad", element("strong", {}, "This cannot be shown"), element("p", {}, messageOf(error))));
  }
}

addEventListener("hashchange", showPage);
addEventListener("files", showSidebar);
addEventListener("unhandledrejection", ({ reason }) => notify(messageOf(reason)));
addEventListener("beforeunload", (event) => [...Draft.opened.values()].some((draft) => draft.unsaved) && event.preventDefault());
showPage();
