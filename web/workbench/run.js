// The page of one run: its progress and curves while it goes, and then its results.

import { addressOf, call, nameOf, readJson, readText, timeUnitOf, treeOf, write } from "./api.js";
import { asBestCandidate } from "./calibration.js";
import { addExportable } from "./export.js";
import { showFields } from "./fields.js";
import { badgeOf, isActive, progressBar, runButtons, whileShown } from "./runs.js";
import { addSeriesPlots, readSeries } from "./series.js";
import { addTabs, box, button, clear, hint, pageHeader, rounded, routeTo } from "./widgets.js";

/** @param {number} bytes */
function sizeOf(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3);
  return `${rounded(bytes / 1000 ** power, 3)} ${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * @param {HTMLElement} panel
 * @param {RunFiles} run
 */
function showFiles(panel, { path, files }) {
  const rows = files.filter(({ name }) => name !== "vivace.files").sort((a, b) => a.name.localeCompare(b.name)).map(({ name, bytes }) => {
    const link = element("a", { href: addressOf(`${path}/${name}`), download: name }, name);
    return element("tr", {}, element("td", {}, link), element("td", {}, sizeOf(bytes)));
  });
  const table = tableOf(["File", "Size"], []);
  table.append(...rows);
  panel.append(element("section", {}, hint(`In ${path}. report.html is one file to pass on; ParaView opens .vtkhdf files whole.`), table));
}

/**
 * Saves a run's case, changed or not, as a new one, and opens it.
 * @param {RunFiles} run
 * @param {string} suffix
 * @param {Edit[]} edits
 */
async function openAsCase(run, suffix, edits) {
  const files = await call("files", {});
  const source = edits.length === 0 && files.includes(`${run.path}.toml`) ? `${run.path}.toml` : `${run.path}/case.toml`;
  const stem = `${nameOf(run.path).replaceAll("/", "-")}-${suffix}`;
  let path = `${stem}.toml`;
  for (let number = 2; files.includes(path); number += 1) path = `${stem}-${number}.toml`;
  await write(path, (await call("edit", { path: source, text: await readText(source), edits, move_to: path })).text);
  location.hash = routeTo("case", path);
}

/**
 * @param {HTMLElement} parent
 * @param {RunFiles} run
 */
async function showResults(parent, run) {
  /** @type {[Outcome, ReportData["summary"] & { results: Tree }, Tree, Map<string, Values>]} */
  const [report, summary, tree, series] = await Promise.all([
    readJson(`${run.path}/report.json`), readJson(`${run.path}/summary.json`), treeOf(run), readSeries(run),
  ]);
  const fieldFiles = run.files.map(({ name }) => name).filter((name) => name.endsWith(".vtkhdf")).sort();
  if (report.answer !== run.error) parent.append(element("p", { className: "answer" }, report.answer));
  addTabs(parent, {
    Results: (panel) => {
      panel.append(factsOf(report.facts), warningsOf(summary.warnings));
      if (summary.model === "proliferation" && summary.results.best) {
        const explore = button(`Adjust ${summary.results.best} with sliders`, () => openAsCase(run, "best", asBestCandidate(tree, summary.results)));
        panel.append(element("section", { className: "controls" }, explore, hint("Opens the best fit as a case, to try by hand or against other samples.")));
      }
      for (const figure of report.figures) addExportable(panel, figure);
    },
    ...(fieldFiles.length > 0 && { Fields: (panel) => showFields(panel, run.path, fieldFiles, tree) }),
    ...(series.size > 1 && { Curves: (panel) => addSeriesPlots(panel, timeUnitOf(tree))([["", series]]) }),
    Files: (panel) => showFiles(panel, run),
  });
}

/**
 * Returns what to call with the run's latest state.
 * @param {HTMLElement} parent
 */
function showLive(parent) {
  const progress = element("section");
  parent.append(progress);
  /** @type {ReturnType<typeof addSeriesPlots> | undefined} */
  let plot;
  return async (/** @type {RunFiles} */ run) => {
    progress.replaceChildren(progressBar(run), hint("It goes on if you leave this page or close the tab. Stop keeps a checkpoint to resume from."));
    const series = await readSeries(run);
    if (series.size === 0) return;
    plot ??= addSeriesPlots(parent, timeUnitOf(await treeOf(run)));
    plot([["", series]]);
  };
}

/**
 * @param {HTMLElement} page
 * @param {string} path
 */
export function showRun(page, path) {
  const actions = box("controls");
  const body = box("");
  page.append(pageHeader("Run", nameOf(path), actions), body);
  let shown = "";
  /** @type {ReturnType<typeof showLive> | undefined} */
  let live;
  return whileShown(page, async () => {
    const run = await call("run", { path });
    const state = isActive(run) ? run.status : `${run.status} ${run.time}`;
    if (state !== shown) {
      const copy = Object.assign(button("Edit a copy", () => openAsCase(run, "copy", [])), { hidden: run.model === "study" });
      actions.replaceChildren(...runButtons(run), copy, badgeOf(run));
      if (!live || !isActive(run)) {
        clear(body);
        live = isActive(run) ? showLive(body) : undefined;
      }
      if (run.error) body.append(box("check bad", element("strong", {}, "The run failed"), element("p", {}, run.error)));
      if (!live && run.has_results) await showResults(body, run);
      else if (!live && !run.error) body.append(hint("It stopped before it had results."));
      shown = state;
    }
    await live?.(run);
  });
}
