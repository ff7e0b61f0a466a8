// Small parts that every page uses.

/**
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export const box = (className, ...children) => element("div", { className }, ...children);

/** @param {string} text */
export const hint = (text) => element("p", { className: "caption" }, text);

/**
 * @param {string} page
 * @param {string[]} paths
 */
export const routeTo = (page, ...paths) => "#" + [page, ...paths.map(encodeURIComponent)].join("/");

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A message that stays until it is dismissed, or for a while.
 * @param {string} text
 */
export function notify(text) {
  const notice = box("notice", element("span", {}, text), button("Dismiss", () => notice.remove(), "quiet"));
  document.getElementById("notices")?.replaceChildren(notice);
  setTimeout(() => notice.remove(), 20_000);
}

/**
 * It ignores clicks until the action is done.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} className
 * @param {string | null} ariaLabel
 */
export function button(label, action, className = "", ariaLabel = null) {
  const node = element("button", { type: "button", className, ariaLabel }, label);
  node.onclick = async () => {
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    try {
      await action();
    } finally {
      node.ariaBusy = null;
    }
  };
  return node;
}

/**
 * @param {string} ariaLabel
 * @param {(string | string[])[]} options Each a value, or a value and its label.
 * @param {(value: string) => unknown} changed
 */
export function menu(ariaLabel, options, changed) {
  const node = element("select", { ariaLabel, onchange: () => changed(node.value) });
  setOptions(node, options);
  return node;
}

/**
 * Keeps the choice if it is still there.
 * @param {HTMLSelectElement} node
 * @param {(string | string[])[]} options
 */
export function setOptions(node, options, chosen = node.value) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  node.replaceChildren(...pairs.map(([value, label]) => element("option", { value, selected: value === chosen }, label)));
}

/**
 * @param {string} text
 * @param {Node[]} controls
 */
export const labeled = (text, ...controls) => element("label", { className: "inline" }, element("span", {}, text), ...controls);

/**
 * @param {string} eyebrow
 * @param {string} title
 * @param {Node[]} actions
 */
export function pageHeader(eyebrow, title, ...actions) {
  document.title = `${title} · Vivace`;
  return element("header", {}, box("", element("p", { className: "eyebrow" }, eyebrow), element("h1", {}, title)), box("controls", ...actions));
}

/**
 * Empties an element. Plots are told, since a browser has few WebGL contexts to give.
 * @param {Element} node
 */
export function clear(node) {
  for (const plot of node.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  node.replaceChildren();
}

/**
 * Adds tabs to `parent`, and opens the first. A tab's content is made each time that it is opened.
 * @param {HTMLElement} parent
 * @param {Record<string, (panel: HTMLElement) => unknown>} fillers
 */
export function addTabs(parent, fillers) {
  const holder = box("");
  const list = box("tabs");
  list.setAttribute("role", "tablist");
  const tabs = Object.entries(fillers).map(([name, fill], index) => {
    const tab = element("button", { type: "button" }, name);
    tab.setAttribute("role", "tab");
    tab.onclick = () => {
      for (const other of tabs) Object.assign(other, { ariaSelected: String(other === tab), tabIndex: other === tab ? 0 : -1 });
      const panel = box("");
      panel.setAttribute("role", "tabpanel");
      clear(holder);
      holder.append(panel);
      return fill(panel);
    };
    tab.onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      const next = tabs[(index + (key === "ArrowLeft" ? tabs.length - 1 : 1)) % tabs.length];
      next.focus();
      next.click();
    };
    return tab;
  });
  list.append(...tabs);
  parent.append(list, holder);
  tabs[0].click();
}

/**
 * Wraps slow work so that calls made during it come down to one more, after it.
 * @param {() => Promise<unknown>} work
 */
export function coalesced(work) {
  let wanted = false;
  /** @type {Promise<void> | undefined} */
  let running;
  const drain = async () => {
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    wanted = true;
    return (running ??= drain());
  };
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/**
 * A button that asks for files.
 * @param {string} label
 * @param {(files: File[]) => unknown} take
 */
export function filePicker(label, take) {
  const input = element("input", { type: "file", multiple: true, hidden: true });
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    return take(files);
  };
  return element("span", {}, button(label, () => input.click()), input);
}

/**
 * @param {HTMLElement} node
 * @param {(files: File[]) => unknown} take
 */
export function acceptDrops(node, take) {
  node.ondragover = (event) => {
    event.preventDefault();
    event.stopPropagation();
    node.classList.add("dropping");
  };
  node.ondragleave = () => node.classList.remove("dropping");
  node.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    node.classList.remove("dropping");
    const files = [...(event.dataTransfer?.files ?? [])];
    return files.length > 0 && take(files);
  };
}

/**
 * Has Plotly's event call this listener alone, however often the plot is drawn again.
 * @param {HTMLElement} place
 * @param {string} event
 * @param {(event: any) => unknown} listener
 */
export function onPlot(place, event, listener) {
  const plot = /** @type {PlotElement} */ (place);
  plot.removeAllListeners(event);
  plot.on(event, listener);
}

/** @param {number} value */
export const rounded = (value, digits = 4) => Number(value.toPrecision(digits));

/** @param {number} count */
export const counted = (count) => count.toLocaleString("en-US");

/**
 * Many keys take one value or a list.
 * @param {Tree} value
 * @returns {Tree[]}
 */
export const listOf = (value) => (value === undefined ? [] : Array.isArray(value) ? value : [value]);
