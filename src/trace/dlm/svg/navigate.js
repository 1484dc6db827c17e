// Zooming and searching. The URL records the times in view, the current row, how far the page is scrolled, and
// the search, as in "#from=150.4&to=150.9&row=busy&top=idle&offset=-12&search=bu".

/** The first row in view, and its distance in pixels from where the toolbar ends once that is at the top.
 * @typedef {{resource: Resource | undefined, offset: number}} ScrollPlace */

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

/** @param {Resource} resource */
const isShown = (resource) => !rowOf(resource).element.hidden;

/** @param {Resource} resource */
const offsetOf = (resource) => rowOf(resource).element.getBoundingClientRect().top - byId("toolbar").offsetHeight;

/** @returns {ScrollPlace} */
function scrollPlace() {
  const resource = resources.find(isRowInView);
  return { resource, offset: resource ? Math.round(offsetOf(resource)) : 0 };
}

/** @param {"push" | "replace"} step */
function recordInUrl(step) {
  const isZoomed = view.length < timeline.length;
  const [from, to] = isZoomed ? [secondsText(view.start), secondsText(view.start + view.length)] : [];
  // A link brings its row into view, in a smaller window too. So it names none that has been scrolled away.
  const row = currentResource && isRowInView(currentResource) ? currentResource.key : undefined;
  const { resource, offset } = page.scrollTop > 0 ? scrollPlace() : {};
  writeUrlState({ from, to, row, top: resource?.key, offset, search: searchField.value.trim() }, step);
}

/** @param {Resource | undefined} resource */
function setCurrentResource(resource) {
  if (currentResource) rowOf(currentResource).element.classList.remove("current");
  if (resource) rowOf(resource).element.classList.add("current");
  currentResource = resource;
}

/** It does nothing if the search hides that row. @param {ScrollPlace} place */
function scrollToPlace({ resource, offset }) {
  if (resource && isShown(resource)) page.scrollTop += offsetOf(resource) - offset;
}

/** Scrolls to a row, unless it is in full view already or hidden by the search. @param {Resource} resource */
function scrollToRow(resource) {
  const { top, bottom } = rowOf(resource).element.getBoundingClientRect();
  const isCovered = top < byId("toolbar").getBoundingClientRect().bottom || bottom > page.clientHeight;
  if (isCovered) scrollToPlace({ resource, offset: 0 });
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

/** Where the reader was when a search began to hide rows. @type {ScrollPlace} */
let placeBeforeSearch = { resource: undefined, offset: 0 };

/**
 * The next match becomes the current row, and stays in view when the search is cleared. After a search without
 * a match, the reader is back where it began.
 */
function search() {
  if (resources.every(isShown)) {
    placeBeforeSearch = scrollPlace();
    if (currentResource && !isRowInView(currentResource)) setCurrentResource(undefined);
  }
  const hadMatch = resources.some(isShown);
  refresh();
  scrollToPlace(placeBeforeSearch);
  if (searchField.value.trim() && !(currentResource && isShown(currentResource))) {
    setCurrentResource(resources.find(isRowInView) ?? currentResource);
  }
  if (currentResource && hadMatch && !isRowInView(currentResource)) scrollToRow(currentResource);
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
  page.scrollTop = 0;
  const top = resources.find((resource) => resource.key === state.get("top"));
  scrollToPlace({ resource: top, offset: Number(state.get("offset")) || 0 });
  if (currentResource && !isRowInView(currentResource)) scrollToRow(currentResource);
  draw();
}
