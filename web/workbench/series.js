// The curves of series.csv, of one run or of several.

import { readText } from "./api.js";
import { exportButtons } from "./export.js";
import { box, labeled, menu, setOptions } from "./widgets.js";

/**
 * The columns by name; none if the run has no series.
 * @param {RunFiles} run
 * @returns {Promise<Map<string, Values>>}
 */
export async function readSeries({ path, files }) {
  if (!files.some(({ name }) => name === "series.csv")) return new Map();
  const [, header = "", body = ""] = (await readText(`${path}/series.csv`)).match(/^((?:"[^"]*"|[^"\n])*)\n(.*)$/s) ?? [];
  const names = (header.match(/(?:"[^"]*")+|[^,]+/g) ?? []).map((name) => name.replace(/^"|"$/g, "").replaceAll('""', '"'));
  const rows = body.split("\n").filter(Boolean).map((line) => line.split(","));
  return new Map(names.map((name, column) => [name, rows.map((row) => (row[column] === "" ? null : Number(row[column])))]));
}

/**
 * Adds a plot of one column, of the user's choice.
 * @param {HTMLElement} parent
 * @param {string} timeUnit
 * @param {number} first The column to start with.
 */
function addSeriesPlot(parent, timeUnit, first) {
  /** @type {[string, Map<string, Values>][]} */
  let runs = [];
  const column = menu("Quantity", [], () => drawPlot(place, figure(), 260));
  const place = box("");
  /** @returns {PlotData & { title: string, caption: string }} */
  const figure = () => ({
    kind: "plot", title: column.value || "curves", caption: "", equal_axes: false, marks: [],
    x: { label: timeUnit ? `Time (${timeUnit})` : "Time", logarithmic: false }, y: { label: column.value, logarithmic: false },
    curves: runs.map(([name, series], i) => ({ name, style: i > 0 ? "dashes" : "line", x: series.get("time") ?? [], y: series.get(column.value) ?? [], low: [], high: [] })),
  });
  const section = element("section", { hidden: true }, box("controls", labeled("Show", column)), place);
  section.append(exportButtons(section, figure));
  parent.append(section);
  return (/** @type {typeof runs} */ latest) => {
    runs = latest;
    const names = [...runs[0][1].keys()].filter((name) => name !== "time" && runs.every(([, series]) => series.has(name)));
    section.hidden = names.length <= first;
    if (names.length !== column.length) setOptions(column, names, column.value || names[first]);
    if (!section.hidden) drawPlot(place, figure(), 260);
  };
}

/**
 * Adds four such plots. Returns what to call with the series of each run, by its name.
 * @param {HTMLElement} parent
 * @param {string} timeUnit
 */
export function addSeriesPlots(parent, timeUnit) {
  const grid = parent.appendChild(box("pair"));
  const plots = [0, 1, 2, 3].map((first) => addSeriesPlot(grid, timeUnit, first));
  return (/** @type {[string, Map<string, Values>][]} */ runs) => plots.forEach((plot) => plot(runs));
}
