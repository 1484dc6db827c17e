// Zooming, searching and stepping from wait to wait. The URL records the times in view, the current row and
// the search, as in "#from=150.4&to=150.9&row=busy&search=bu".

/** The resource that was last clicked or zoomed in. A link scrolls to it. @type {Resource | undefined} */
let currentResource;
/** The wait that the last step went to. The next step goes on from it. @type {Wait | undefined} */
let steppedTo;

/** @param {"push" | "replace"} step */
function recordInUrl(step) {
  const isZoomed = view.length < timeline.length;
  const [from, to] = isZoomed ? [secondsText(view.start), secondsText(view.start + view.length)] : [];
  writeUrlState({ from, to, row: currentResource?.key, search: searchField.value.trim() }, step);
  byId("notice").textContent = "";
}

/** @param {Resource | undefined} resource */
function setCurrentResource(resource) {
  if (currentResource) rowOf(currentResource).element.classList.remove("current");
  if (resource) rowOf(resource).element.classList.add("current");
  currentResource = resource;
}

/** Scrolls a row to just under the toolbar, unless it is in full view already. @param {Resource} resource */
function scrollToRow(resource) {
  const { top, bottom } = rowOf(resource).element.getBoundingClientRect();
  const toolbar = byId("toolbar").getBoundingClientRect();
  if (top < toolbar.bottom || bottom > page.clientHeight) page.scrollTop += top - toolbar.height;
}

/** @param {number} start @param {number} length @param {"push" | "replace"} step */
function moveView(start, length, step) {
  setView(start, length);
  steppedTo = undefined;
  hideExplanation();
  showMatches();
  recordInUrl(step);
  drawSoon();
}

/** Zooms so that `fixedTime` stays where it is. @param {number} factor */
function zoom(factor, fixedTime = view.start + view.length / 2) {
  const length = allowedLength(view.length / factor);
  // The first zoom is a step of its own, so that Back returns to the whole trace and does not leave the page.
  const step = view.length === timeline.length ? "push" : "replace";
  moveView(fixedTime - ((fixedTime - view.start) / view.length) * length, length, step);
}

/** @param {number} pixels */
const pan = (pixels) => moveView(timeAt(pixels), view.length, "replace");

function resetView() {
  setCurrentResource(undefined);
  moveView(0, timeline.length, "push");
}

/** Makes a span fill the middle two thirds of the plot. @param {Resource} resource @param {Span} span */
function zoomToSpan(resource, span) {
  setCurrentResource(resource);
  moveView(span.start - lengthOf(span) / 4, lengthOf(span) * 1.5, "push");
}

/**
 * Goes to the wait that follows the last one visited, and explains it.
 * @param {ReturnType<typeof waitsFor>} waits @param {string} noun
 */
function stepThrough(waits, noun) {
  if (waits.length === 0) return;
  const index = (waits.findIndex(({ wait }) => wait === steppedTo) + 1) % waits.length;
  const { resource, lane, wait } = waits[index];
  if (rowOf(resource).element.hidden) searchField.value = "";
  zoomToSpan(resource, wait);
  steppedTo = wait;
  byId("status").textContent = `${noun} ${withCommas(index + 1)} of ${withCommas(waits.length)}`;
  scrollToRow(resource);
  draw();
  explain({ resource, lane, spans: [wait] }, rowOf(resource).plot.getBoundingClientRect().left + visibleX(wait.start));
}

const nextDeadlock = () => stepThrough(deadlocks, "Deadlock");

/** @param {Resource} resource */
function nextLongestWait(resource) {
  const waits = waitsFor(resource).sort((a, b) => lengthOf(b.wait) - lengthOf(a.wait));
  if (waits.length === 0) byId("status").textContent = "The trace has no request for this resource.";
  stepThrough(waits, "Longest wait");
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

function search() {
  hideExplanation();
  showMatches();
  recordInUrl("replace");
  drawSoon();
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
  steppedTo = undefined;
  hideExplanation();
  showMatches();
  byId("notice").textContent = notices.join(" ");
  if (currentResource && !rowOf(currentResource).element.hidden) scrollToRow(currentResource);
  draw();
}
