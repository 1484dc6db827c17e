// Draws the boxes of the current zoom into a scrolling area, and finds the box at a point.

/** @typedef {{frame: Frame, x: number, width: number}} Box A frame's place in its row, in pixels. */

/** A finger needs taller rows than a mouse does. WCAG 2.2 asks for targets of at least 24 pixels. */
const TOUCH_ROW_HEIGHT = 28;
/** How many ancestors stay in view when the page scrolls to a zoomed frame. */
const ANCESTORS_IN_VIEW = 3;

const rowHeight = isTouchScreen && !settings.hasFixedRowHeight ? TOUCH_ROW_HEIGHT : settings.rowHeight;
const boxHeight = Math.max(1, rowHeight - 1);

const boxLayer = svgElement("g");
const outline = svgElement("path", { id: "outline" });
const plot = svgElement("svg", { id: "plot" }, boxLayer, outline);
const scroller = htmlElement(
  "div",
  {
    id: "scroller",
    class: settings.isInverted ? "" : "upright",
    tabindex: 0,
    role: "application",
    "aria-label": "Flame graph. The arrow keys move, and Enter zooms.",
  },
  plot,
);

const view = {
  /** The frame that has the full width. */
  zoomed: root,
  /** The boxes that are drawn, by depth and then from the left. @type {Box[][]} */
  rows: [],
  /** How many rows the plot has room for. It is at least `rows.length`. */
  rowCount: 0,
  /** The width of the zoomed frame, in pixels. */
  width: 0,
};

/** The row at a depth, counted from the top, and also the depth of a row. @param {number} depth */
const rowOf = (depth) => (settings.isInverted ? depth : view.rowCount - 1 - depth);

/** @param {Frame} frame */
const topOf = ({ depth }) => rowHeight * rowOf(depth);

/** A box leaves a gap of one pixel to its neighbour, unless it is too thin to spare that. @param {Box} box */
const drawnWidth = ({ width }) => (width > settings.padding ? width - 1 : width);

/** The SVG path of a box. A lower one stands on the same bottom edge. @param {Box} box */
function shapeOf(box, height = boxHeight) {
  const width = drawnWidth(box).toFixed(2);
  return `M${box.x.toFixed(2)} ${topOf(box.frame) + boxHeight}h${width}v-${height}h-${width}z`;
}

/** The least size that a frame needs to be drawn when `top` is zoomed. @param {Frame} top */
const leastDrawnSize = (top) =>
  Math.max(Number.MIN_VALUE, top.size * Math.max(settings.minShare, settings.minPixels / view.width) * (1 - 1e-12));

/** Fills `view.rows`, and gives the places of the matches that are too narrow to see. */
function layOut() {
  const [scale, leastSize] = [view.width / view.zoomed.size, leastDrawnSize(view.zoomed)];
  /** @type {Box[]} */
  const narrowMatches = [];
  view.rows = lineage(view.zoomed).map((frame) => [{ frame, x: settings.margin, width: view.width }]);
  for (;;) {
    const row = [];
    for (const parent of view.rows[view.rows.length - 1]) {
      for (const frame of parent.frame.children) {
        const box = { frame, x: parent.x + frame.offset * scale, width: frame.size * scale };
        const isDrawn = frame.size >= leastSize;
        if (isDrawn) row.push(box);
        if (isDrawn ? frame.matches && box.width < 1 : frame.holdsMatch) {
          narrowMatches.push({ ...box, width: Math.max(box.width, 1) });
        }
      }
    }
    if (row.length === 0) return narrowMatches;
    view.rows.push(row);
  }
}

/** Sizes the plot for its rows. Spare rows keep the root in place, so that boxes stay under the pointer. */
function resizePlot(/** @type {number} */ rowsNeeded) {
  const rowsInView = Math.floor((scroller.clientHeight - settings.margin) / rowHeight);
  view.rowCount = Math.max(rowsNeeded, Math.min(settings.rows, rowsInView));
  const height = view.rowCount * rowHeight + settings.margin;
  plot.style.marginBlock = "";
  setAttributes(plot, { width: view.width + 2 * settings.margin, height });
}

/** One path for each colour, so that the number of elements does not grow with the boxes. @param {Box[]} boxes */
function pathsOf(boxes) {
  /** @type {Map<string, string>} */
  const shapes = new Map();
  for (const box of boxes) {
    const fill = box.frame.matches ? "" : box.frame.fill;
    shapes.set(fill, (shapes.get(fill) ?? "") + shapeOf(box));
  }
  return Array.from(shapes, ([fill, d]) => svgElement("path", fill ? { d, fill } : { d, class: "matches" }));
}

/** The width that the zoomed frame should have now. */
const availableWidth = () => Math.max(1, (settings.fixedWidth ?? scroller.clientWidth) - 2 * settings.margin);

function drawPlot() {
  view.width = availableWidth();
  const narrowMatches = layOut();
  resizePlot(narrowMatches.reduce((most, { frame }) => Math.max(most, frame.depth + 1), view.rows.length));
  boxLayer.replaceChildren(
    svgElement("g", { class: "ancestors" }, ...pathsOf(view.rows.slice(0, view.zoomed.depth).flat())),
    ...pathsOf(view.rows.slice(view.zoomed.depth).flat()),
    // These ticks are wider than their frames, so they are drawn low, lest they be taken for boxes.
    svgElement("path", { class: "matches", d: narrowMatches.map((box) => shapeOf(box, boxHeight / 4)).join("") }),
  );
  if (settings.fontSize > rowHeight) return;
  const baseline = Math.floor(boxHeight / 2 + 0.35 * settings.fontSize);
  for (const box of view.rows.flat()) {
    const content = labelContent(box.frame, drawnWidth(box) - 2 * settings.padding);
    if (content.length === 0) continue;
    const place = { x: (box.x + settings.padding).toFixed(2), y: topOf(box.frame) + baseline };
    boxLayer.append(svgElement("text", place, ...content));
  }
}

/** The distance from the top of the scrolling area to a frame's row. @param {Frame} frame */
const topInView = (frame) => plot.getBoundingClientRect().top - scroller.getBoundingClientRect().top + topOf(frame);

/** Scrolls the zoomed frame to the root's edge of the view, where most of its subtree shows. */
function scrollToZoomed() {
  const room = ANCESTORS_IN_VIEW * rowHeight;
  const wanted = settings.isInverted ? room : scroller.clientHeight - settings.margin - room - rowHeight;
  scroller.scrollBy(0, topInView(view.zoomed) - wanted);
}

/**
 * Makes a change without moving a frame's row in the window, although the header may get another line and the
 * plot more rows. A second tap in the same place then finds the same box.
 * @param {Frame} frame
 * @param {() => void} change
 */
function keepRowInPlace(frame, change) {
  const rowTop = () => plot.getBoundingClientRect().top + topOf(frame);
  const wanted = rowTop();
  change();
  // A plot that fits the window cannot scroll, so margins give it the room to.
  const above = wanted - topOf(frame) - scroller.getBoundingClientRect().top;
  const below = scroller.clientHeight - above - plot.height.baseVal.value;
  plot.style.marginBlock = `${Math.max(0, above)}px ${Math.max(0, below)}px`;
  scroller.scrollBy(0, rowTop() - wanted);
}

/** Scrolls no further than it takes to show a box with a row on either side. @param {Box} box */
function scrollToBox({ frame, x }) {
  const top = topInView(frame);
  scroller.scrollBy(0, top - clamp(top, rowHeight, scroller.clientHeight - 2 * rowHeight));
  scroller.scrollLeft = clamp(scroller.scrollLeft, x + rowHeight - scroller.clientWidth, x - settings.margin);
}

/**
 * The frame's place in the current zoom, even if it is too narrow to be drawn.
 * @param {Frame} frame
 * @returns {Box | undefined} Nothing, if it is outside the zoom, has no width, or lies beyond the last row.
 */
function boxOf(frame) {
  if (isWithin(view.zoomed, frame)) return view.rows[frame.depth][0];
  if (!isWithin(frame, view.zoomed) || frame.size === 0 || frame.depth >= view.rowCount) return undefined;
  const scale = view.width / view.zoomed.size;
  const start = lineage(frame).slice(view.zoomed.depth + 1).reduce((sum, { offset }) => sum + offset, 0);
  return { frame, x: settings.margin + start * scale, width: frame.size * scale };
}

/** @param {MouseEvent} event */
function boxUnder(event) {
  const area = plot.getBoundingClientRect();
  const [x, y] = [event.clientX - area.left, event.clientY - area.top];
  const boxes = view.rows[rowOf(Math.floor(y / rowHeight))] ?? [];
  /** @param {number} reach */
  const within = (reach) => boxes.find((box) => box.x - reach <= x && x < box.x + box.width + reach);
  // A mouse moves by whole pixels and a finger by more, so either would miss most thin boxes.
  return within(0) ?? within(isTouchScreen ? 8 : 1);
}
