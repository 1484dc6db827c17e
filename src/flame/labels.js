// The text in a box. It follows the rules of name.rs, but measures the real font.

const textMeasurer = /** @type {CanvasRenderingContext2D} */ (htmlElement("canvas").getContext("2d"));
textMeasurer.font = `${settings.fontSize}px ${getComputedStyle(document.documentElement).fontFamily}`;

/** @param {string} text */
const textWidth = (text) => textMeasurer.measureText(text).width;

/**
 * As much of the start or the end of a text as fits beside an ellipsis, or "" if that is under two characters.
 * @param {string[]} characters
 * @param {number} room In pixels.
 * @param {"start" | "end"} kept
 */
function cutToFit(characters, room, kept) {
  /** @param {number} length */
  const cut = (length) =>
    kept === "start" ? `${characters.slice(0, length).join("")}…` : `…${characters.slice(-length).join("")}`;
  let [fits, tooLong] = [0, Math.min(characters.length, Math.ceil(room)) + 1];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >> 1;
    if (textWidth(cut(middle)) <= room) fits = middle;
    else tooLong = middle;
  }
  return fits >= 2 ? cut(fits) : "";
}

/** A name that is too long loses its end, but a Java method first loses its package and class. */
function shortenedName(/** @type {Frame} */ { name, methodStart }, /** @type {number} */ room) {
  const characters = Array.from(name);
  if (methodStart === 0) return cutToFit(characters, room, "start");
  const method = characters.slice(methodStart).join("");
  if (textWidth(`…${method}`) <= room) return cutToFit(characters, room, "end");
  return textWidth(method) <= room ? method : cutToFit(Array.from(method), room, "start");
}

/**
 * The content of a label: the name, then its size and its change if there is room for them.
 * @param {Frame} frame
 * @param {number} room In pixels.
 * @returns {(Node | string)[]} It is empty if nothing useful fits.
 */
function labelContent(frame, room) {
  if (room < settings.fontSize / 2) return [];
  const spare = room - textWidth(frame.name);
  if (spare < 0) return [shortenedName(frame, room)].filter(Boolean);
  const size = ` ${briefAmount(frame.count)}`;
  const notes = settings.isDifferential ? [`${size} (${briefChange(frame)})`, size] : [size];
  const note = notes.find((text) => textWidth(text) <= spare);
  return note ? [frame.name, svgElement("tspan", {}, note)] : [frame.name];
}
