// A run's fields in 3-D or in slices, over time. The server thins them, and sends one step at a time.

import { call, timeUnitOf } from "./api.js";
import { exportButtons } from "./export.js";
import { box, clear, coalesced, hint, labeled, menu, pause, rounded } from "./widgets.js";

/**
 * The length unit of each model's files.
 * @type {Record<string, string>}
 */
const LENGTH_UNITS = { agents: "µm", cardiac: "mm", tumor: "mm" };

/** Numbers that say which, not how much; a view opens on another field if there is one. */
const NAMING_FIELDS = ["tag", "id"];

/**
 * Nested translucent surfaces through a lattice of values.
 * @param {HTMLElement} place
 * @param {SceneData} scene
 * @param {Values} value
 * @param {Coloring} coloring
 */
function drawLevels(place, scene, value, { low, high, colorbar }) {
  const [x, y, z] = columnsOf(scene.points);
  const caps = { x: { show: false }, y: { show: false }, z: { show: false } };
  const levels = { isomin: low + 0.1 * (high - low), isomax: low + 0.9 * (high - low), surface: { count: 5 }, opacity: 0.45, caps };
  const trace = { type: "isosurface", x, y, z, value, ...levels, cmin: low, cmax: high, colorscale: COLOR_SCALE, colorbar, lighting: LIGHTING };
  Plotly.react(place, [trace], sceneLayout(scene), CONFIG);
}

/**
 * @param {HTMLElement} section
 * @param {string} path
 * @param {Tree} tree The run's case.
 * @param {Node[]} chooser
 */
async function showFile(section, path, tree, ...chooser) {
  const { kind, times, fields, low, high } = await call("fields", { path });
  const unit = LENGTH_UNITS[tree.model] ?? "";
  const isFlat = low[2] === high[2];
  const cuts = [..."xyz"].map((name, axis) => [String(axis), `Slice across ${name}`]);
  const views = kind === "sheet" ? [["", "3-D"]] : isFlat ? [["2", "Flat"]] : [["", "3-D"], ...cuts];

  /** @type {Calls["view"][1]["figure"] | undefined} */
  let shape;
  /** @type {FigureData} */
  let figure;
  let shapeView = "";
  let range = [Infinity, -Infinity];
  const show = coalesced(async () => {
    const chosen = fields[field.selectedIndex];
    const [axis, step] = [view.value, time.valueAsNumber];
    const at = low[Number(axis)] + depth.valueAsNumber * (high[Number(axis)] - low[Number(axis)]);
    const values_only = axis === "" && shapeView === "" && kind !== "particles" && shape !== undefined;
    place.ariaBusy = "true";
    const answer = await call("view", { path, field: chosen.name, step, values_only, ...(axis !== "" && { axis: Number(axis), at }) });
    place.ariaBusy = null;
    if (!place.isConnected || chosen !== fields[field.selectedIndex]) return;
    if (axis !== shapeView) Plotly.purge(place);
    shape = values_only && shape ? shape : answer.figure;
    shapeView = axis;

    const { values } = answer.figure.layers[0].frames[0];
    for (const value of [...answer.range, ...values]) if (value !== null) range = [Math.min(range[0], value), Math.max(range[1], value)];
    const automatic = range[0] <= range[1] ? range : [0, 1];
    limits.forEach((limit, i) => (limit.placeholder = String(rounded(automatic[i], 3))));
    const [from, to] = limits.map((limit, i) => (limit.value === "" ? automatic[i] : limit.valueAsNumber));
    when.value = `${rounded(times[step], 6)} ${timeUnitOf(tree)}`;
    where.value = `${"xyz"[Number(axis)]} = ${rounded(at, 3)} ${unit}`;
    depthRow.hidden = axis === "" || isFlat;
    const layers = [{ label: chosen.name + (chosen.unit ? ` (${chosen.unit})` : ""), frames: [{ label: when.value, values }] }];
    const coloring = { ...coloringOf(layers[0]), low: from, high: to };
    if (kind === "particles" && chosen.name === "type") {
      const names = Object.keys(tree.type).map(literal);
      coloring.colorbar = { ...coloring.colorbar, tickvals: [...names.keys()], ticktext: names };
    }
    const [u, v] = [0, 1, 2].filter((i) => String(i) !== axis);
    const [x, y] = [u, v].map((i) => ({ label: `${"xyz"[i]} (${unit})`, logarithmic: false }));
    const named = { title: chosen.name, caption: "", layers };
    figure = shape.kind === "scene" ? { ...shape, ...named, unit, ...(kind === "particles" && { bounds: [...low, ...high] }) } : { ...shape, ...named, x, y };
    if (figure.kind === "scene") (kind === "image" ? drawLevels : drawScene)(place, figure, values, coloring);
    if (figure.kind === "heatmap") drawHeatmap(place, figure, values, coloring);
    const corners = { x: [low[u], high[u]], y: [low[v], high[v]], radius: [0, 0] }; // which hold the axes still
    if (figure.kind === "section") drawSection(place, { ...figure, frames: [...figure.frames, corners] }, values, coloring, 1, 0);
  });

  const field = menu("Field", fields.map(({ name }) => name), () => {
    range = [Infinity, -Infinity];
    for (const limit of limits) limit.value = "";
    return show();
  });
  const ofParticles = Object.keys(tree.type ?? {}).length > 1 ? "type" : "pressure";
  const wanted = [kind === "particles" ? ofParticles : tree.output?.fields?.[0], "activation"];
  field.value = (fields.find(({ name }) => wanted.includes(name)) ?? fields.find(({ name }) => !NAMING_FIELDS.includes(name)) ?? fields[0]).name;
  const view = menu("View", views, show);
  const limits = ["Lowest", "Highest"].map((end) => element("input", { type: "number", step: "any", ariaLabel: `${end} color`, onchange: show }));
  const time = element("input", { type: "range", ariaLabel: "Time", min: 0, max: times.length - 1, value: times.length >> 1, oninput: show });
  const depth = element("input", { type: "range", ariaLabel: "Place of the slice", min: 0, max: 1, step: 0.005, value: 0.5, oninput: show });
  const [when, where] = [element("output"), element("output")];
  const play = element("button", { type: "button" }, "Play");
  let showing = 0;
  play.onclick = async () => {
    play.textContent = play.textContent === "Play" ? "Pause" : "Play";
    for (const own = ++showing; own === showing && play.textContent === "Pause" && play.isConnected; ) {
      time.valueAsNumber = (time.valueAsNumber + 1) % times.length;
      await Promise.all([show(), pause(120)]);
    }
  };
  const place = box("stage");
  const depthRow = element("div", { className: "controls", hidden: true }, "Slice", depth, where);
  section.append(
    box("controls", ...chooser, labeled("Field", field), labeled("View", view), labeled("Colors", ...limits)),
    place,
    element("div", { className: "controls", hidden: times.length < 2 }, play, time, when),
    depthRow,
    hint("Large results are thinned to be shown, and so is what is saved from here. The file itself holds everything."),
  );
  await show();
  if (shape) section.append(exportButtons(section, () => figure));
}

/**
 * @param {HTMLElement} panel
 * @param {string} run
 * @param {string[]} files
 * @param {Tree} tree
 */
export function showFields(panel, run, files, tree) {
  const open = () => {
    const section = element("section");
    clear(panel);
    panel.append(section);
    return showFile(section, `${run}/${file.value}`, tree, ...(files.length > 1 ? [labeled("File", file)] : []));
  };
  const file = menu("File", files, open);
  return open();
}
