// Two runs: what differs in their cases, and their numbers and curves together.

import { call, nameOf, readJson, timeUnitOf, treeOf } from "./api.js";
import { addExportable } from "./export.js";
import { keyOf } from "./form.js";
import { addSeriesPlots, readSeries } from "./series.js";
import { box, pageHeader, routeTo } from "./widgets.js";

/**
 * @param {Tree} value
 * @param {KeyPath} path
 * @returns {[string, string][]}
 */
function leavesOf(value, path = []) {
  if (Array.isArray(value) ? typeof value[0] !== "object" : typeof value !== "object") return [[keyOf(path), [value].flat().join(", ")]];
  return Object.entries(value).flatMap(([step, item]) => leavesOf(item, [...path, Array.isArray(value) ? Number(step) : step]));
}

/** @param {[string, string][][]} columns */
function sideBySide(columns) {
  const tables = columns.map((column) => new Map(column));
  return [...new Set(columns.flat().map(([name]) => name))].map((name) => [name, ...tables.map((table) => table.get(name) ?? "–")]);
}

/** @param {string} path */
async function readRun(path) {
  const run = await call("run", { path });
  /** @type {[Outcome, Tree, Map<string, Values>]} */
  const [report, tree, series] = await Promise.all([readJson(`${path}/report.json`), treeOf(run), readSeries(run)]);
  return { path, name: nameOf(path), tree, series, ...report };
}

/**
 * @param {HTMLElement} page
 * @param {string[]} paths
 */
export async function showComparison(page, ...paths) {
  const runs = await Promise.all(paths.map(readRun));
  const names = runs.map(({ name }) => name);
  const answers = runs.map(({ path, name, answer }) => element("section", {}, element("h2", {}, element("a", { href: routeTo("run", path) }, name)), answer));
  page.append(pageHeader("Comparison", names.join(" and ")), box("pair", ...answers));

  const differences = sideBySide(runs.map(({ tree }) => leavesOf(tree))).filter(([, first, second]) => first !== second);
  const caption = differences.length > 0 ? "Defaults count too. Numbers are in each key's own unit." : "The two cases are the same.";
  addExportable(page, { kind: "table", title: "Keys that differ", caption, columns: ["Key", ...names], rows: differences });
  const facts = sideBySide(runs.map(({ facts }) => facts.map(({ label, value }) => [label, value])));
  addExportable(page, { kind: "table", title: "Results", caption: "", columns: ["", ...names], rows: facts });
  if (runs[0].tree.model !== runs[1].tree.model) return;
  addSeriesPlots(page, timeUnitOf(runs[0].tree))(runs.map(({ name, series }) => [name, series]));

  for (const first of runs[0].figures) {
    const second = runs[1].figures.find(({ title, kind }) => title === first.title && kind === first.kind);
    if (!second) continue;
    if (first.kind === "plot" && second.kind === "plot" && first.curves.length <= 3 && !first.equal_axes && first.caption === second.caption) {
      const curves = [first, second].flatMap(({ curves }, i) => curves.map((curve) => ({
        ...curve, name: [names[i], curve.name].filter(Boolean).join(": "), style: i > 0 && curve.style === "line" ? /** @type {const} */ ("dashes") : curve.style,
      })));
      addExportable(page, { ...first, curves });
      continue;
    }
    const halves = names.map(() => box(""));
    page.append(box("pair", ...halves));
    [first, second].forEach((figure, i) => addExportable(halves[i], { ...figure, title: `${figure.title}: ${names[i]}` }));
  }
}
