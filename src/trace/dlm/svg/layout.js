// Builds the page that replaces the still picture. It is HTML, so that text wraps to any window, and so that
// the buttons and the search field work as they do everywhere. Only the axis and the plots are SVG.

/** @typedef {{element: HTMLElement, name: HTMLElement, plot: SVGSVGElement, drawnView: string}} Row */

const HINT = matchMedia("(pointer: coarse)").matches
  ? "Tap a bar to see who held the lock. Pinch to zoom, and drag to move. Tap a name for its longest wait."
  : "Point at a bar to see who held the lock, and double-click to zoom to it. Ctrl+wheel zooms, and dragging " +
    "moves. Click a name for its longest wait.";
const KEYS =
  "Keys: + and \u2212 zoom, \u2190 and \u2192 move, 0 shows all, and / searches. d goes to the next deadlock " +
  "and r to the next refusal, or with Shift to the previous one. Esc closes the tooltip.";
const INTRODUCTION =
  "Each resource has a lane for each node that used it. A thick bar shows that the node holds a lock, in a mode. " +
  "A request waits while any other lock is held in a mode that blocks it, and behind earlier requests that wait. " +
  "A conversion asks to change a lock's mode.";

/** @param {LegendEntry} entry @param {(Node | string)[]} text */
function legendItem([style, path, , meaning], ...text) {
  const [width, height] = shapes.sampleSize;
  const sample = svgElement(
    "svg",
    { width, height, "aria-hidden": "true" },
    svgElement("path", { class: style, d: path }),
  );
  return htmlElement("li", { class: "entry", title: meaning }, sample, htmlElement("span", {}, ...text));
}

/** The short legend leaves out what no lane has, so that it takes less of the window. */
function shortLegend() {
  const entries = timeline.legend.filter(([, , , , isDrawn]) => isDrawn);
  return htmlElement("ul", { class: "legend" }, ...entries.map((entry) => legendItem(entry, entry[2])));
}

function buildHeader() {
  const nodes = timeline.nodes.map(({ name, caption }) =>
    htmlElement("li", {}, htmlElement("b", {}, name), ` ${caption}`),
  );
  const meanings = timeline.legend.map((entry) => legendItem(entry, htmlElement("b", {}, entry[2]), `: ${entry[3]}`));
  return htmlElement(
    "header",
    {},
    htmlElement("h1", {}, timeline.heading),
    htmlElement("p", { id: "summary" }, timeline.summary),
    htmlElement("ul", { id: "nodes" }, ...nodes),
    ...timeline.warnings.map((warning) => htmlElement("p", { class: "warning" }, warning)),
    htmlElement("p", { id: "hint" }, HINT),
    htmlElement(
      "details",
      { id: "help" },
      htmlElement("summary", {}, "What the modes and marks mean, and which mode blocks which"),
      htmlElement("p", {}, INTRODUCTION),
      htmlElement("ul", {}, ...meanings),
      htmlElement("p", {}, KEYS),
    ),
    shortLegend(),
  );
}

const searchField = searchInput("Find a resource");

/** The legend, the controls and the time axis, which stay in view. */
function buildToolbar() {
  const controls = htmlElement(
    "div",
    { id: "controls" },
    button({ id: "zoom-in", "aria-label": "Zoom in" }, () => zoom(2), "+"),
    button({ id: "zoom-out", "aria-label": "Zoom out" }, () => zoom(0.5), "\u2212"),
    button({ id: "reset" }, startOver, "Reset"),
    button({ id: "next-deadlock", hidden: deadlocks.length === 0 }, () => stepToDeadlock(1), "Next deadlock"),
    button({ id: "next-refusal", hidden: refusals.length === 0 }, () => stepToRefusal(1), "Next refusal"),
    searchField,
    htmlElement("span", { id: "status", role: "status" }),
    htmlElement("span", { id: "notice", role: "alert" }),
  );
  const axis = htmlElement(
    "div",
    { class: "columns" },
    htmlElement("div", { class: "label" }),
    htmlElement("div", { class: "node" }, "seconds"),
    svgElement("svg", { id: "axis" }),
  );
  const legend = htmlElement("div", { id: "legend-bar" }, shortLegend());
  return htmlElement("div", { id: "toolbar", class: "keep-clear" }, legend, controls, axis);
}

/** @param {Resource} resource @returns {Row} */
function buildRow(resource) {
  const { title, caption, lanes } = resource;
  const step = () => nextLongestWait(resource);
  const name = button({ class: "name", title: "Show its waits, the longest first" }, step, title);
  const totals = caption.map((line) => htmlElement("div", { class: "total" }, line));
  const nodes = lanes.map(({ node }) => htmlElement("div", { class: "node", title: node.name }, node.shortName));
  const plot = svgElement("svg", { class: "plot", height: lanes.length * shapes.laneHeight });
  const label = htmlElement("div", { class: "label" }, name, ...totals);
  const element = htmlElement("div", { class: "resource columns" }, label, htmlElement("div", {}, ...nodes), plot);
  return { element, name, plot, drawnView: "" };
}

const rows = new Map(resources.map((resource) => [resource, buildRow(resource)]));
/** @param {Resource} resource */
const rowOf = (resource) => /** @type {Row} */ (rows.get(resource));

const page = htmlElement("div", { id: "page", tabindex: -1, lang: "en" }, buildHeader(), buildToolbar());
const picture = document.documentElement;

function replaceStillPicture() {
  for (const row of rows.values()) page.append(row.element);
  page.append(htmlElement("footer", { id: "left-out" }, timeline.leftOut));
  page.style.setProperty("--node-width", `${shapes.nodeWidth}px`);
  page.style.setProperty("--lane-height", `${shapes.laneHeight}px`);
  // Without this tag, a phone lays the page out for a desktop's width and then shrinks it.
  const viewport = htmlElement("meta", { name: "viewport", content: "width=device-width, initial-scale=1" });
  byId("still").replaceWith(viewport, svgElement("foreignObject", { width: "100%", height: "100%" }, page));
  setAttributes(picture, { width: "100%", height: "100%", viewBox: undefined });
}
