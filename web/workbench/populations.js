// Proliferation by hand: sliders for the populations, the prediction against the measurements, and calibration.

import { call, nameOf, readJson } from "./api.js";
import { AS_PREDICTION, asFit, sharesOf, withEstimates } from "./calibration.js";
import { exportButtons } from "./export.js";
import { keyOf } from "./form.js";
import { isActive, progressBar } from "./runs.js";
import { box, button, clear, coalesced, hint, listOf, pause, rounded, routeTo } from "./widgets.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {PlotData & { title: string, caption: string }} Histogram */

/** @param {{ figures: FigureData[] }} outcome */
const histogramsOf = ({ figures }) => /** @type {Histogram[]} */ (figures.filter(({ title }) => title.startsWith("Fluorescence")));

/**
 * Draws over the plots that are there, so that they do not flicker while a slider moves.
 * @param {HTMLElement} parent
 * @param {Histogram[]} histograms
 */
function drawHistograms(parent, histograms) {
  if (parent.children.length !== histograms.length) {
    clear(parent);
    parent.append(...histograms.map(() => element("section", {}, element("h2"), hint(""), box(""), box(""))));
  }
  histograms.forEach((histogram, i) => {
    const section = /** @type {HTMLElement} */ (parent.children[i]);
    const [title, caption, place, exports] = /** @type {HTMLElement[]} */ ([...section.children]);
    title.textContent = histogram.title;
    caption.textContent = histogram.caption;
    drawPlot(place, histogram, 280);
    exports.replaceWith(exportButtons(section, () => histogram));
  });
}

/**
 * A fit's measurements, beside what the initial cells would give if none divided.
 * @param {Draft} draft
 * @returns {Preview}
 */
export function histogramPreview(draft) {
  const node = box("");
  const edits = [...AS_PREDICTION, { path: ["label"] }, { path: ["population"], value: [{ name: "resting", share: 1 }] }];
  const update = async () => drawHistograms(node, histogramsOf(await call("outcome", { ...draft.case, edits })).map((histogram) => {
    const [initial, ...observed] = histogram.curves;
    return { ...histogram, caption: "The initial cells are scaled to the observed number.", curves: [{ ...initial, name: "Initial", low: [], high: [] }, ...observed] };
  }));
  return { node, update };
}

/**
 * The numbers that get a slider.
 * @param {Tree} tree A resolved case, whose times are in hours however they were written.
 */
function adjustableOf(tree) {
  return listOf(tree.population).flatMap(({ name, share, cycle }, i) => [
    { name, label: "share", path: ["population", i, "share"], value: share },
    { name, label: "mean cycle (h)", path: ["population", i, "cycle", "mean"], value: cycle?.mean },
    { name, label: "its sd (h)", path: ["population", i, "cycle", "sd"], value: cycle?.sd },
  ]).filter(({ value }) => value !== undefined);
}

/**
 * The other shares make room in proportion.
 * @param {Tree} tree
 * @param {KeyPath} path
 * @param {number} value
 * @returns {Edit[]}
 */
function editsFor(tree, path, value) {
  if (path[2] !== "share") return [{ path, value }];
  const others = listOf(tree.population).map(({ share }, i) => (i === path[1] ? 0 : Number(share) || 1e-9));
  const total = others.reduce((a, b) => a + b);
  const shares = total > 0 ? sharesOf(others.map((share, i) => (i === path[1] ? value : ((1 - value) * share) / total))) : [1];
  return shares.map((share, i) => ({ path: ["population", i, "share"], value: share }));
}

/**
 * A slider between two bounds, which are also those of a calibration.
 * @param {Draft} draft
 * @param {ReturnType<typeof adjustableOf>[0]} number
 */
function sliderRow(draft, { name, label, path, value }) {
  const ends = path[2] === "share" ? [0, 1] : path[3] === "mean" ? [value / 3, value * 3] : [0.01, Math.max(3 * value, 10)];
  const [low, high] = ["Lowest", "Highest"].map((end, i) => element("input", { type: "number", step: "any", ariaLabel: `${end} ${label} of ${name}`, value: rounded(ends[i], 2) }));
  const slider = element("input", { type: "range", step: "any", ariaLabel: `${label} of ${name}` });
  const output = element("output");
  /** @param {number} now */
  const show = (now) => {
    value = now;
    output.value = String(rounded(now));
    if (document.activeElement === slider) return;
    if (now < low.valueAsNumber) low.valueAsNumber = now;
    if (now > high.valueAsNumber) high.valueAsNumber = now;
    Object.assign(slider, { min: low.value, max: high.value, value: now });
  };
  slider.oninput = coalesced(() => draft.edit((tree) => editsFor(tree, path, rounded(slider.valueAsNumber, 3))));
  low.onchange = high.onchange = () => {
    Object.assign(slider, { min: low.value, max: high.value, value });
    return (value < low.valueAsNumber || value > high.valueAsNumber) && slider.dispatchEvent(new Event("input"));
  };
  const nodes = [element("strong", {}, path[2] === "share" ? String(name) : ""), element("span", {}, label), low, slider, high, output];
  return { nodes, show, bounds: () => ({ path, min: low.valueAsNumber, max: high.valueAsNumber }) };
}

/**
 * Fits the populations in a run of its own, and takes over the best values.
 * @param {Draft} draft
 * @param {Parameters<typeof asFit>[1]} bounds
 * @param {HTMLElement} status
 */
async function calibrate(draft, bounds, status) {
  let run = await call("start", { ...draft.case, edits: asFit(draft.tree, bounds) });
  const link = element("a", { href: routeTo("run", run.path) }, nameOf(run.path));
  for (; isActive(run); run = await call("run", run)) {
    status.replaceChildren(progressBar(run), link);
    await pause(300);
  }
  if (run.status !== "finished") return status.replaceChildren(element("span", {}, link, `: ${run.error ?? run.status}`));
  const { results, warnings } = await readJson(`${run.path}/summary.json`);
  await draft.edit((tree) => withEstimates(tree, results));
  status.replaceChildren(element("span", {}, "Calibrated. The intervals are in ", link, "."), warningsOf(warnings));
}

/**
 * @param {Draft} draft
 * @returns {Preview}
 */
export function populationsPreview(draft) {
  /** @type {Map<string, ReturnType<typeof sliderRow>>} */
  let rows = new Map();
  const sliders = box("sliders");
  const status = box("controls");
  const facts = box("compact");
  const plots = box("");
  const start = button("Calibrate", () => calibrate(draft, [...rows.values()].map((row) => row.bounds()), status));
  const help = hint("");
  const controls = element("section", { hidden: true }, sliders, box("controls", start, status), help);

  const update = async () => {
    const outcome = await call("outcome", { ...draft.case, edits: AS_PREDICTION });
    const numbers = adjustableOf(outcome.resolved).map((number) => ({ ...number, id: `${number.name} ${keyOf(number.path)}` }));
    if (numbers.map(({ id }) => id).join() !== [...rows.keys()].join()) {
      rows = new Map(numbers.map((number) => [number.id, rows.get(number.id) ?? sliderRow(draft, number)]));
      sliders.replaceChildren(...[...rows.values()].flatMap(({ nodes }) => nodes));
    }
    for (const { id, value } of numbers) rows.get(id)?.show(value);
    start.disabled = !listOf(draft.tree.sample).some(({ file, held_out }) => file && !held_out);
    help.textContent = start.disabled
      ? "To calibrate, give a sample its measured file."
      : "Calibration searches between each slider's ends; equal ends fix a number. A sample that is held out validates the result.";
    controls.hidden = false;
    facts.replaceChildren(factsOf(outcome.facts));
    drawHistograms(plots, histogramsOf(outcome));
  };
  return { node: box("", controls, plots, facts), update };
}
