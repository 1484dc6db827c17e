// Finding and making elements, in an SVG or an HTML document alike. Strings always become text nodes,
// so a name from the input can never be taken for markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** The element with this id, which the page is known to have. @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The value that Rust wrote with `page::write_data`. @param {string} id @returns {any} */
const readData = (id) => JSON.parse(byId(id).textContent ?? "");

/**
 * Sets attributes. One whose value is `undefined` or `false` is removed, so for ARIA pass the string "false".
 * @param {Element} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/** @param {string} namespace @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function makeElement(namespace, tag, attributes, children) {
  const element = document.createElementNS(namespace, tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
const htmlElement = (tag, attributes = {}, ...children) =>
  /** @type {HTMLElementTagNameMap[Tag]} */ (makeElement("http://www.w3.org/1999/xhtml", tag, attributes, children));

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
const svgElement = (tag, attributes = {}, ...children) =>
  /** @type {SVGElementTagNameMap[Tag]} */ (makeElement("http://www.w3.org/2000/svg", tag, attributes, children));

/** @param {Attributes} attributes @param {() => void} action @param {(Node | string)[]} children */
function button(attributes, action, ...children) {
  const element = htmlElement("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} hint */
const searchInput = (hint) =>
  htmlElement("input", { id: "search", type: "search", placeholder: hint, "aria-label": hint, spellcheck: "false" });

/** The size of the window without its scroll bars, in the pixels of `clientX` and `clientY`. */
function windowSize() {
  // The usual `documentElement.clientWidth` gives the size of the picture in an SVG document.
  const { width, height, scale } = visualViewport ?? { width: innerWidth, height: innerHeight, scale: 1 };
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}

/** Typed text as names are spelled, in which a backslash of their own is "\x5c". @param {string} text */
const withEscapedBackslashes = (text) => text.replace(/\\(?!x[0-9a-f]{2})/gi, "\\x5c");

/** @param {number} value @param {number} least It wins if it is above `most`. @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
