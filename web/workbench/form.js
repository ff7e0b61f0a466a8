// A case as a form, made from its schema. No key is named here but `model` and `task`.

import { about, schemaOf } from "./api.js";
import { valueInput } from "./inputs.js";
import { box, button, hint, listOf } from "./widgets.js";

/** @param {Tree} value */
const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * As messages write it: region[0].cell.
 * @param {KeyPath} path
 */
export const keyOf = (path) => path.map((step, i) => (typeof step === "number" ? `[${step}]` : i > 0 ? `.${step}` : step)).join("");

/** @param {KeyPath} path */
function labelOf(path) {
  const last = path[path.length - 1];
  return typeof last === "number" ? `${path[path.length - 2]} ${last + 1}`.replaceAll("_", " ") : last.replaceAll("_", " ");
}

/**
 * Whether one control holds it.
 * @param {Schema} schema
 * @returns {boolean}
 */
function isPlain(schema) {
  if (schema.anyOf) return schema.anyOf.every(isPlain);
  return schema.items ? isPlain(schema.items) && !schema.items["x-path"] : schema.type !== "object";
}

/**
 * What a new item starts as.
 * @param {Schema} schema
 * @returns {Tree}
 */
function blankOf(schema) {
  const [whole] = schema.anyOf ?? [schema];
  if (whole.items) return Array.from({ length: whole.minItems ?? 0 }, () => blankOf(whole.items ?? {}));
  return whole.type === "object" ? {} : whole.enum?.[0] ?? (whole.type === "string" ? "" : 0);
}

export class Form {
  node = element("fieldset", { className: "form" });
  /** The groups that were opened or closed, by key. */
  #unfolded = new Map();

  /** @param {import("./draft.js").Draft} draft */
  constructor(draft) {
    this.draft = draft;
  }

  render() {
    const { tree } = this.draft;
    const schema = schemaOf(tree);
    const focused = document.activeElement?.id;
    if (!schema) return this.node.replaceChildren(hint(`The form appears once the case names its model: ${Object.keys(about.models).join(", ")}.`));
    const { model, task, ...keys } = schema.properties ?? {};
    const { model: name, task: chosen, ...values } = tree;
    const tasks = about.models[String(name).toLowerCase()].oneOf.map((kind) => kind.properties?.task.default);
    const choice = valueInput({ enum: tasks, default: tasks[0] }, chosen, "task", "", (value) => this.draft.edit([{ path: ["task"], value }]));
    this.node.replaceChildren(this.#row(["task"], schema, choice), ...this.#members({ ...schema, properties: keys }, values, []));
    if (focused?.startsWith("key:")) document.getElementById(focused)?.focus();
  }

  /**
   * Puts each message beside the key that it starts with, or the nearest above it.
   * @param {string[]} messages
   * @returns {(HTMLElement | undefined)[]} Where each went.
   */
  showProblems(messages) {
    for (const old of this.node.querySelectorAll(".problem")) old.remove();
    for (const old of this.node.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
    const places = [...this.node.querySelectorAll("[data-key]")].reverse();
    return messages.map((message) => {
      const isAbout = (key = "") => message.startsWith(key) && " .[".includes(message[key.length]);
      const place = /** @type {HTMLElement[]} */ (places).find(({ dataset }) => isAbout(dataset.key));
      if (!place) return undefined;
      const note = element("p", { className: "problem" }, message);
      if (place.matches("details")) place.children[0].after(note);
      else place.append(note);
      document.getElementById(`key:${place.dataset.key}`)?.setAttribute("aria-invalid", "true");
      for (let group = note.closest("details"); group; group = group.parentElement?.closest("details") ?? null) group.open = true;
      return note;
    });
  }

  /**
   * @param {string} label
   * @param {KeyPath} path
   * @param {(value: Tree) => Tree} change From the key's value at the time of the click.
   */
  #action(label, path, change) {
    const act = () => this.draft.edit((tree) => [{ path, value: change(path.reduce((table, step) => table?.[step], tree)) }]);
    return Object.assign(button(label, act, "quiet", `${label} ${keyOf(path)}`), { id: `key:${keyOf(path)}:action` });
  }

  /** @param {KeyPath} path */
  #remover(path) {
    return this.#action("Remove", path, () => undefined);
  }

  /**
   * @param {KeyPath} path
   * @param {Schema} schema
   * @param {Node[]} controls
   */
  #row(path, schema, ...controls) {
    const label = element("label", { htmlFor: `key:${keyOf(path)}` }, labelOf(path));
    const row = box("field", label, box("controls", ...controls), hint(schema.description ?? ""));
    row.dataset.key = keyOf(path);
    return row;
  }

  /**
   * @param {string} id
   * @param {string} title
   * @param {boolean} open
   * @param {Node[]} children
   */
  #fold(id, title, open, ...children) {
    const node = element("details", { open: this.#unfolded.get(id) ?? open }, element("summary", {}, title), ...children);
    node.ontoggle = () => this.#unfolded.set(id, node.open);
    return node;
  }

  /**
   * The keys that are given or needed, in the case's order, and the others folded away.
   * @param {Schema} schema
   * @param {Tree} table
   * @param {KeyPath} path
   * @returns {HTMLElement[]}
   */
  #members({ properties = {}, required = [] }, table, path) {
    const declared = new Map(Object.entries(properties));
    const first = new Set([...Object.keys(table), ...required.filter((name) => declared.has(name))]);
    const rest = [...declared.keys()].filter((name) => !first.has(name));
    /** @param {string} name */
    const member = (name) => {
      const schema = declared.get(name);
      return schema ? this.#entry(schema, table[name], [...path, name]) : this.#row([...path, name], {}, this.#remover([...path, name]));
    };
    if (first.size === 0 || rest.length < 2) return [...first, ...rest].map(member);
    const more = this.#fold(`${keyOf(path)}:more`, `More: ${rest.join(", ").replaceAll("_", " ")}`, false, ...rest.map(member));
    more.className = "more";
    return [...[...first].map(member), more];
  }

  /**
   * @param {Schema} schema
   * @param {Tree} value
   * @param {KeyPath} path
   * @param {Node[]} extras
   * @returns {HTMLElement}
   */
  #entry(schema, value, path, ...extras) {
    if (isPlain(schema)) {
      const isItem = typeof path[path.length - 1] === "number";
      /** @param {Tree} typed */
      const set = (typed) => this.draft.edit([{ path, value: isItem ? typed ?? "" : typed }], this);
      return this.#row(path, schema, valueInput(schema, value, keyOf(path), this.draft.path, set), ...extras);
    }
    if (schema.anyOf) return this.#alternative(schema, value, path, ...extras);
    const blank = schema.items ? [blankOf(schema.items)] : {};
    if (value === undefined) return this.#row(path, schema, this.#action("Add", path, () => blank));

    const fits = schema.items ? Array.isArray(value) : isTable(value);
    const children = !fits ? [] : schema.items ? this.#items(schema, value, path) : schema.properties ? this.#members(schema, value, path) : this.#named(schema, value, path);
    const title = labelOf(path) + (typeof value?.name === "string" ? `: ${value.name}` : "");
    const group = this.#fold(keyOf(path), title, true, hint(schema.description ?? ""), ...children, this.#remover(path));
    group.dataset.key = keyOf(path);
    group.className = "group";
    return group;
  }

  /**
   * A key with a short form: one value for a list, or one key for a table. It is shown as it is written.
   * @param {Schema} schema
   * @param {Tree} value
   * @param {KeyPath} path
   * @param {Node[]} extras
   */
  #alternative({ anyOf = [], ...shared }, value, path, ...extras) {
    const [long, short] = anyOf;
    const inner = Object.entries(long.properties ?? {}).find(([, key]) => JSON.stringify(key) === JSON.stringify(short))?.[0];
    const isLong = long.items ? Array.isArray(value) : isTable(value) || !inner;
    if (isLong || (long.items && value === undefined && !isPlain(short))) return this.#entry({ ...shared, ...long }, value, path, ...extras);
    const expand = inner
      ? this.#action("More", path, (now) => (now === undefined ? {} : { [inner]: now }))
      : this.#action("Add another", path, (now) => [...listOf(now), blankOf(short)]);
    return this.#entry({ ...short, ...shared }, value, path, expand, ...extras);
  }

  /**
   * @param {Schema} schema
   * @param {Tree[]} list
   * @param {KeyPath} path
   */
  #items({ items = {}, "x-units": units }, list, path) {
    const entries = list.map((item, i) => this.#entry({ ...items, "x-units": units }, item, [...path, i], this.#remover([...path, i])));
    const add = button(`Add ${labelOf(path)}`, () => this.draft.edit([{ path: [...path, list.length], value: blankOf(items) }]));
    return [...entries, Object.assign(add, { id: `key:${keyOf(path)}:add` })];
  }

  /**
   * A table whose keys are the user's own names.
   * @param {Schema} schema
   * @param {Tree} table
   * @param {KeyPath} path
   */
  #named({ additionalProperties, "x-units": units }, table, path) {
    const schema = { ...(additionalProperties || {}), "x-units": units };
    const entries = Object.entries(table).map(([name, value]) => this.#entry(schema, value, [...path, name], this.#remover([...path, name])));
    const name = element("input", { type: "text", placeholder: "A new name", ariaLabel: `New name in ${keyOf(path)}`, id: `key:${keyOf(path)}:add` });
    const add = button("Add", () => name.value !== "" && !Object.hasOwn(table, name.value) && this.draft.edit([{ path: [...path, name.value], value: blankOf(schema) }]));
    name.onkeydown = ({ key }) => key === "Enter" && add.click();
    return [...entries, box("controls adder", name, add)];
  }
}
