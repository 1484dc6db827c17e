// Zooming and searching. The URL records the times in view, the current row and the search, as in
// "#from=150.4&to=150.9&row=busy&search=bu". Where the current row is out of view, `top` names the first in view.

/** The resource that was last clicked, zoomed in or found. A link scrolls to it. @type {Resource | undefined} */
let currentResource;
/** The time that was last clicked or stepped to. The keys and buttons zoom on it. @type {number | undefined} */
let chosenTime;
/** Where the mouse is, while it is over a plot. The keys zoom there instead. @type {number | undefined} */
let hoveredX;

/** Whether any of a row shows below the toolbar. @param {Resource} resource */
function isRowInView(resource) {
  const { top, bottom } = rowOf(resource).element.getBoundingClientRect();
  return bottom > byId("toolbar").getBoundingClientRect().bottom + 1 && top < page.clientHeight;
}

/** The first row in view, unless a link would bring the reader there without it. */
function topRowToRecord() {
  if (currentResource ? isRowInView(currentResource) : page.scrollTop === 0) return undefined;
  return resources.find(isRowInView);
}

/** @param {"push" | "replace"} step */
function recordInUrl(step) {
  const isZoomed = view.length < timeline.length;
  const [from, to] = isZoomed ? [secondsText(view.start), secondsText(view.start + view.length)] : [];
  const [row, text] = [currentResource?.key, searchField.value.trim()];
  // Scrolling alone leaves the plain address as it is.
  const top = isZoomed || row || text ? topRowToRecord()?.key : undefined;
  writeUrlState({ from, to, row, top, search: text }, step);
}

/** @param {Resource | undefined} resource */
function setCurrentResource(resource) {
  if (currentResource) rowOf(currentResource).element.classList.remove("current");
  if (resource) rowOf(resource).element.classList.add("current");
  currentResource = resource;
}

/** Scrolls a row to just under the toolbar. @param {Resource} resource */
function scrollRowToTop(resource) {
  page.scrollTop += rowOf(resource).element.getBoundingClientRect().top - byId("toolbar").offsetHeight;
}

/** Scrolls to a row, unless it is in full view already or hidden by the search. @param {Resource} resource */
function scrollToRow(resource) {
  const { element } = rowOf(resource);
  const { top, bottom } = element.getBoundingClientRect();
  const isCovered = top < byId("toolbar").getBoundingClientRect().bottom || bottom > page.clientHeight;
  if (isCovered && !element.hidden) scrollRowToTop(resource);
}

/** Drops what was said about the view before this one, and draws anew. */
function refresh() {
  byId("notice").textContent = "";
  hideExplanation();
  showMatches();
  drawSoon();
}

/** @param {number} start @param {number} length @param {"push" | "replace"} step */
function moveView(start, length, step) {
  setView(start, length);
  refresh();
  recordInUrl(step);
}

/** The time that the reader chose, if it is still in view, and else the middle. */
const timeOfInterest = () =>
  chosenTime !== undefined && isInView(chosenTime) ? chosenTime : view.start + view.length / 2;

/** Zooms so that `fixedTime` stays where it is. @param {number} factor */
function zoom(factor, fixedTime = timeOfInterest()) {
  const length = allowedLength(view.length / factor);
  chosenTime = fixedTime;
  // The first zoom is a step of its own, so that Back returns to the whole trace and does not leave the page.
  const step = view.length === timeline.length ? "push" : "replace";
  moveView(fixedTime - ((fixedTime - view.start) / view.length) * length, length, step);
}

/** @param {number} pixels */
const pan = (pixels) => moveView(timeAt(pixels), view.length, "replace");

function resetView() {
  setCurrentResource(undefined);
  chosenTime = undefined;
  moveView(0, timeline.length, "push");
}

/** Makes a span fill the middle two thirds of the plot. @param {Resource} resource @param {Span} span */
function zoomToSpan(resource, span) {
  setCurrentResource(resource);
  moveView(span.start - lengthOf(span) / 4, lengthOf(span) * 1.5, "push");
}

/** Hides the rows whose names do not hold the search text, and says how many are left. */
function showMatches() {
  const text = searchField.value.trim().toLowerCase();
  let count = 0;
  for (const [resource, { element }] of rows) {
    const isMatch = resource.title.toLowerCase().includes(text);
    if (element.hidden === isMatch) element.hidden = !isMatch;
    count += Number(isMatch);
  }
  const unsearched = timeline.leftOut ? " Those that are not drawn were not searched." : "";
  byId("status").textContent = text && `Found ${withCommas(count)} of ${counted(rows.size, "resource")}.${unsearched}`;
}

/** The first match becomes the current row, so that it stays in view when the search is cleared. */
function search() {
  refresh();
  const isShown = (/** @type {Resource} */ resource) => !rowOf(resource).element.hidden;
  if (searchField.value.trim() && !(currentResource && isShown(currentResource))) {
    setCurrentResource(resources.find(isShown) ?? currentResource);
  }
  if (currentResource) scrollToRow(currentResource);
  recordInUrl("replace");
}

/** Shows what a link asks for, and says so if the picture does not have it. @param {URLSearchParams} state */
function showUrlState(state) {
  const notices = [];
  const [from, to] = [state.get("from"), state.get("to")];
  const [start, end] = [from ? parseSeconds(from) : 0, to ? parseSeconds(to) : timeline.length];
  const hasTimes = start <= end && start <= timeline.length && end >= 0 && Number.isFinite(end - start);
  if (hasTimes) setView(start, end - start);
  else setView(0, timeline.length);
  if (!hasTimes) notices.push("The link's times are not in this picture.");

  const key = state.get("row");
  setCurrentResource(resources.find((resource) => resource.key === key));
  if (key && !currentResource) notices.push(`The link's resource, ${key}, is not in this picture.`);

  searchField.value = state.get("search") ?? "";
  chosenTime = undefined;
  refresh();
  byId("notice").textContent = notices.join(" ");
  const top = resources.find((resource) => resource.key === state.get("top") && !rowOf(resource).element.hidden);
  if (top) scrollRowToTop(top);
  else if (currentResource) scrollToRow(currentResource);
  draw();
}
