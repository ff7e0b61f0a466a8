// The events of an FCS file. Drawing around some adds a gate to the case.

import { call } from "./api.js";
import { box, button, counted, hint, labeled, listOf, menu, onPlot, rounded, setOptions } from "./widgets.js";

const COFACTOR = 150; // a gate's default

/** @type {Record<string, { to(value: number): number, from(place: number): number }>} */
const SCALES = {
  linear: { to: (value) => value, from: (place) => place },
  log: { to: (value) => (value > 0 ? Math.log10(value) : NaN), from: (place) => 10 ** place },
  asinh: { to: (value) => Math.asinh(value / COFACTOR), from: (place) => COFACTOR * Math.sinh(place) },
};

/**
 * @param {Tree} tree
 * @returns {string[]}
 */
export function fcsFilesOf(tree) {
  const files = [tree.initial?.file, ...listOf(tree.sample).flatMap((sample) => [sample?.file, sample?.initial]), tree.autofluorescence?.file];
  return [...new Set(files.flat().filter((file) => /\.(fcs|lmd)$/i.test(file)))];
}

/**
 * Plotly has no asinh axis, so every scale is drawn as a linear one with ticks of our own.
 * @param {string} name
 * @param {string} scale
 */
function axisOf(name, scale) {
  const decades = scale === "log" ? [-2, -1, 0, 1, 2, 3, 4, 5, 6, 7] : [2, 3, 4, 5, 6, 7];
  const ticks = decades.map((power) => ({ value: 10 ** power, text: `10<sup>${power}</sup>` }));
  if (scale === "asinh") ticks.push({ value: 0, text: "0" }, ...ticks.slice(1).map(({ value, text }) => ({ value: -value, text: `−${text}` })));
  ticks.push(...decades.flatMap((power) => [2, 5].map((digit) => ({ value: digit * 10 ** power, text: `<sub>${digit}</sub>` }))));
  const own = scale !== "linear" && { tickvals: ticks.map(({ value }) => SCALES[scale].to(value)), ticktext: ticks.map(({ text }) => text) };
  return { title: { text: literal(name) }, zeroline: false, showline: true, linecolor: "#9aa5b1", gridcolor: "#eef1f4", ticks: "outside", tickangle: 0, ...own };
}

/**
 * @param {import("./draft.js").Draft} draft
 * @returns {Preview}
 */
export function gatePreview(draft) {
  const refresh = () => draft.changed();
  const file = menu("File", [], () => {
    for (const channel of channels) channel.replaceChildren();
    refresh();
  });
  const channels = ["x", "y"].map((axis) => menu(`Channel of ${axis}`, [], refresh));
  const scales = ["x", "y"].map((axis) => menu(`Scale of ${axis}`, Object.keys(SCALES), refresh));
  const shape = menu("Shape", [["lasso", "an outline"], ["select", "a rectangle"]], refresh);
  const dye = menu("The label's channel", [], (value) => draft.edit([{ path: ["channel"], value: value || undefined }]));
  const place = box("");
  const gates = box("");

  /** @param {{ lassoPoints?: { x: number[], y: number[] }, range?: { x: number[], y: number[] } }} [drawn] */
  const addGate = (drawn) => {
    const { lassoPoints, range } = drawn ?? {};
    const outline = lassoPoints ?? (range && { x: [0, 1, 1, 0].map((i) => range.x[i]), y: [0, 0, 1, 1].map((i) => range.y[i]) });
    if (!outline || outline.x.length < 3) return;
    const corners = outline.x.map((x, i) => [x, outline.y[i]]).filter((_, i) => i % Math.ceil(outline.x.length / 24) === 0);
    return draft.append("gate", {
      channels: channels.map(({ value }) => value),
      axes: scales.map(({ value }) => value),
      polygon: corners.map((corner) => corner.map((at, axis) => rounded(SCALES[scales[axis].value].from(at)))),
    });
  };

  /** @param {EventsPreview} events */
  const draw = async (events) => {
    const [x, y] = [events.x, events.y].map(({ values }, axis) => values.map(SCALES[scales[axis].value].to));
    const dots = [false, true].map((kept) => ({
      type: "scattergl", mode: "markers", x: x.filter((_, i) => events.kept[i] === kept), y: y.filter((_, i) => events.kept[i] === kept),
      marker: { size: 3, opacity: 0.45, color: kept ? PALETTE[0] : "#9aa5b1" }, hoverinfo: "skip",
    }));
    const here = listOf(draft.tree.gate).filter((gate) => gate.polygon?.length > 0 && channels.every(({ value }, axis) => gate.channels[axis] === value));
    const outlines = here.map(({ polygon }) => {
      const [x, y] = [0, 1].map((axis) => [...polygon, polygon[0]].map((corner) => SCALES[scales[axis].value].to(corner[axis])));
      return { type: "scattergl", mode: "lines", x, y, line: { color: PALETTE[1], width: 2 }, hoverinfo: "skip" };
    });
    Plotly.purge(place); // or the outline just drawn would stay
    await Plotly.react(place, [...dots, ...outlines], {
      height: 400, margin: { l: 64, r: 16, t: 28, b: 50 }, font: { family: "system-ui, sans-serif" }, showlegend: false, dragmode: shape.value,
      xaxis: axisOf(events.x.name, scales[0].value), yaxis: axisOf(events.y.name, scales[1].value),
    }, CONFIG);
    onPlot(place, "plotly_selected", addGate);
  };

  const update = async () => {
    setOptions(file, fcsFilesOf(draft.tree));
    const events = await call("events", { ...draft.case, file: file.value, x: channels[0].value, y: channels[1].value });
    const options = events.channels.map(({ name, stain }) => [name, stain && stain !== name ? `${name} (${stain})` : name]);
    [events.x, events.y].forEach(({ name }, axis) => setOptions(channels[axis], options, name));
    const given = String(draft.tree.channel).toLowerCase();
    const label = events.channels.find(({ name, stain }, i) => [name, stain, String(i + 1)].some((word) => word.toLowerCase() === given));
    setOptions(dye, [["", "not chosen"], ...options], label?.name ?? "");
    gates.replaceChildren(...listOf(draft.tree.gate).map((gate, i) => {
      const [before, after] = events.counts.slice(i);
      const text = `Gate ${i + 1}, on ${listOf(gate.channels).join(" and ")}, keeps ${counted(after)} of ${counted(before)} events.`;
      return box("controls", text, button("Remove", () => draft.edit([{ path: ["gate", i] }]), "quiet", `Remove gate ${i + 1}`));
    }));
    await draw(events);
  };

  const node = element("section", {},
    box("controls", labeled("File", file), labeled("Label in", dye)),
    box("controls", labeled("x", channels[0], scales[0]), labeled("y", channels[1], scales[1]), labeled("Draw", shape)),
    place, gates, hint("Drag around the cells to keep. Blue events pass every gate. The gates apply to all of the case's FCS files."));
  return { node, update };
}
