// A tumor case's segmentation, slice by slice, and what each of its labels stands for.

import { call, uploads } from "./api.js";
import { box, counted, hint, labeled, listOf, menu, onPlot, rounded, setOptions } from "./widgets.js";

const ROLES = [["", "not tumor"], ["viable", "living tumor"], ["dead", "necrosis"]];

/**
 * Which of the case's initial regions come from an image.
 * @param {Tree} tree
 */
export const segmentationsOf = (tree) => listOf(tree.initial).flatMap((region, index) => (region?.image ? index : []));

/**
 * @param {Tree} labels As the case has them; a plain list means viable.
 * @returns {Record<string, number[]>}
 */
function rolesOf(labels) {
  const isTable = typeof labels === "object" && !Array.isArray(labels);
  return { viable: listOf(isTable ? labels.viable : labels), dead: listOf(isTable ? labels.dead : undefined) };
}

/**
 * @param {LabelsPreview} image
 * @param {number} across
 * @param {number} slice
 */
function sliceOf({ indices, voxels }, across, slice) {
  const [u, v] = [0, 1, 2].filter((axis) => axis !== across);
  const strides = [1, indices[0].length, indices[0].length * indices[1].length];
  return { u, v, rows: indices[v].map((_, j) => indices[u].map((_, i) => voxels[slice * strides[across] + i * strides[u] + j * strides[v]])) };
}

/**
 * @param {import("./draft.js").Draft} draft
 * @returns {Preview}
 */
export function labelsPreview(draft) {
  /** @type {LabelsPreview} */
  let image;
  let loaded = "";
  const region = menu("Image", [], () => draft.changed());
  const across = menu("Slices across", [["2", "the third axis"], ["1", "the second axis"], ["0", "the first axis"]], () => goToFullest());
  const slider = element("input", { type: "range", ariaLabel: "Slice", min: 0, oninput: () => draw() });
  const position = element("output");
  const place = box("");
  const list = box("labels");
  const roles = () => rolesOf(draft.tree.initial[region.value].labels);
  /** @param {number} label */
  const roleOf = (label) => Math.max(0, ROLES.findIndex(([role]) => roles()[role]?.includes(label)));

  /**
   * @param {number} label
   * @param {string} chosen
   */
  const assign = (label, chosen) => draft.edit(() => {
    const lists = Object.entries(roles()).map(([role, labels]) => [role, [...labels.filter((other) => other !== label), ...(role === chosen ? [label] : [])]]);
    return [{ path: ["initial", Number(region.value), "labels"], value: Object.fromEntries(lists.filter(([, labels]) => labels.length > 0)) }];
  });

  const draw = async () => {
    const { indices, spacing, labels } = image;
    const { u, v, rows } = sliceOf(image, Number(across.value), slider.valueAsNumber);
    position.value = `slice ${indices[Number(across.value)][slider.valueAsNumber]}`;
    const order = new Map(labels.map(([label], i) => [label, i % PALETTE.length]));
    const [x, y] = [u, v].map((axis) => indices[axis].map((index) => index * spacing[axis]));
    const trace = {
      type: "heatmap", x, y, z: rows.map((row) => row.map((label) => order.get(label) ?? null)), text: rows, showscale: false, hoverongaps: false,
      zmin: 0, zmax: PALETTE.length - 1, colorscale: PALETTE.map((color, i) => [i / (PALETTE.length - 1), color]), hovertemplate: "label %{text}<extra></extra>",
    };
    const axis = { label: "mm", logarithmic: false };
    await Plotly.react(place, [trace], { ...flatLayout({ x: axis, y: axis, equal_axes: true }), height: 380, uirevision: across.value + loaded }, CONFIG);
    onPlot(place, "plotly_click", ({ points: [{ pointIndex: [j, i] }] }) => assign(rows[j][i], ROLES[(roleOf(rows[j][i]) + 1) % ROLES.length][0]));
  };
  const goToFullest = () => {
    const counts = image.indices[Number(across.value)].map((_, slice) => sliceOf(image, Number(across.value), slice).rows.flat().filter(Boolean).length);
    slider.max = String(counts.length - 1);
    slider.valueAsNumber = counts.indexOf(Math.max(...counts));
    return draw();
  };

  const update = async () => {
    setOptions(region, segmentationsOf(draft.tree).map((index) => [String(index), draft.tree.initial[index].image]));
    const file = draft.tree.initial[region.value].image;
    const version = `${uploads} ${file}`;
    if (version !== loaded) {
      image = await call("segmentation", { ...draft.case, file });
      loaded = version;
      list.replaceChildren(...image.labels.flatMap(([label, voxels], i) => {
        const swatch = element("span", { className: "swatch" });
        swatch.style.background = PALETTE[i % PALETTE.length];
        const volume = rounded((voxels * image.spacing.reduce((a, b) => a * b)) / 1000, 3);
        return [swatch, element("strong", {}, `Label ${label}`), hint(`${counted(voxels)} voxels, ${volume} mL`), menu(`Label ${label}`, ROLES, (role) => assign(label, role))];
      }));
      await goToFullest();
    }
    list.querySelectorAll("select").forEach((choice, i) => (choice.selectedIndex = roleOf(image.labels[i][0])));
  };
  const controls = box("controls", labeled("Image", region), labeled("Slices across", across));
  return { node: element("section", {}, controls, place, box("controls", slider, position), list, hint("A click on a label in the image changes what it stands for.")), update };
}
