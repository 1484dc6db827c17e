// The tooltip: a box of HTML beside the pointer or an element, kept inside the window. Its id is "tooltip".

/**
 * The part of the window that a tooltip must not cover, in the pixels of `clientX` and `clientY`.
 * A DOMRect will do.
 * @typedef {{left: number, top: number, bottom: number}} TooltipAnchor
 */

/** In pixels: from the anchor, and from the edges of the window. */
const TOOLTIP_GAP = 4;

const tooltipBox = htmlElement("div", { id: "tooltip", role: "tooltip", hidden: true });
/** A transparent sheet over the window. SVG can hold HTML only in a foreignObject. */
const tooltipLayer =
  document.documentElement instanceof SVGSVGElement
    ? svgElement("foreignObject", { id: "tooltip-layer" }, tooltipBox)
    : htmlElement("div", { id: "tooltip-layer" }, tooltipBox);

/** The area that the mouse pointer covers. @param {MouseEvent} event @returns {TooltipAnchor} */
const pointerAnchor = ({ clientX, clientY }) => ({ left: clientX + 12, top: clientY - 8, bottom: clientY + 16 });

/**
 * Shows the tooltip below the anchor, or else above it, or else at the bottom of the window. It never covers the
 * page's controls, which are the element with the class "keep-clear".
 * @param {TooltipAnchor} anchor
 * @param {(Node | string)[]} content
 */
function showTooltip(anchor, ...content) {
  const { width, height } = windowSize();
  // SVG has no z-index, so the layer must come last to be on top.
  const parent = document.body ?? document.documentElement;
  if (parent.lastChild !== tooltipLayer) parent.append(tooltipLayer);
  if (parent instanceof SVGSVGElement) {
    // Nor has it fixed positions, so this undoes the scrolling and any scaling of the picture.
    const { a, b, c, d, e, f } = parent.getScreenCTM()?.inverse() ?? new DOMMatrix();
    setAttributes(tooltipLayer, { width, height, transform: `matrix(${[a, b, c, d, e, f].join(" ")})` });
  }
  tooltipBox.replaceChildren(...content);
  tooltipBox.hidden = false;
  const ceiling = Math.max(0, document.querySelector(".keep-clear")?.getBoundingClientRect().bottom ?? 0);
  tooltipBox.style.maxHeight = `${height - ceiling}px`;
  const below = anchor.bottom + TOOLTIP_GAP;
  const above = anchor.top - TOOLTIP_GAP - tooltipBox.offsetHeight;
  const lowest = height - tooltipBox.offsetHeight;
  const top = [below, above].find((place) => ceiling <= place && place <= lowest) ?? lowest;
  const left = clamp(anchor.left, TOOLTIP_GAP, width - TOOLTIP_GAP - tooltipBox.offsetWidth);
  tooltipBox.style.margin = `${top}px 0 0 ${left}px`;
}

function hideTooltip() {
  tooltipBox.hidden = true;
  // In SVG, a layer that is left behind could keep the page scrollable after the window has shrunk.
  setAttributes(tooltipLayer, { width: undefined, height: undefined });
}

tooltipBox.addEventListener("click", hideTooltip);

/** A tooltip's first line, in bold. @param {string} text */
const tooltipHeading = (text) => htmlElement("div", { class: "heading" }, text);

/** A table for a tooltip. Each row is a label followed by figures. @param {(Node | string)[][]} rows */
function tooltipTable(rows) {
  const cellsOf = (/** @type {(Node | string)[]} */ row) => row.map((cell) => htmlElement("td", {}, cell));
  return htmlElement("table", {}, ...rows.map((row) => htmlElement("tr", {}, ...cellsOf(row))));
}
