// The page of a case: its form on one side; on the other, what the check found, the inputs, and the TOML.

import { call, folderOf, nameOf, upload } from "./api.js";
import { Draft } from "./draft.js";
import { Form } from "./form.js";
import { fcsFilesOf, gatePreview } from "./gate.js";
import { labelsPreview, segmentationsOf } from "./labels.js";
import { meshPreview } from "./mesh.js";
import { histogramPreview, populationsPreview } from "./populations.js";
import { acceptDrops, addTabs, box, button, clear, coalesced, messageOf, notify, pageHeader, pause, routeTo } from "./widgets.js";

/**
 * @param {Draft} draft
 * @returns {Preview}
 */
function tomlPreview(draft) {
  const node = element("textarea", { ariaLabel: "The case as TOML", spellcheck: false });
  node.oninput = () => draft.retype(node.value, node);
  return { node, update: async () => void (node.value = draft.text) };
}

/**
 * In the TOML, if it is shown.
 * @param {number} number
 */
function selectLine(number) {
  const area = document.querySelector("textarea");
  if (!area || !number) return;
  const end = area.value.split("\n", number).join("\n").length;
  area.setSelectionRange(area.value.lastIndexOf("\n", end - 1) + 1, end);
  area.focus();
}

/**
 * @param {Tree} tree
 * @returns {Record<string, (draft: Draft) => Preview>}
 */
function previewsFor(tree) {
  const [model, task] = [tree.model, tree.task ?? "predict"].map((word) => String(word).toLowerCase());
  return {
    ...(model === "cardiac" && tree.mesh && { Mesh: meshPreview }),
    ...(model === "tumor" && segmentationsOf(tree).length > 0 && { Segmentation: labelsPreview }),
    ...(model === "proliferation" && fcsFilesOf(tree).length > 0 && { Gates: gatePreview }),
    ...(model === "proliferation" && ["predict", "simulate"].includes(task) && { Populations: populationsPreview }),
    ...(model === "proliferation" && task === "fit" && { Histograms: histogramPreview }),
    TOML: tomlPreview,
  };
}

/**
 * Shows the previews that suit the case. Returns what to call when it changes.
 * @param {HTMLElement} parent
 * @param {Draft} draft
 */
function addPreviews(parent, draft) {
  let offered = "";
  /** @type {((author?: object) => unknown) | undefined} */
  let refresh;
  /** @param {(draft: Draft) => Preview} make */
  const filler = (make) => (/** @type {HTMLElement} */ panel) => {
    const { node, update } = make(draft);
    const trouble = element("p", { className: "caption trouble" });
    panel.append(trouble, node);
    const show = coalesced(async () => {
      panel.ariaBusy = "true";
      trouble.textContent = await update().then(() => "", messageOf);
      node.classList.toggle("stale", trouble.textContent !== "");
      panel.ariaBusy = null;
    });
    refresh = (author) => author !== node && show();
    return show();
  };
  return (/** @type {object | undefined} */ author) => {
    const previews = Object.entries(previewsFor(draft.tree));
    const names = previews.map(([name]) => name).join();
    if (names === offered || author instanceof HTMLTextAreaElement) return refresh?.(author);
    offered = names;
    clear(parent);
    addTabs(parent, Object.fromEntries(previews.map(([name, make]) => [name, filler(make)])));
  };
}

/**
 * Checks the keys, which is quick, and then the inputs, which may not be. Returns what to call when the case changes.
 * @param {HTMLElement} status
 * @param {Draft} draft
 * @param {Form} form
 */
function addChecks(status, draft, form) {
  /** @param {string} error */
  const showProblems = (error) => {
    const lines = error.split(/\n(?! )/).map((line) => line.match(/^(?:.*?\.toml(?::(\d+))?: )?(.*)$/s) ?? []);
    const notes = form.showProblems(lines.map(([, , message]) => message));
    const items = lines.map(([, number, message], i) => {
      const goThere = () => (notes[i] ? notes[i]?.scrollIntoView({ block: "center" }) : selectLine(Number(number)));
      return button(number ? `Line ${number}: ${message}` : message, goThere, "link");
    });
    status.className = "check bad";
    status.replaceChildren(element("strong", {}, lines.length > 1 ? `${lines.length} things to mend` : "One thing to mend"), ...items);
  };
  /** @param {() => Promise<unknown>} check */
  const attempt = async (check) => {
    const { text } = draft;
    await check().catch((error) => text === draft.text && showProblems(messageOf(error)));
  };
  const checkInputs = coalesced(() => attempt(async () => {
    const checked = draft.case;
    const { sizes, warnings } = await call("inputs", checked);
    if (checked.text !== draft.text) return;
    form.showProblems([]);
    status.className = warnings.length > 0 ? "check doubtful" : "check good";
    const facts = element("span", {}, sizes.map(([name, size]) => `${name}: ${size}`).join(" · "));
    status.replaceChildren(element("strong", {}, "Ready to run"), facts, ...warnings.map((warning) => element("p", {}, `Warning: ${warning}`)));
  }));
  const checkKeys = coalesced(async () => {
    await pause(200);
    await attempt(() => call("keys", draft.case).then(() => void checkInputs()));
  });
  return () => {
    status.classList.add("stale");
    return checkKeys();
  };
}

/**
 * The folder's files, as the case would name them, for its file fields to suggest.
 * @param {string} folder
 */
async function fileSuggestions(folder) {
  const up = "../".repeat(folder.split("/").length - 1);
  const files = (await call("files", {})).filter((path) => !path.startsWith("runs/") && !path.endsWith(".toml"));
  return files.map((path) => element("option", { value: path.startsWith(folder) ? path.slice(folder.length) : up + path }));
}

/**
 * @param {HTMLElement} page
 * @param {string} path
 */
export async function showEditor(page, path) {
  const draft = await Draft.open(path);
  const form = new Form(draft);
  const state = element("output", { className: "caption" });
  const showState = () => (state.value = draft.unsaved ? "Not saved" : "Saved");
  const save = () => draft.save().then(showState);
  const saveAs = async () => {
    const name = prompt("Save a copy as", path.replace(/\.toml$/, "-copy.toml"))?.replace(/(\.toml)?$/, ".toml");
    if (name) await draft.saveAs(name).then(() => (location.hash = routeTo("case", name)));
  };
  const run = async () => {
    await save();
    location.hash = routeTo("run", (await call("start", draft.case)).path);
  };
  const undo = button("Undo", () => draft.undo());
  const status = box("check", "Checking…");
  status.setAttribute("role", "status");
  const previews = box("");
  const suggestions = element("datalist", { id: "files" }, ...(await fileSuggestions(folderOf(path))));
  page.append(
    pageHeader(`${draft.tree.model ?? "case"} · ${path}`, nameOf(path), state, undo, button("Save as…", saveAs), button("Save", save), button("Run", run, "primary")),
    box("editor", form.node, element("aside", {}, status, previews)),
    suggestions,
  );
  page.onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    return save();
  };
  acceptDrops(page, async (files) => {
    await upload(files, folderOf(path));
    suggestions.replaceChildren(...(await fileSuggestions(folderOf(path))));
    notify(`Copied beside the case: ${files.map(({ name }) => name).join(", ")}. The form's file fields now offer them.`);
    draft.changed();
  });

  const check = addChecks(status, draft, form);
  const preview = addPreviews(previews, draft);
  draft.changed = (author) => {
    if (!page.isConnected) return;
    showState();
    undo.disabled = !draft.canUndo;
    form.node.disabled = draft.syntaxError !== "";
    if (author !== form) form.render();
    preview(author);
    check();
  };
  draft.changed();
}
