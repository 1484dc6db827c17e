// The mouse, touch and the keyboard. This file comes last, and starts the page.

/** In pixels: a pointer that moves less than this while it is down has clicked, and not dragged. */
const LEAST_DRAG = 4;
/** In pixels: turning the wheel this far zooms by a factor of two. */
const WHEEL_PER_DOUBLING = 200;
/** In pixels, for a browser that counts the wheel's turn in lines. */
const WHEEL_LINE = 30;

/** Where each pointer that is down on a plot was last seen. Two of them pinch. @type {Map<number, number>} */
const pointerXs = new Map();
let hasDragged = false;

/** The time under a point of the window. @param {number} clientX */
const timeUnder = (clientX) => timeAt(clientX - byId("axis").getBoundingClientRect().left);

/** @param {Resource} resource @param {MouseEvent} event */
function explainUnderPointer(resource, event) {
  const target = targetAt(resource, event);
  if (target) explain(target, event.clientX);
  else hideExplanation();
}

/** @param {Resource} resource @param {PointerEvent} event @param {number} lastX */
function dragOrPinch(resource, event, lastX) {
  if (!hasDragged && Math.abs(event.clientX - lastX) < LEAST_DRAG) return;
  hasDragged = true;
  rowOf(resource).plot.classList.add("dragged");
  setCurrentResource(resource);
  const otherX = [...pointerXs].find(([id]) => id !== event.pointerId)?.[1];
  if (otherX === undefined) pan(lastX - event.clientX);
  else
    zoom(
      Math.max(LEAST_DRAG, Math.abs(event.clientX - otherX)) / Math.max(LEAST_DRAG, Math.abs(lastX - otherX)),
      timeUnder(otherX),
    );
  pointerXs.set(event.pointerId, event.clientX);
}

/**
 * The plain wheel is left to scroll the page. A pinch on a touchpad arrives as Ctrl and the wheel.
 * @param {Resource} resource @param {WheelEvent} event
 */
function turnWheel(resource, event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
  const zooms = event.ctrlKey || event.metaKey;
  if (!zooms && !event.shiftKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
  event.preventDefault();
  setCurrentResource(resource);
  if (zooms) zoom(2 ** ((-event.deltaY * unit) / WHEEL_PER_DOUBLING), timeUnder(event.clientX));
  else pan((event.deltaX || event.deltaY) * unit);
}

/** @param {Resource} resource */
function listenToRow(resource) {
  const { name, plot } = rowOf(resource);
  // The browser counts a row behind the toolbar as visible, so it would not scroll to it.
  name.addEventListener("focus", () => name.matches(":focus-visible") && scrollToRow(resource));
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    hasDragged = false;
    pointerXs.set(event.pointerId, event.clientX);
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => {
    const lastX = pointerXs.get(event.pointerId);
    hoveredX = event.clientX;
    if (lastX === undefined) explainUnderPointer(resource, event);
    else dragOrPinch(resource, event, lastX);
  });
  plot.addEventListener("lostpointercapture", (event) => {
    pointerXs.delete(event.pointerId);
    plot.classList.remove("dragged");
  });
  plot.addEventListener("pointerleave", () => {
    hoveredX = undefined;
    hideExplanation();
  });
  plot.addEventListener("click", (event) => {
    if (hasDragged) return;
    setCurrentResource(resource);
    chosenTime = timeUnder(event.clientX);
    recordInUrl("replace");
    explainUnderPointer(resource, event);
  });
  plot.addEventListener("dblclick", (event) => {
    const span = targetAt(resource, event)?.spans.at(0);
    if (span) zoomToSpan(resource, span);
  });
  plot.addEventListener("wheel", (event) => turnWheel(resource, event), { passive: false });
}

/** @param {number} factor */
const zoomByKey = (factor) => zoom(factor, hoveredX === undefined ? timeOfInterest() : timeUnder(hoveredX));

/** @type {Record<string, () => void>} */
const KEY_ACTIONS = {
  "+": () => zoomByKey(2),
  "=": () => zoomByKey(2),
  "-": () => zoomByKey(0.5),
  0: startOver,
  Escape: hideExplanation,
  ArrowLeft: () => pan(-view.width / 5),
  ArrowRight: () => pan(view.width / 5),
  "/": () => searchField.focus(),
  d: () => stepToDeadlock(1),
  D: () => stepToDeadlock(-1),
  r: () => stepToRefusal(1),
  R: () => stepToRefusal(-1),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  if (event.target === searchField) {
    if (event.key !== "Escape") return;
    searchField.value = "";
    search();
    page.focus();
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && Object.hasOwn(KEY_ACTIONS, event.key)) {
    event.preventDefault();
    KEY_ACTIONS[event.key]();
  }
}

/** Paper does not scroll, so while the picture is printed it has all rows, and is scaled to the paper's width. */
function listenToPrinting() {
  addEventListener("beforeprint", () => {
    draw(true);
    setAttributes(picture, { height: undefined, viewBox: `0 0 ${page.clientWidth} ${page.scrollHeight}` });
    picture.style.height = `${(100 * page.scrollHeight) / page.clientWidth}vw`;
  });
  addEventListener("afterprint", () => {
    setAttributes(picture, { height: "100%", viewBox: undefined });
    picture.style.height = "";
  });
}

replaceStillPicture();
resources.forEach(listenToRow);
listenToPrinting();
byId("help").addEventListener("toggle", drawSoon);
searchField.addEventListener("input", search);
addEventListener("keydown", pressKey);
page.addEventListener("scroll", () => {
  // A step scrolls and then explains, but this event comes later still, and must not hide that tooltip.
  if (page.scrollTop !== explainedAtScroll) hideExplanation();
  drawSoon();
});
// Browsers ignore changes of the URL that come too fast, so a scroll is recorded once it ends, where they tell.
page.addEventListener("onscrollend" in window ? "scrollend" : "scroll", () => recordInUrl("replace"));
tooltipBox.addEventListener("click", hideExplanation);
new ResizeObserver(drawSoon).observe(page);
followUrlState(showUrlState);
// The keys that scroll act on the element with the focus.
page.focus();
