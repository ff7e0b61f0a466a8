// Saves figures as pictures, and their numbers as CSV.

import { box, button } from "./widgets.js";

/** @typedef {(string | number | null | undefined)[][]} Rows */

/**
 * Text that a spreadsheet would take for a formula gets an apostrophe.
 * @param {Rows[0][0]} cell
 */
function csvField(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = /^[=+\-@\t\r]/.test(cell) && Number.isNaN(Number(cell)) ? `'${cell}` : cell;
  return /[,;"\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {FigureData} figure
 * @returns {Rows}
 */
function rowsOf(figure) {
  if (figure.kind === "table") return [figure.columns, ...figure.rows];
  if (figure.kind === "plot") {
    const points = figure.curves.flatMap(({ name, x, y, low, high }) => x.map((at, i) => [name, at, y[i], low[i], high[i]]));
    return [["curve", figure.x.label, figure.y.label, "low", "high"], ...points];
  }
  const axes = figure.kind === "scene" ? [..."xyz"].map((axis) => `${axis} (${figure.unit})`) : [figure.x.label, figure.y.label];
  /**
   * @param {number} frame
   * @param {number} i
   */
  const placeOf = (frame, i) => {
    if (figure.kind === "scene") return figure.points.slice(3 * i, 3 * i + 3);
    if (figure.kind === "section") return [figure.frames[frame].x[i], figure.frames[frame].y[i]];
    return [figure.xs[i % figure.xs.length], figure.ys[Math.floor(i / figure.xs.length)]];
  };
  const values = figure.layers.flatMap(({ label, frames }) =>
    frames.flatMap((frame, index) => frame.values.map((value, i) => [label, frame.label, ...placeOf(index, i), value])));
  return [["quantity", "frame", ...axes, "value"], ...values];
}

/**
 * @param {HTMLElement} section That holds the figure's plot, if it has one.
 * @param {() => FigureData} current
 */
export function exportButtons(section, current) {
  const filename = () => current().title.replace(/[^\p{L}\p{N}]+/gu, "-").toLowerCase();
  const saveTable = () => {
    const text = rowsOf(current()).map((row) => row.map(csvField).join(",") + "\n").join("");
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })); // the mark tells Excel that it is UTF-8
    element("a", { href, download: `${filename()}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  /** @param {string} format */
  const savePicture = (format) => {
    const plot = section.querySelector(".js-plotly-plot");
    return plot && Plotly.downloadImage(plot, { format, filename: filename(), width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 });
  };
  const formats = current().kind === "table" ? ["CSV"] : ["PNG", "SVG", "CSV"];
  return box("exports", ...formats.map((format) =>
    button(format, format === "CSV" ? saveTable : () => savePicture(format.toLowerCase()), "quiet", `Save ${current().title} as ${format}`)));
}

/**
 * A figure as the report draws it, with those buttons.
 * @param {HTMLElement} parent
 * @param {FigureData} figure
 */
export function addExportable(parent, figure) {
  const section = addFigure(parent, figure);
  section.append(exportButtons(section, () => figure));
}
