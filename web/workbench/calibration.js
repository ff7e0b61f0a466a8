// From a proliferation case that states its populations to a fit of them, and back.

import { rounded } from "./widgets.js";

const LAWS = ["cycle", "first_division", "stop", "lifetime"];

/**
 * Edits that take keys out of a case.
 * @param {string[]} keys
 * @returns {Edit[]}
 */
const without = (...keys) => keys.map((key) => ({ path: [key] }));

export const AS_PREDICTION = [{ path: ["task"], value: "predict" }, ...without("replicas", "max_divisions", "fit", "candidate")];

/**
 * Short numbers in proportion to these, whose sum is 1.
 * @param {number[]} weights
 */
export function sharesOf(weights) {
  const total = weights.reduce((a, b) => a + b, 0);
  const parts = weights.map((weight) => Math.round((1e4 * weight) / total));
  parts[parts.indexOf(Math.max(...parts))] += 1e4 - parts.reduce((a, b) => a + b, 0);
  return parts.map((part) => part / 1e4);
}

/**
 * Edits that make a case fit its own populations.
 * @param {Tree} tree
 * @param {{ path: KeyPath, min: number, max: number }[]} bounds Of the numbers to find; paths start at `population`.
 * @returns {Edit[]}
 */
export function asFit(tree, bounds) {
  const population = structuredClone(tree.population);
  for (const { path, min, max } of bounds) {
    const owner = path.slice(1, -1).reduce((table, step) => table[step], population);
    owner[path[path.length - 1]] = min < max ? { min, max } : min;
  }
  return [
    { path: ["task"], value: "fit" },
    ...without("replicas", "max_divisions", "population"),
    { path: ["candidate"], value: [{ name: "calibrated", population }] },
  ];
}

/**
 * Edits that give a case's populations the shares and cycles of a fit's best candidate.
 * @param {Tree} tree
 * @param {Tree} results
 * @returns {Edit[]}
 */
export function withEstimates(tree, results) {
  const found = tree.population.map((/** @type {Tree} */ { name }) => results.candidates[results.best].populations[name]);
  if (found.includes(undefined)) throw new Error("The populations' names have changed since this fit began.");
  return sharesOf(found.map((/** @type {Tree} */ { share }) => share)).flatMap((share, i) => [
    { path: ["population", i, "share"], value: share },
    ...["mean", "sd"].flatMap((key) => (key in found[i] ? { path: ["population", i, "cycle", key], value: rounded(found[i][key]) } : [])),
  ]);
}

/**
 * Edits that turn a fit's resolved case into a prediction by its best candidate.
 * @param {Tree} tree
 * @param {Tree} results
 * @returns {Edit[]}
 */
export function asBestCandidate(tree, results) {
  const { populations, label } = results.candidates[results.best];
  const own = tree.candidate?.find((/** @type {Tree} */ { name }) => name === results.best)?.population;
  const shares = sharesOf(Object.values(populations).map(({ share }) => share));
  const population = Object.entries(populations).map(([name, found], i) => {
    const stated = own?.find((/** @type {Tree} */ other) => other.name === name);
    const laws = LAWS.flatMap((key) => {
      const law = key === "cycle" ? found : found[key];
      return law?.mean === undefined ? [] : [[key, { law: stated?.[key].law ?? tree.fit.law, mean: rounded(law.mean), sd: rounded(law.sd) }]];
    });
    const losses = ["death_rate", "newborn_loss"].flatMap((key) => (found[key] > 0 ? [[key, rounded(found[key])]] : []));
    return { name, share: shares[i], ...Object.fromEntries([...laws, ...losses]) };
  });
  return [...AS_PREDICTION, { path: ["label"], value: label }, { path: ["population"], value: population }];
}
