// The list of runs: the queue, and all that the folder holds.

import { call, nameOf } from "./api.js";
import { box, button, hint, pageHeader, pause, routeTo } from "./widgets.js";

/** @param {Run} run */
export const isActive = ({ status }) => ["queued", "running", "stopping", "elsewhere"].includes(status);

/** @param {Run} run */
export const badgeOf = ({ status }) => element("span", { className: `badge ${status}` }, status === "elsewhere" ? "running elsewhere" : status);

/** @param {Run} run */
export function progressBar({ status, fraction, position }) {
  const bar = element("progress", { ariaLabel: "Progress", ...((fraction !== undefined || status === "queued") && { value: fraction ?? 0 }) });
  return box("progress", bar, element("span", {}, status === "queued" ? "waiting its turn" : position ?? "setting up"));
}

/**
 * Stop or Resume, whichever applies.
 * @param {Run} run
 */
export function runButtons({ path, status, model }) {
  if (model === "study") return []; // which is run from a terminal
  if (["queued", "running", "stopping"].includes(status)) return [button("Stop", () => call("stop", { path }))];
  return ["stopped", "failed"].includes(status) ? [button("Resume", () => call("resume", { path }))] : [];
}

/**
 * Does some work twice a second while an element is on the page. It outlasts a tunnel that drops for a while.
 * @param {HTMLElement} node
 * @param {() => Promise<unknown>} work
 */
export async function whileShown(node, work) {
  await work();
  while (await pause(500).then(() => node.isConnected)) {
    if (!document.hidden) document.body.classList.toggle("cut-off", await work().then(() => false, () => true));
  }
}

/** @param {HTMLElement} page */
export function showRuns(page) {
  /** @type {Map<string, { status: string, row: HTMLTableRowElement }>} */
  const rows = new Map();
  /** @type {Set<string>} */
  const chosen = new Set();
  const compare = button("Compare", () => (location.hash = routeTo("compare", ...chosen)), "primary");
  const body = element("tbody");
  const table = tableOf(["", "Run", "Model", "Status", "Latest", ""], []);
  const help = hint("");
  table.append(body);
  page.append(pageHeader("Workbench", "Runs", compare), element("section", { className: "runs" }, table, help));

  /** @param {Run} run */
  const rowOf = (run) => {
    const { path } = run;
    const tick = element("input", { type: "checkbox", ariaLabel: `Compare ${nameOf(path)}`, checked: chosen.has(path), disabled: !run.has_results });
    tick.onchange = () => {
      if (!chosen.delete(path)) chosen.add(path);
      compare.disabled = chosen.size !== 2;
    };
    const when = new Date(1000 * run.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const cells = [[tick], [element("a", { href: routeTo("run", path) }, nameOf(path))], [run.model ?? ""], [badgeOf(run)], [when], runButtons(run)];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, ...cell)));
  };
  compare.disabled = true;
  // A row is made anew only when its status changes, so that the keyboard's place is kept.
  return whileShown(page, async () => {
    const runs = await call("runs", {});
    for (const run of runs.reverse()) {
      const old = rows.get(run.path);
      const row = old?.status === run.status ? old.row : rowOf(run);
      if (!old) body.prepend(row);
      else if (row !== old.row) old.row.replaceWith(row);
      if (isActive(run)) row.cells[4].replaceChildren(progressBar(run));
      rows.set(run.path, { status: run.status, row });
    }
    table.hidden = runs.length === 0;
    help.textContent = runs.length === 0 ? "Nothing has run yet. Open a case, and press Run." : "Runs go one at a time, and go on when this page is closed. Tick two to compare them.";
  });
}
