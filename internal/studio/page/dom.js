// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean | undefined>} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap(nodes));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Parameters<typeof build>[1]} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Parameters<typeof build>[1], ...children: Child[]) => Element} */
export const svg = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), children);

/** @param {Child[]} children */
export const quiet = (...children) => h("p", { class: "quiet" }, children);

/** A block of output, which the keyboard can scroll. @param {Child[]} children */
export const pre = (...children) => h("pre", { tabindex: 0 }, children);

/** @type {(label: string, control: HTMLElement, className?: string) => HTMLElement} */
export const field = (label, control, className) => h("label", { class: className }, label, control);

/** @param {[value: string, label: string][]} options */
export const select = (options) => h("select", {}, options.map(([value, label]) => h("option", { value }, label)));

/** @type {(headings: string[], rows: Child[][]) => HTMLElement} */
export const table = (headings, rows) =>
  h("div", { class: "scroll" }, h("table", {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell)))))));

/** @param {string | undefined} word */
export function tone(word = "") {
  if (["PASS", "pass", "completed", "done"].includes(word)) return "good";
  if (["FAIL", "fail", "failed", "rejected"].includes(word)) return "bad";
  return ["N-A", "cancelled", "pending", "distributed"].includes(word) ? "quiet" : "open";
}

/** @param {string} word */
export const badge = (word) => h("span", { class: `badge ${tone(word)}` }, word.replaceAll("_", " "));

/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString();

/** Runs what a person asked for, and shows its error. @param {() => unknown} work */
export async function attempt(work) {
  byId("alert").textContent = "";
  try {
    await work();
  } catch (error) {
    byId("alert").textContent = error instanceof Error ? error.message : String(error);
  }
}

/** @type {(label: string, work: () => unknown, className?: string) => HTMLElement} */
export function button(label, work, className) {
  const element = h("button", { type: "button", class: className }, label);
  element.addEventListener("click", () => attempt(work));
  return element;
}

/** @type {(work: () => unknown, ...children: Child[]) => HTMLElement} */
export function form(work, ...children) {
  const element = h("form", {}, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(work);
  });
  return element;
}

/** A disclosure whose content is fetched when it opens. @type {(summary: Child, load: () => Promise<Child>) => HTMLElement} */
export function lazy(summary, load) {
  const body = h("div");
  const element = h("details", {}, h("summary", {}, summary), body);
  element.addEventListener("toggle", () => element.open && attempt(async () => fill(body, await load())));
  return element;
}

/** A part of the page that is redrawn only when its data changes, so that focus and typing survive updates. */
export function region() {
  const element = h("div");
  let drawn = "";
  return {
    element,
    /** @type {(data: unknown, draw: () => Child) => void} */
    update(data, draw) {
      const key = JSON.stringify([data]);
      if (key === drawn) return;
      drawn = key;
      const hadFocus = element.contains(document.activeElement);
      fill(element, draw());
      if (hadFocus) byId("content").focus({ preventScroll: true });
    },
  };
}

/** Lets one call run at a time, and folds those that come meanwhile into one. @param {() => Promise<void>} work */
export function coalesce(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
