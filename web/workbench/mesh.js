// A cardiac case's mesh, region by region. A click on it places a stimulus, a probe or a pacing site.

import { call, schemaOf, uploads } from "./api.js";
import { box, counted, hint, labeled, listOf, menu, onPlot, rounded, setOptions } from "./widgets.js";

// Paul Tol's light scheme, which is safe for color-blind readers, and on which the dark marks stand out.
const REGION_COLORS = ["#77aadd", "#eedd88", "#ffaabb", "#44bb99", "#dddddd", "#bbcc33", "#ee8866", "#99ddff"];
const STIMULUS_COLOR = "#b3400a";

/** @param {MeshPreview} mesh */
function regionTraces({ scene, tags, regions, kind }) {
  const [x, y, z] = columnsOf(scene.points);
  return regions.map(([tag, elements], index) => {
    const color = REGION_COLORS[index % REGION_COLORS.length];
    const own = x.map((_, i) => i).filter((i) => tags[i] === tag);
    const renumbered = new Map(own.map((vertex, i) => [vertex, i]));
    const [i, j, k] = columnsOf(scene.triangles.flatMap((vertex) => renumbered.get(vertex) ?? []));
    const shared = {
      x: own.map((i) => x[i]), y: own.map((i) => y[i]), z: own.map((i) => z[i]), showlegend: true,
      name: `tag ${tag}: ${counted(elements)} ${kind}`, hovertemplate: `tag ${tag} at %{x}, %{y}, %{z}<extra></extra>`,
    };
    if (scene.triangles.length === 0) return { ...shared, type: "scatter3d", mode: "markers", marker: { color, size: 3 } };
    return { ...shared, type: "mesh3d", i, j, k, color, lighting: LIGHTING };
  });
}

/**
 * What the case has placed. A coordinate with a unit of its own is left for the run to read.
 * @param {Tree} tree
 */
function placedTraces(tree) {
  /** @param {Tree} point */
  const isPoint = (point) => Array.isArray(point) && point.length === 3 && point.every(Number.isFinite);
  const stimuli = listOf(tree.stimulus);
  const marks = [
    ...stimuli.map((item, i) => ({ at: item.ball?.center, name: `stimulus ${i + 1}`, color: STIMULUS_COLOR, symbol: "circle" })),
    ...listOf(tree.site).map((item) => ({ at: item.at, name: item.name ?? "site", color: STIMULUS_COLOR, symbol: "circle" })),
    ...listOf(tree.probe).map((item) => ({ at: item.at, name: item.name ?? "probe", color: "#1d2733", symbol: "diamond" })),
  ].filter(({ at }) => isPoint(at));
  const [x, y, z] = columnsOf(marks.flatMap(({ at }) => at));
  const marker = { size: 7, color: marks.map(({ color }) => color), symbol: marks.map(({ symbol }) => symbol), line: { color: "white", width: 1 } };

  /** @param {number[][]} points */
  const hull = (points) => {
    const [x, y, z] = columnsOf(points.flat());
    return { type: "mesh3d", x, y, z, alphahull: 0, color: STIMULUS_COLOR, opacity: 0.7, hoverinfo: "skip" };
  };
  // Evenly over a sphere, by turns of the golden angle.
  const directions = Array.from({ length: 120 }, (_, i) => {
    const height = (2 * i + 1) / 120 - 1;
    return [Math.cos(2.4 * i) * Math.sqrt(1 - height ** 2), Math.sin(2.4 * i) * Math.sqrt(1 - height ** 2), height];
  });
  const shapes = stimuli.flatMap(({ ball, box }) => {
    if (isPoint(ball?.center) && ball.radius > 0) return hull(directions.map((way) => way.map((step, axis) => ball.center[axis] + ball.radius * step)));
    if (!isPoint(box?.min) || !isPoint(box?.max)) return [];
    const margin = 0.05; // so that it shows on the face of a slab
    return hull([0, 1, 2, 3, 4, 5, 6, 7].map((corner) => [0, 1, 2].map((axis) => ((corner >> axis) & 1 ? box.max[axis] + margin : box.min[axis] - margin))));
  });
  return [...shapes, { type: "scatter3d", mode: "markers+text", x, y, z, marker, text: marks.map(({ name }) => literal(String(name))), hoverinfo: "skip", showlegend: false }];
}

/**
 * @param {import("./draft.js").Draft} draft
 * @returns {Preview}
 */
export function meshPreview(draft) {
  /** @type {MeshPreview} */
  let mesh;
  let meshKeys = "";
  /** @type {object[]} */
  let regions = [];
  const tool = menu("A click places", [], () => {});
  const place = box("");

  /** @param {number[]} at */
  const add = (at) => {
    if (tool.value === "stimulus") return draft.append("stimulus", { ball: { center: at, radius: rounded(Math.max(1.5, 2 * mesh.edge), 2) }, amplitude: 60 });
    const names = listOf(draft.tree[tool.value]).map(({ name }) => name);
    let number = names.length + 1;
    while (names.includes(`${tool.value} ${number}`)) number += 1;
    return draft.append(tool.value, { name: `${tool.value} ${number}`, at });
  };
  // Plotly's own click also comes at the start of a drag, so a click is a press that has not moved.
  /** @type {number[] | undefined} */
  let hovered;
  let pressed = [0, 0];
  place.onpointerdown = ({ x, y }) => (pressed = [x, y]);
  place.onpointerup = ({ x, y, button, target }) => {
    const isClick = button === 0 && Math.hypot(x - pressed[0], y - pressed[1]) < 4 && target instanceof HTMLCanvasElement;
    return isClick && hovered && tool.value !== "" && add(hovered);
  };

  const update = async () => {
    const keys = JSON.stringify([draft.tree.mesh, uploads]);
    if (keys !== meshKeys) {
      mesh = await call("mesh", draft.case);
      regions = regionTraces(mesh);
      meshKeys = keys;
    }
    const kinds = ["stimulus", "probe", "site"].filter((key) => schemaOf(draft.tree)?.properties?.[key]);
    setOptions(tool, [["", "nothing"], ...kinds.map((key) => [key, `a ${key}`])]);
    tool.disabled = mesh.scene.unit !== "mm"; // until the case gives the file's unit
    const placed = placedTraces(draft.tree);
    const points = [...mesh.scene.points, ...placed.flatMap(({ x, y, z }) => x.flatMap((_, i) => [x[i], y[i], z[i]]))];
    const layout = { ...sceneLayout({ ...mesh.scene, points }), showlegend: true, legend: { x: 0, y: 1, bgcolor: "#ffffffb0" } };
    await Plotly.react(place, [...regions, ...placed], layout, CONFIG);
    onPlot(place, "plotly_hover", ({ points: [{ x, y, z }] }) => (hovered = [x, y, z].map((value) => rounded(value, 5))));
    onPlot(place, "plotly_unhover", () => (hovered = undefined));
  };
  const help = hint("Drag to turn it, and scroll to zoom. Click a tag in the legend to hide that region.");
  return { node: element("section", {}, box("controls", labeled("A click places", tool)), place, help), update };
}
