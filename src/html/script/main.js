// Replaces the plain lists that Rust wrote with the interactive page, and draws it anew for each view.

const searchBox = makeSearchBox();
/** The directory that was drawn last. @type {TreeNode | undefined} */
let drawnDirectory;

function buildPage() {
  /** @param {string} id @param {(Node | string)[]} children */
  const part = (id, ...children) => htmlElement("div", { id }, ...children);
  const graph = part("graph");
  setAttributes(graph, { role: "group", "aria-label": "The tree. Arrow keys move, Enter opens, Backspace goes up." });
  const searchStatus = htmlElement("span", { id: "search-status", role: "status" });
  byId("main").replaceChildren(
    htmlElement("div", { id: "bar", class: "keep-clear" }, part("place"), part("filters")),
    part(
      "explorer",
      part("warnings"),
      part("toolbar", part("choosers"), part("finder", searchStatus, searchBox)),
      part("legend"),
      graph,
      part("caption"),
    ),
    part("lists", part("places"), part("facets")),
    htmlElement("div", { id: "announcer", role: "status" }),
  );
}

/** The width of the graph, and the height at which it fills the window. */
function graphPlace() {
  const { width, top } = byId("graph").getBoundingClientRect();
  return { width, room: innerHeight - (top + scrollY) - ROOM_BELOW_GRAPH };
}

/** Drawing replaces the focused element, so the keyboard is led to its successor. @param {() => void} draw */
function keepingFocus(draw) {
  const focused = document.activeElement;
  const oldTop = focused?.closest("#lists") && focused.getBoundingClientRect().top;
  draw();
  if (!(focused instanceof HTMLElement) || focused.isConnected) return;
  const same = document.querySelector(`[data-focus="${focused.dataset.focus}"]:not(:disabled)`);
  const successor = same ?? boxes[0]?.element ?? document.querySelector("#breadcrumb [aria-current]");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  // What is above a list may have changed its height, and a row must not move away from under the pointer.
  if (same && oldTop) scrollBy(0, same.getBoundingClientRect().top - oldTop);
  hideTooltip();
}

function render() {
  if (drawnDirectory !== view.directory) extraRows.clear();
  drawnDirectory = view.directory;
  hideTooltip();
  updateTotals();
  chooseColours();
  const [matches, values] = [findMatches(), findValues()];
  if (searchBox.value !== view.search) searchBox.value = view.search;
  byId("search-status").textContent = view.search.trim() && searchSummary(matches, values);
  keepingFocus(() => {
    renderTotals();
    renderBreadcrumb();
    renderFilters();
    renderChoosers();
    renderWarnings();
    showEndOfPath();
    renderGraph(graphPlace());
    byId("places").replaceChildren(
      view.search.trim() && searchCard(matches, values),
      // What could be freed is what most readers come for.
      report.coldRefusal ? "" : coldCard(),
      contentsCard(),
      ...changeCards(),
      report.coldRefusal && report.facets.length > 0 ? coldCard() : "",
      report.namesFiles ? largestFilesCard() : "",
    );
    byId("facets").replaceChildren(...facetCards());
  });
}

/** @param {KeyboardEvent} event */
function onPageKey(event) {
  if (event.key === "Escape") {
    hideTooltip();
    if (view.search) go({ search: "" });
  } else if (event.key === "/" && event.target !== searchBox && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    searchBox.focus();
  }
}

/** What was shown at the first click of a double click. */
let viewAtFirstClick = view;

/** Once a click has opened a directory, something else is under the pointer. @param {MouseEvent} event */
function ignoreSecondClick(event) {
  if (event.detail <= 1) viewAtFirstClick = view;
  const hasMoved =
    view.directory !== viewAtFirstClick.directory || String(view.ranks) !== String(viewAtFirstClick.ranks);
  if (hasMoved && !(event.target instanceof Element && event.target.matches(".up-button"))) event.stopPropagation();
}

buildPage();
addEventListener("click", ignoreSecondClick, { capture: true });
listenToGraph();
addEventListener("keydown", onPageKey);
followUrlState((state) => {
  view = viewFromUrl(state);
  leaveFilteredOutline();
  render();
});
// The page cannot measure the paper. At the smaller letters of print, a sheet holds about this many pixels.
addEventListener("beforeprint", () => renderGraph({ width: 900, room: 420 }));
addEventListener("afterprint", () => renderGraph(graphPlace()));
// A phone changes the window's height as it scrolls, and the graph must not jump then.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth) keepingFocus(() => renderGraph(graphPlace()));
  drawnWidth = innerWidth;
});
