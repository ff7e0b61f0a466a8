// The first page: examples to start from, and a place for one's own files.

import { about, call, upload, write } from "./api.js";
import { acceptDrops, box, button, filePicker, hint, notify, pageHeader, routeTo } from "./widgets.js";

/** From the smallest scale to the largest. */
const MODEL_ORDER = ["receptors", "proliferation", "agents", "tumor", "cardiac"];

/**
 * A first case for a kind of file, with the keys that need it.
 * @type {[RegExp, (files: string[]) => Tree][]}
 */
const STARTERS = [
  [/\.(pts|node|msh|vtk|vtu)$/i, ([file]) => ({ model: "cardiac", mesh: { file }, time: { end: 100 } })],
  [/\.nii(\.gz)?$/i, ([image]) => ({ model: "tumor", grid: { spacing: 1.5 }, time: { end: 10 }, initial: [{ image }] })],
  [/\.(fcs|lmd|txt|csv|tsv)$/i, ([file, ...later]) => ({
    model: "proliferation", task: "predict", initial: { file },
    sample: later.length > 0 ? later.map((file) => ({ file })) : [{}],
    population: [{ name: "quiescent", share: 0.2 }, { name: "proliferating", share: 0.8, cycle: { mean: 48, sd: 12 } }],
  })],
];

/**
 * Copies files into a new folder, and opens a case that uses them.
 * @param {File[]} files
 */
async function bringIn(files) {
  const names = files.map(({ name }) => name).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  /** @param {RegExp} kind */
  const of = (kind) => names.filter((name) => kind.test(name));
  const [[own], [project]] = [of(/\.toml$/), of(/\.(prc|xml)$/i)];
  const starter = STARTERS.find(([kind]) => of(kind).length > 0);
  const leading = own ?? project ?? (starter && of(starter[0])[0]);
  if (!leading) return notify("None of these is a case, a project, a mesh, a segmentation, an FCS file or a histogram.");

  const present = await call("files", {});
  const stem = leading.split(".").find(Boolean);
  let folder = `${stem}/`;
  for (let number = 2; present.some((path) => path.startsWith(folder)); number += 1) folder = `${stem}-${number}/`;
  await upload(files, folder);
  const path = folder + (own ?? "case.toml");
  if (!own && project) {
    await write(path, (await call("import", { path: folder + project })).text);
  } else if (!own && starter) {
    const edits = Object.entries(starter[1](of(starter[0]))).map(([key, value]) => ({ path: [key], value }));
    await write(path, (await call("edit", { path, text: "", edits })).text);
  }
  location.hash = routeTo("case", path);
}

/** @param {About["examples"][0]} example */
function exampleCard({ name, summary }) {
  const card = button("", async () => (location.hash = routeTo("case", (await call("example", { name })).path)), "card", `Start from ${name}`);
  card.append(element("strong", {}, name.slice(name.indexOf("/") + 1).replaceAll("_", " ")), element("span", {}, summary));
  return card;
}

/** @param {HTMLElement} page */
export function showHome(page) {
  const kinds = hint("A mesh, a segmentation, FCS files or histograms; a ProCell or PhysiCell project; or a case. Bring the files that belong together at once.");
  page.append(pageHeader("Workbench", "Start a case"), box("drop", box("", element("h2", {}, "Drop your own files here"), kinds), filePicker("Choose files…", bringIn)));
  acceptDrops(page, bringIn);
  for (const model of new Set([...MODEL_ORDER, ...Object.keys(about.models)])) {
    const cards = about.examples.filter(({ name }) => name.startsWith(`${model}/`)).map(exampleCard);
    page.append(box("gallery", element("h2", {}, model), hint(about.models[model].description), box("cards", ...cards)));
  }
}
