// The keyboard: a selected box that the arrow keys move, and the keys for zoom and search.

/** In pixels. With Shift, Left and Right pass over narrower boxes, of which a row can have thousands. */
const LEAST_WIDE_BOX = 8;

/** The frame that the keyboard is on. It counts only while it has a box. @type {Frame | undefined} */
let selected;

/** @param {Frame} frame */
function select(frame) {
  const box = boxOf(frame);
  if (!box) return;
  selected = box.frame;
  scrollToBox(box);
  showDetails(box);
  announcement.textContent = `${headingOf(selected)}, ${amountWithUnit(selected.count)}`;
}

/**
 * The next frame in the same row of the zoom, or the frame itself at the row's end.
 * @param {Frame} frame
 * @param {"left" | "right"} side
 * @param {boolean} skipsNarrow
 */
function neighbourOf(frame, side, skipsNarrow) {
  const { index, subtreeEnd, size } = view.zoomed;
  const row = allFrames.slice(index, subtreeEnd).filter((other) => other.depth === frame.depth && other.size > 0);
  const at = row.indexOf(frame);
  const onward = side === "right" ? row.slice(at + 1) : row.slice(0, at).reverse();
  const leastSize = skipsNarrow ? (size * LEAST_WIDE_BOX) / view.width : 0;
  return onward.find((other) => other.size >= leastSize) ?? onward.at(-1) ?? frame;
}

/** The widest child that has a box, or else the frame itself. @param {Frame} frame */
function widestChildOf(frame) {
  return [...frame.children].sort((one, other) => other.size - one.size).find(boxOf) ?? frame;
}

/** @param {Frame} frame */
function zoomAndSelect(frame) {
  zoomTo(frame);
  select(frame);
}

function clearSearch() {
  searchField.value = "";
  startSearch();
}

function focusSearch() {
  searchField.focus();
  searchField.select();
}

/**
 * What each key does outside the search field, given the selected frame.
 * @type {Record<string, (frame: Frame, event: KeyboardEvent) => void>}
 */
const GRAPH_KEYS = {
  ArrowLeft: (frame, { shiftKey }) => select(neighbourOf(frame, "left", shiftKey)),
  ArrowRight: (frame, { shiftKey }) => select(neighbourOf(frame, "right", shiftKey)),
  ArrowUp: (frame) => select(settings.isInverted ? (frame.parent ?? frame) : widestChildOf(frame)),
  ArrowDown: (frame) => select(settings.isInverted ? widestChildOf(frame) : (frame.parent ?? frame)),
  Enter: zoomAndSelect,
  Backspace: () => zoomAndSelect(view.zoomed.parent ?? root),
  Escape: () => {
    if (!tooltipBox.hidden) return hideDetails();
    selected = undefined;
    clearSearch();
    zoomTo(root);
  },
  "/": focusSearch,
  n: () => stepThroughMatches(1),
  N: () => stepThroughMatches(-1),
};

/** @param {KeyboardEvent} event */
function onSearchKey(event) {
  if (event.key === "Enter") {
    stepThroughMatches(event.shiftKey ? -1 : 1);
  } else if (event.key === "Escape") {
    clearSearch();
    recordInUrl("replace");
    scroller.focus();
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "f") return;
    event.preventDefault();
    return focusSearch();
  }
  if (event.target === searchField) return onSearchKey(event);
  const pressesButton =
    event.key === "Enter" && event.target instanceof Element && event.target.matches("button, summary");
  if (pressesButton || !Object.hasOwn(GRAPH_KEYS, event.key)) return;
  event.preventDefault();
  // With the focus left on a button, the next Enter would press that and not zoom.
  scroller.focus();
  GRAPH_KEYS[event.key](selected && boxOf(selected) ? selected : view.zoomed, event);
}
