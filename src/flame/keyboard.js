// The keyboard: a selected box that the arrow keys move, and the keys for zoom and search.

/** In pixels. Left and Right pass over narrower boxes, of which a row can have thousands. */
const LEAST_STOP_WIDTH = 2;

/** The frame that the keyboard is on. It counts only while it is drawn. @type {Frame | undefined} */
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

/** The next frame in the same row. @param {Frame} frame @param {"left" | "right"} side */
function neighbourOf(frame, side) {
  const row = view.rows[frame.depth];
  const at = row.findIndex((box) => box.frame === frame);
  const onward = side === "right" ? row.slice(at + 1) : row.slice(0, at).reverse();
  return (onward.find(({ width }) => width >= LEAST_STOP_WIDTH) ?? onward[0])?.frame;
}

/** @param {Frame} frame */
function widestChildOf(frame) {
  const children = (view.rows[frame.depth + 1] ?? []).filter((box) => box.frame.parent === frame);
  return children.sort((one, other) => other.width - one.width)[0]?.frame;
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
 * @type {Record<string, (frame: Frame) => void>}
 */
const GRAPH_KEYS = {
  ArrowLeft: (frame) => select(neighbourOf(frame, "left") ?? frame),
  ArrowRight: (frame) => select(neighbourOf(frame, "right") ?? frame),
  ArrowUp: (frame) => select((settings.isInverted ? frame.parent : widestChildOf(frame)) ?? frame),
  ArrowDown: (frame) => select((settings.isInverted ? widestChildOf(frame) : frame.parent) ?? frame),
  Enter: zoomAndSelect,
  Backspace: () => zoomAndSelect(view.zoomed.parent ?? root),
  Escape: () => {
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
  const pressesButton = event.key === "Enter" && event.target instanceof HTMLButtonElement;
  if (pressesButton || !Object.hasOwn(GRAPH_KEYS, event.key)) return;
  event.preventDefault();
  // With the focus left on a button, the next Enter would press that and not zoom.
  scroller.focus();
  GRAPH_KEYS[event.key](selected && boxOf(selected) ? selected : view.zoomed);
}
