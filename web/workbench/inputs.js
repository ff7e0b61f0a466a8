// The control for one value of a case: a number, a word, a choice, a file, or a list of such.

import { folderOf, upload } from "./api.js";
import { acceptDrops, box, filePicker, listOf, menu } from "./widgets.js";

/** @typedef {(value: Tree) => unknown} Setter Undefined takes the key out of the case. */

/**
 * @param {Tree} value
 * @returns {string}
 */
function shown(value) {
  if (Array.isArray(value)) return value.map((item) => (typeof item === "object" ? JSON.stringify(item) : item)).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

/**
 * Whatever is not a number stays text, for the server to read as a quantity or to explain.
 * @param {string} text
 * @param {Schema} schema
 * @returns {Tree}
 */
function parsed(text, schema) {
  const [whole] = schema.anyOf ?? [schema];
  if (!whole.items) return whole.type !== "string" && text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : text;
  if (text.trim() === "[]") return [];
  const parts = text.match(/\[[^\]]*\]|[^,\s][^,]*/g) ?? [];
  const items = parts.map((part) => parsed(part.trim().replace(/^\[(.*)\]$/, "$1"), whole.items ?? {}));
  return schema.anyOf && items.length === 1 ? items[0] : items;
}

/**
 * @param {Schema} schema
 * @param {Tree} value
 * @param {Setter} set
 */
function textInput(schema, value, set) {
  const length = schema.minItems ? `${schema.minItems} values, with commas` : "";
  const input = element("input", { type: "text", value: shown(value), placeholder: shown(schema.default) || length, spellcheck: false, autocomplete: "off" });
  input.oninput = () => set(input.value.trim() === "" ? undefined : parsed(input.value, schema));
  return input;
}

/**
 * @param {Schema} schema
 * @param {Tree} value
 * @param {Setter} set
 */
function choiceInput(schema, value, set) {
  const words = schema.enum ?? ["true", "false"];
  const given = words.find((word) => word.toLowerCase() === shown(value).toLowerCase()) ?? shown(value);
  const unset = ["", schema.default === undefined ? "" : `${schema.default} (default)`];
  const options = [unset, ...new Set([...words, given].filter((word) => word !== ""))];
  const node = menu("", options, (word) => set(word === "" ? undefined : schema.enum ? word : word === "true"));
  node.value = given;
  return node;
}

/**
 * @param {string[]} words
 * @param {Tree} value
 * @param {Setter} set
 */
function checkboxes(words, value, set) {
  const given = listOf(value).map((word) => String(word).toLowerCase());
  const onchange = () => set(words.filter((_, i) => boxes[i].checked));
  /** @type {HTMLInputElement[]} */
  const boxes = words.map((word) => element("input", { type: "checkbox", checked: given.includes(word.toLowerCase()), onchange }));
  return box("choices", ...words.map((word, i) => element("label", {}, boxes[i], word)));
}

/**
 * A mesh may come as several files, of which the case names the first kind here.
 * @param {File[]} files
 */
const mainFile = (files) => files.find(({ name }) => /\.(pts|node)$/i.test(name)) ?? files[0];

/**
 * @param {Schema} schema
 * @param {Tree} value
 * @param {string} key The control's name.
 * @param {string} casePath
 * @param {Setter} set
 */
export function valueInput(schema, value, key, casePath, set) {
  const [whole] = schema.anyOf ?? [schema];
  // A gate's axes are a list of words too, but one in which order and repeats count.
  if (whole.items?.enum && !key.endsWith(".axes")) return checkboxes(whole.items.enum, value ?? schema.default, set);
  const isChoice = whole.enum || whole.type === "boolean";
  const input = isChoice ? choiceInput({ ...schema, ...whole }, value, set) : textInput(schema, value, set);
  Object.assign(input, { id: `key:${key}`, ariaLabel: key });
  const unit = element("span", { className: "unit" }, schema["x-units"]?.[0] ?? "");
  const row = box("value", input, unit);
  // A quantity that names its own unit is not in the key's.
  const dimUnit = () => unit.classList.toggle("unused", /\d\s*[^\d\s.,eE+\-[\]]/.test(input.value));
  input.addEventListener("input", dimUnit);
  dimUnit();
  if (!schema["x-path"]) return row;

  /** @param {File[]} files */
  const take = async (files) => {
    await upload(files, folderOf(casePath));
    await set((input.value = mainFile(files).name));
  };
  input.setAttribute("list", "files");
  unit.replaceWith(filePicker("Choose…", take));
  acceptDrops(row, take);
  return row;
}
