// Stepping from wait to wait: through the deadlocks, the refusals, or one resource's waits by their length.

/** @typedef {ReturnType<typeof waitsFor>} PlacedWaits */

/**
 * For each series, the index of the wait that was visited last. It outlasts zooming and panning, so that the
 * reader can look around one deadlock and then go on to the next.
 * @type {Map<PlacedWaits | Resource, number>}
 */
const lastVisited = new Map();

/** Zooms to a wait, and explains it. @param {PlacedWaits} waits @param {number} index @param {string} noun */
function visit(waits, index, noun) {
  const { resource, lane, wait } = waits[index];
  if (!isShown(resource)) searchField.value = "";
  zoomToSpan(resource, wait);
  // The mouse may rest on any plot, but the reader now looks at this wait.
  [chosenTime, hoveredX] = [wait.end, undefined];
  byId("status").textContent = `${noun} ${withCommas(index + 1)} of ${withCommas(waits.length)}`;
  const lanesArea = () => rowOf(resource).plot.getBoundingClientRect();
  const explainWait = () => explain({ resource, lane, spans: [wait] }, lanesArea().left + visibleX(wait.start));
  scrollToRow(resource);
  draw();
  explainWait();
  // In a small window, the tooltip has room beside the lanes only if they are at the top.
  const { top, bottom } = tooltipBox.getBoundingClientRect();
  if (top < lanesArea().bottom && bottom > lanesArea().top) {
    scrollToPlace({ resource, offset: 0 });
    explainWait();
  }
  recordInUrl("replace");
}

/**
 * Goes to the next or the previous of some waits that are in the order of time. The first step starts from the
 * times in view, which a link may have chosen.
 * @param {PlacedWaits} waits @param {string} noun @param {1 | -1} step
 */
function stepInTime(waits, noun, step) {
  if (waits.length === 0) return;
  const earlierCount = waits.filter(({ wait }) => wait.end < view.start).length;
  const last = lastVisited.get(waits) ?? (step > 0 ? earlierCount - 1 : earlierCount);
  const index = (last + step + waits.length) % waits.length;
  lastVisited.set(waits, index);
  visit(waits, index, noun);
}

/** @param {1 | -1} step */
const stepToDeadlock = (step) => stepInTime(deadlocks, "Deadlock", step);
/** @param {1 | -1} step */
const stepToRefusal = (step) => stepInTime(refusals, "Refusal", step);

/** @param {Resource} resource */
function nextLongestWait(resource) {
  const waits = waitsFor(resource).sort((a, b) => lengthOf(b.wait) - lengthOf(a.wait));
  if (waits.length === 0) {
    byId("status").textContent = "The trace has no request for this resource.";
    return;
  }
  const index = ((lastVisited.get(resource) ?? -1) + 1) % waits.length;
  lastVisited.set(resource, index);
  visit(waits, index, "Longest wait");
}

/** Shows the whole trace, and makes each series of steps begin at its first wait again. */
function startOver() {
  lastVisited.clear();
  setCurrentResource(undefined);
  chosenTime = undefined;
  moveView(0, timeline.length, "push");
}
