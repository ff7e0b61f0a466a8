import { call, readText, write } from "./api.js";
import { messageOf } from "./widgets.js";

/** A case being edited. Its text is the truth, and its tree is what the server last made of that. */
export class Draft {
  /** @type {Map<string, Draft>} */
  static opened = new Map();

  /** @type {Tree} */
  tree = {};
  /** Why the text is not TOML; the tree is then the last good one. */
  syntaxError = "";
  /**
   * Told of each change, and who made it, if they need not hear of it.
   * @type {(author?: object) => void}
   */
  changed = () => {};
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  /** @type {string[]} */
  #earlier = [];
  #lastChange = -Infinity;

  /**
   * @param {string} path
   * @param {string} text
   */
  constructor(path, text) {
    this.path = path;
    this.text = this.savedText = text;
  }

  /**
   * Unsaved changes last while other pages are visited.
   * @param {string} path
   */
  static async open(path) {
    const earlier = Draft.opened.get(path);
    if (earlier?.unsaved) return earlier;
    const draft = new Draft(path, await readText(path));
    await draft.#parse();
    Draft.opened.set(path, draft);
    return draft;
  }

  get unsaved() {
    return this.text !== this.savedText;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /**
   * Changes in quick succession, such as typing, are undone as one.
   * @param {string} text
   */
  #become(text) {
    if (text === this.text) return;
    if (performance.now() - this.#lastChange > 1000) this.#earlier.push(this.text);
    this.#lastChange = performance.now();
    this.text = text;
  }

  async #parse() {
    try {
      this.tree = (await call("edit", this.case)).tree;
      this.syntaxError = "";
    } catch (error) {
      this.syntaxError = messageOf(error);
    }
  }

  /** As the server's calls take it. */
  get case() {
    return { path: this.path, text: this.text };
  }

  /**
   * Changes are made in the order given, each to the result of the one before.
   * @param {() => Promise<void>} change
   */
  #inTurn(change) {
    const done = this.#turn.then(change);
    this.#turn = done.catch(() => {});
    return done;
  }

  /**
   * @param {Edit[] | ((tree: Tree) => Edit[])} edits
   * @param {object} [author]
   */
  edit(edits, author) {
    return this.#inTurn(async () => {
      const { text, tree } = await call("edit", { ...this.case, edits: Array.isArray(edits) ? edits : edits(this.tree) });
      this.#become(text);
      this.tree = tree;
      this.changed(author);
    });
  }

  /**
   * @param {string} key A list at the top of the case.
   * @param {Tree} item
   */
  append(key, item) {
    return this.edit((tree) => [{ path: [key, tree[key]?.length ?? 0], value: item }]);
  }

  /**
   * @param {string} text
   * @param {object} [author]
   */
  retype(text, author) {
    return this.#inTurn(async () => {
      this.#become(text);
      await this.#parse();
      this.changed(author);
    });
  }

  undo() {
    return this.#inTurn(async () => {
      this.text = this.#earlier.pop() ?? this.text;
      this.#lastChange = -Infinity;
      await this.#parse();
      this.changed();
    });
  }

  save() {
    return this.#inTurn(async () => {
      if (!this.unsaved) return;
      const onDisk = await readText(this.path).catch(() => this.savedText);
      if (onDisk !== this.savedText && !confirm(`${this.path} has been changed elsewhere. Replace it?`)) return;
      await write(this.path, this.text, true);
      this.savedText = this.text;
    });
  }

  /** @param {string} path */
  saveAs(path) {
    return this.#inTurn(async () => write(path, (await call("edit", { ...this.case, move_to: path })).text));
  }
}
