// Zooming, and the URL that records it: `#zoom=/;gpfs/;proj/&search=tmp`. The URL names the zoom by its stack,
// so that a link still works on the graph of a later scan. In a flame chart, where a stack can occur many
// times, `nth` says which of them is meant.

/**
 * The frames that have this stack, or else those that have the longest start of it.
 * @param {string[]} stack
 */
function framesAt(stack) {
  let found = [root];
  for (const name of stack) {
    const next = found.flatMap((frame) => frame.children.filter((child) => child.name === name));
    if (next.length === 0) break;
    found = next;
  }
  return found;
}

function redraw() {
  updateHeader(view.zoomed);
  updateMatched();
  drawPlot();
  hideDetails();
}

/** @param {"push" | "replace"} step */
function recordInUrl(step) {
  const stack = stackOf(view.zoomed);
  const nth = framesAt(stack).indexOf(view.zoomed);
  const zoom = stack.map((name) => name.replaceAll(";", "\\x3b")).join(";");
  writeUrlState({ zoom, nth: nth || undefined, search: searchField.value }, step);
}

/** Gives a frame the full width, as a step that Back undoes. @param {Frame} frame */
function zoomTo(frame) {
  const step = frame === view.zoomed ? "replace" : "push";
  view.zoomed = frame;
  search.tour = undefined;
  noticeText.textContent = "";
  redraw();
  const top = topInView(frame);
  if (top < 0 || top + rowHeight > scroller.clientHeight) scrollToZoomed();
  recordInUrl(step);
}

/** The stack that a link names. A link that was typed may give a plain path instead. @param {string} zoom */
function stackInLink(zoom) {
  // A link may hold raw what names show as \xhh, and \x20 where they show a space.
  const asHex = (/** @type {string} */ raw) => encodeURIComponent(raw).toLowerCase().replaceAll("%", "\\x");
  const escaped = zoom.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, asHex).replaceAll("\\x20", " ");
  const namesIn = (/** @type {string} */ text, /** @type {RegExp} */ separator) =>
    text.split(separator).map((name) => name.replaceAll("\\x3b", ";"));
  const stack = namesIn(escaped, /;/);
  if (!escaped.startsWith("/") || framesAt(stack)[0] !== root) return stack;
  const names = namesIn(escaped, /(?<=\/)/);
  return framesAt(names)[0].depth === names.length ? names : namesIn(escaped.replace(/\/?$/, "/"), /(?<=\/)/);
}

/**
 * Says why a link's frame is not the one on show, or gives "" if it is.
 * @param {string[]} stack What the link names.
 * @param {Frame} found The frame with the longest start of that stack.
 * @param {Frame} shown
 */
function explainMissing(stack, found, shown) {
  if (shown.depth === stack.length) return "";
  let reason = "is not in this graph";
  if (found.depth === stack.length) reason = `is gone; it had ${amountWithUnit(found.oldCount)}`;
  else if (found.leftOut > 0n || settings.wasPruned) reason = "is not in this graph, or is too small to show";
  return `${joinedStack(stack)} ${reason}. This is ${shown === root ? "the whole graph" : pathOf(shown)} instead.`;
}

/** @param {URLSearchParams} state */
function showUrlState(state) {
  const zoom = state.get("zoom");
  const stack = zoom ? stackInLink(zoom) : [];
  const candidates = framesAt(stack);
  const found = candidates[Number(state.get("nth"))] ?? candidates[0];
  view.zoomed = nearestWithBox(found);
  noticeText.textContent = explainMissing(stack, found, view.zoomed);
  searchField.value = state.get("search") ?? "";
  search.tour = undefined;
  startSearch();
  redraw();
  scrollToZoomed();
}
