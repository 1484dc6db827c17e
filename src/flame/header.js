// The part of the page that stays in view above the boxes: title, legend, path, search and figures.

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

const zoomOut = () => zoomTo(view.zoomed.parent ?? root);
const upButton = button({ id: "up", title: "Zoom out one level (Backspace)" }, zoomOut, "Up");
const resetButton = button({ id: "reset", title: "Show the whole graph (Esc)" }, () => zoomTo(root), "Reset");
const locationText = htmlElement("span", { id: "location" });
const searchField = htmlElement("input", {
  id: "search",
  placeholder: "Search names or paths",
  "aria-label": "Search for a name, a path or a regular expression",
  spellcheck: "false",
  autocapitalize: "none",
  enterkeyhint: "search",
});
const nextButton = button({ id: "next", title: "Go to the next match (Enter)" }, () => stepThroughMatches(1), "Next");
const summaryText = htmlElement("span", { id: "summary" });
const matchedText = htmlElement("span", { id: "matched", role: "status" });
/** Says how the search text was read, where the reader may have meant something else. */
const readingText = htmlElement("p", { id: "reading", role: "status" });
const lossesText = htmlElement("p", { id: "losses" });
/** Says why the view is not the one that a link asked for. */
const noticeText = htmlElement("p", { id: "notice", role: "alert" });

function makeHint() {
  const meaning = `The width of a box is its ${settings.unitBytes ? "size" : "share of the total"}.`;
  const use = isTouchScreen
    ? "Tap one to zoom in, and again for details."
    : "Click one to zoom in, or use the arrow keys and Enter.";
  return htmlElement("span", { id: "hint" }, `${meaning} ${use}`);
}

function makeLegend() {
  const entries = settings.legend.map(([colour, meaning]) => {
    const swatch = htmlElement("i");
    swatch.style.background = colour;
    return htmlElement("span", {}, swatch, meaning);
  });
  return htmlElement("p", { id: "legend" }, ...entries);
}

const titles = htmlElement(
  "div",
  {},
  htmlElement("h1", { id: "title" }, settings.title),
  htmlElement("p", { id: "subtitle" }, settings.subtitle),
  htmlElement("p", { id: "scope" }, settings.scope),
);
const header = htmlElement(
  "header",
  { class: "keep-clear" },
  htmlElement("div", { class: "spread" }, titles, makeHint()),
  htmlElement("p", { id: "incomplete" }, settings.banner ?? ""),
  makeLegend(),
  htmlElement(
    "div",
    { id: "controls" },
    htmlElement("div", { id: "place" }, upButton, resetButton, locationText),
    htmlElement("div", { id: "finder" }, searchField, nextButton),
  ),
  noticeText,
  htmlElement("div", { class: "spread" }, summaryText, matchedText),
  readingText,
  lossesText,
  changesPanel,
);

/** @param {Frame} top */
function describeLosses(top) {
  const losses = lossesUnder(top);
  // On a phone each takes several lines, and three would push "What changed most" out of the header.
  const most = windowSize().width < 600 ? 1 : 3;
  const named = losses.slice(0, most).map((frame) => `${pathOf(frame, top)} (${lossText(frame)})`);
  if (losses.length > named.length) named.push(`and ${moreLosses(losses.length - named.length)}`);
  return named.length > 0 ? `${settings.lossHeading}: ${named.join(", ")}` : "";
}

/** Shows the path and the figures of the zoomed frame. @param {Frame} top */
function updateHeader(top) {
  upButton.disabled = resetButton.disabled = top === root;
  locationText.textContent = joinedStack(stackOf(top));
  setAttributes(locationText, { tabindex: top === root ? undefined : 0 });
  // The end of a long path is the part that tells it from others.
  locationText.scrollLeft = locationText.scrollWidth;

  const share = top === root ? "" : ` (${percent(top.count, root.count)} of all)`;
  const missing = allFrames.slice(top.index, top.subtreeEnd).reduce((sum, frame) => sum + frame.leftOut, 0n);
  const leftOut = missing > 0n ? `; ${amountWithUnit(missing)} of it is in parts too small to show` : "";
  summaryText.textContent = `Total: ${fullAmount(top.count).join(", ")}${share}${changeClause(top)}${leftOut}`;
  // The line keeps its place in every zoom, so that the boxes do not move under the pointer.
  lossesText.textContent = describeLosses(top) || (lostFrames.length > 0 ? "\u00a0" : "");
  updateChanges(top);
}
