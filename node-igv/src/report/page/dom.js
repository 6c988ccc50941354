// Making elements. Strings become text nodes, so no name from the data is ever read as markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {(Node | string | (Node | string)[])[]} Children */

/**
 * @param {Element} made
 * @param {Attributes} attributes
 * @param {Children} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    made.append(child);
  }
  return made;
}

/** @type {(tag: string, attributes: Attributes, ...children: Children) => Element} */
export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: Children) => Element} */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {(string | false)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/**
 * On one line, in at most `limit` characters.
 * @type {(text: string, limit: number) => string}
 */
export function clipped(text, limit) {
  const characters = [...text.slice(0, 2 * limit + 2).replace(/\s/g, " ")];
  if (characters.length <= limit) return characters.join("");
  return `${characters.slice(0, limit - 1).join("")}…`;
}

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function milliseconds(seconds) {
  return `${(seconds * 1000).toFixed(3)} ms`;
}
