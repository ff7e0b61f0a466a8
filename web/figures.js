// Draws figures from their data. All text goes in as text, never as markup.
"use strict";

// Okabe and Ito's palette and Viridis stay distinct for color-blind readers.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
const COLOR_SCALE = "Viridis";
const NO_VALUE = "#c4c9cf";
const LIGHTING = { ambient: 0.8, diffuse: 0.35, specular: 0.05 };
const CONFIG = { responsive: true, displaylogo: false };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/**
 * Plotly reads some HTML in labels.
 * @param {string} text
 */
function literal(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** @param {Pick<PlotData, "x" | "y" | "equal_axes">} figure */
function flatLayout(figure) {
  /** @param {Axis} axis */
  const axisLayout = (axis) => ({
    title: { text: literal(axis.label) }, type: axis.logarithmic ? "log" : "linear", gridcolor: "#eef1f4",
    zeroline: false, showline: true, linecolor: "#9aa5b1", ticks: "outside", automargin: true, constrain: "domain",
  });
  return {
    height: figure.equal_axes ? 520 : 380, margin: { l: 60, r: 20, t: 24, b: 50 }, font: { family: "system-ui, sans-serif" },
    xaxis: axisLayout(figure.x), yaxis: { ...axisLayout(figure.y), ...(figure.equal_axes && { scaleanchor: "x" }) },
    uirevision: "kept",
  };
}

/** @param {Curve} curve @param {number} index @returns {object[]} */
function curveTraces(curve, index) {
  const color = PALETTE[index % PALETTE.length];
  const shared = { x: curve.x, legendgroup: String(index) };
  const trace = { ...shared, y: curve.y, name: literal(curve.name), marker: { color } };
  /** @param {Values} ends */
  const reach = (ends) => ends.map((end, i) => Math.abs((end ?? NaN) - (curve.y[i] ?? NaN)));
  const error_y = { visible: curve.low.length > 0, array: reach(curve.high), arrayminus: reach(curve.low), thickness: 1 };
  if (curve.style === "bars") return [{ ...trace, type: "bar", error_y }];
  if (curve.style === "points") return [{ ...trace, mode: "markers", error_y }];
  const shape = curve.style === "steps" ? "hvh" : "linear";
  const line = { ...trace, mode: "lines", line: { color, width: 2, shape, dash: curve.style === "dashes" ? "dash" : "solid" } };
  if (curve.low.length === 0) return [line];
  const edge = { ...shared, mode: "lines", line: { width: 0, shape }, showlegend: false, hoverinfo: "skip" };
  return [{ ...edge, y: curve.low }, { ...edge, y: curve.high, fill: "tonexty", fillcolor: color + "33" }, line];
}

/** @param {HTMLElement} place @param {PlotData} plot */
function drawPlot(place, plot, height = flatLayout(plot).height) {
  const line = { color: "#9aa5b1", width: 1, dash: "dot" };
  Plotly.react(place, plot.curves.flatMap(curveTraces), {
    ...flatLayout(plot),
    height,
    showlegend: plot.curves.some((curve) => curve.name),
    shapes: plot.marks.map(({ x }) => ({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line })),
    annotations: plot.marks.map(({ x, label }) => ({
      x: plot.x.logarithmic ? Math.log10(x) : x, yref: "paper", y: 1, yanchor: "bottom", text: literal(label), showarrow: false,
    })),
  }, CONFIG);
}

/** @typedef {{ low: number, high: number, colorbar: object }} Coloring */

/** @param {HTMLElement} place @param {HeatmapData} map @param {Values} values @param {Coloring} coloring */
function drawHeatmap(place, map, values, { low, high, colorbar }) {
  const z = map.ys.map((_, row) => values.slice(row * map.xs.length, (row + 1) * map.xs.length));
  const trace = { type: "heatmap", x: map.xs, y: map.ys, z, zmin: low, zmax: high, colorscale: COLOR_SCALE, colorbar };
  Plotly.react(place, [trace], flatLayout(map), CONFIG);
}

/** @param {number[]} triples */
function columnsOf(triples) {
  return [0, 1, 2].map((column) => triples.filter((_, i) => i % 3 === column));
}

/** @param {SceneData} scene */
function sceneLayout(scene) {
  // True proportions, but no axis so short that a sheet or a cable collapses.
  const ends = columnsOf([...scene.points, ...(scene.bounds ?? [])]).map((all) => [Math.min, Math.max].map((end) => all.reduce((a, b) => end(a, b), all[0])));
  const spans = ends.map(([low, high]) => high - low);
  const [dx, dy, dz] = spans.map((span) => Math.max((1.8 * span) / Math.hypot(...spans) || 0, 0.03));
  const [xaxis, yaxis, zaxis] = ends.map(([low, high], i) => ({
    title: { text: `${"xyz"[i]} (${literal(scene.unit)})` }, nticks: 6, showspikes: false,
    ...(scene.bounds && { range: [low - spans[i] / 20, high + spans[i] / 20] }),
  }));
  return {
    height: 520, margin: { l: 0, r: 0, t: 0, b: 0 }, font: { family: "system-ui, sans-serif" }, uirevision: "kept",
    scene: {
      xaxis, yaxis, zaxis, aspectmode: "manual", aspectratio: { x: dx, y: dy, z: dz },
      camera: { eye: { x: 1.35, y: -1.75, z: 0.95 }, center: { x: 0, y: 0, z: -0.1 } },
    },
  };
}

/** @param {HTMLElement} place @param {SceneData} scene @param {Values} values @param {Coloring} coloring */
function drawScene(place, scene, values, { low, high, colorbar }) {
  const [x, y, z] = columnsOf(scene.points);
  const colors = { cmin: low, cmax: high, colorscale: COLOR_SCALE, colorbar };
  const shades = values.map((value) => value ?? low);
  /** @param {boolean} known */
  const part = (known) => {
    if (scene.triangles.length === 0) {
      /** @param {number[]} all */
      const kept = (all) => all.filter((_, i) => (values[i] !== null) === known);
      const marker = { size: 4, ...(known ? { color: kept(shades), ...colors } : { color: NO_VALUE }) };
      return { type: "scatter3d", mode: "markers", x: kept(x), y: kept(y), z: kept(z), marker, showlegend: false };
    }
    const corners = scene.triangles.filter((_, i) => [0, 1, 2].every((c) => values[scene.triangles[i - (i % 3) + c]] !== null) === known);
    const [i, j, k] = columnsOf(corners);
    return {
      type: "mesh3d", x, y, z, i, j, k, visible: corners.length > 0, lighting: LIGHTING,
      ...(known ? { intensity: shades, ...colors, hovertemplate: "%{intensity}<extra></extra>" } : { color: NO_VALUE, hoverinfo: "skip" }),
    };
  };
  Plotly.react(place, [part(true), part(false)], sceneLayout(scene), CONFIG);
}

/**
 * Markers are sized in pixels, so the axes are fixed, and the same for all frames.
 * @param {HTMLElement} place @param {SectionData} section @param {Values} values @param {Coloring} coloring
 * @param {number} layer @param {number} frame
 */
function drawSection(place, section, values, { low, high, colorbar }, layer, frame) {
  /** @param {"x" | "y"} axis */
  const rangeOf = (axis) => {
    let [from, to] = [Infinity, -Infinity];
    for (const discs of section.frames) {
      discs[axis].forEach((at, i) => ([from, to] = [Math.min(from, at - 2 * discs.radius[i]), Math.max(to, at + 2 * discs.radius[i])]));
    }
    return from < to ? [from, to] : [-1, 1];
  };
  const [xs, ys] = [rangeOf("x"), rangeOf("y")];
  const margin = { l: 70, r: 230, t: 10, b: 50, autoexpand: false };
  const width = Math.max(place.clientWidth - margin.l - margin.r, 200);
  const room = [width, Math.min(520, 1.3 * width)];
  const scale = Math.min(room[0] / (xs[1] - xs[0]), room[1] / (ys[1] - ys[0]));
  /** @param {Axis} axis @param {number[]} ends @param {number} pixels */
  const axisLayout = (axis, [from, to], pixels) => ({
    title: { text: literal(axis.label) }, range: [-1, 1].map((side) => (from + to + (side * pixels) / scale) / 2),
    fixedrange: true, showgrid: false, zeroline: false, showline: true, linecolor: "#9aa5b1", ticks: "outside",
  });
  const { x, y, radius } = section.frames[frame];
  /** @param {(i: number) => boolean} chosen @param {object} colors */
  const discs = (chosen, colors) => ({
    mode: "markers", x: x.filter((_, i) => chosen(i)), y: y.filter((_, i) => chosen(i)),
    marker: { size: radius.filter((_, i) => chosen(i)).map((r) => 2 * r * scale), opacity: 1, line: { width: 0.5, color: "#ffffff" }, ...colors },
  });
  const traces = layer > 0
    ? [discs(() => true, { color: values, cmin: low, cmax: high, colorscale: COLOR_SCALE, colorbar })]
    : section.groups.map((name, group) => ({ ...discs((i) => values[i] === group, { color: PALETTE[group % PALETTE.length] }), name: literal(name) }));
  Plotly.react(place, traces, {
    height: room[1] + margin.t + margin.b, margin, font: { family: "system-ui, sans-serif" }, showlegend: layer === 0,
    legend: { itemsizing: "constant" }, xaxis: axisLayout(section.x, xs, room[0]), yaxis: axisLayout(section.y, ys, room[1]),
  }, CONFIG);
}

/**
 * One color range for all of a layer's frames.
 * @param {Layer} layer @returns {Coloring}
 */
function coloringOf(layer) {
  let [low, high] = [Infinity, -Infinity];
  for (const { values } of layer.frames) {
    for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) [low, high] = [0, 1];
  return { low, high, colorbar: { title: { text: literal(layer.label), side: "right" }, thickness: 14, len: 0.8, outlinewidth: 0 } };
}

/**
 * The sum of squares about the mean.
 * @param {Values} values
 */
function contrastOf(values) {
  const known = values.flatMap((value) => value ?? []);
  const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
  return known.reduce((sum, value) => sum + (value - mean) ** 2, 0);
}

/**
 * A choice of layer and a slider over its frames, each shown only where there is a choice. It opens on the frame
 * with the most to see.
 * @param {Layer[]} layers @param {(values: Values, coloring: Coloring, layer: number, frame: number) => void} draw
 */
function layerControls(layers, draw) {
  const colorings = layers.map(coloringOf);
  const choice = element("select", { ariaLabel: "Quantity", hidden: layers.length < 2 }, ...layers.map(({ label }) => element("option", {}, label)));
  const play = element("button", {}, "Play");
  const slider = element("input", { type: "range", ariaLabel: "Frame", min: 0, max: layers[0].frames.length - 1 });
  const position = element("output");
  const contrasts = layers[0].frames.map(({ values }) => contrastOf(values));
  slider.valueAsNumber = contrasts.lastIndexOf(Math.max(...contrasts));
  const show = () => {
    const { frames } = layers[choice.selectedIndex];
    slider.max = String(frames.length - 1);
    slider.hidden = play.hidden = frames.length < 2;
    position.value = frames[slider.valueAsNumber].label;
    draw(frames[slider.valueAsNumber].values, colorings[choice.selectedIndex], choice.selectedIndex, slider.valueAsNumber);
  };
  let timer = 0;
  const step = () => {
    slider.valueAsNumber = (slider.valueAsNumber + 1) % (Number(slider.max) + 1);
    show();
    timer = window.setTimeout(step, 150);
  };
  play.onclick = () => {
    const playing = play.textContent === "Pause";
    play.textContent = playing ? "Play" : "Pause";
    if (playing) clearTimeout(timer);
    else step();
  };
  choice.onchange = slider.oninput = show;
  show();
  return element("div", { className: "controls" }, choice, play, slider, position);
}

/** @param {string[]} columns @param {string[][]} rows */
function tableOf(columns, rows) {
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", columns), ...rows.map((cells) => row("td", cells)));
}

/** @param {HTMLElement} parent @param {FigureData} figure */
function addFigure(parent, figure) {
  const place = element("div");
  const section = element("section", {}, element("h2", {}, figure.title), element("p", { className: "caption" }, figure.caption), place);
  parent.append(section);
  if (figure.kind === "table") place.append(tableOf(figure.columns, figure.rows));
  if (figure.kind === "plot") drawPlot(place, figure);
  if (figure.kind === "heatmap") place.after(layerControls(figure.layers, (values, coloring) => drawHeatmap(place, figure, values, coloring)));
  if (figure.kind === "scene") place.after(layerControls(figure.layers, (values, coloring) => drawScene(place, figure, values, coloring)));
  if (figure.kind === "section") place.after(layerControls(figure.layers, (...frame) => drawSection(place, figure, ...frame)));
  return section;
}

/** @param {ReportData["facts"]} facts */
function factsOf(facts) {
  return element("dl", { className: "facts" }, ...facts.map(({ label, value }) => element("div", {}, element("dt", {}, label), element("dd", {}, value))));
}

/** @param {string[]} warnings */
function warningsOf(warnings) {
  const list = element("ul", {}, ...warnings.map((warning) => element("li", {}, warning)));
  return element("section", { className: "warnings", hidden: warnings.length === 0 }, element("h2", {}, "Warnings"), list);
}
