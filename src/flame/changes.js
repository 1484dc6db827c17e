// The largest gains and losses within the zoom of a differential graph. changes.rs decides what may be listed.

/** Each list keeps this many lines in every zoom, so that the boxes do not move under the pointer. */
const CHANGES_LISTED = 5;

const changeLists = [
  { sign: "+", heading: "Largest gains", list: htmlElement("ol", { id: "gains" }) },
  { sign: "-", heading: "Largest losses", list: htmlElement("ol", { id: "drops" }) },
];

const changesPanel = htmlElement(
  "details",
  { id: "changes", hidden: !settings.isDifferential },
  htmlElement("summary", {}, "What changed most"),
  htmlElement(
    "div",
    {},
    ...changeLists.map(({ heading, list }) => htmlElement("section", {}, htmlElement("h2", {}, heading), list)),
  ),
);

const listableFrames = allFrames
  .filter(({ listedFrom }) => listedFrom !== undefined)
  .sort((one, other) => Number(changeOf(other).amount - changeOf(one).amount));

/** A line that zooms to its frame, or to the nearest one that is left. @param {Frame} frame @param {Frame} top */
function changeLine(frame, top) {
  const path = pathOf(frame, top);
  const button = htmlElement(
    "button",
    { title: path },
    htmlElement("b", {}, briefChange(frame)),
    htmlElement("span", { class: "path" }, htmlElement("bdi", { dir: "ltr" }, path)),
    htmlElement("span", {}, `was ${briefAmount(frame.oldCount)}`),
  );
  button.addEventListener("click", () => zoomTo(nearestWithBox(frame)));
  return htmlElement("li", {}, button);
}

/** @param {Frame} top */
function updateChanges(top) {
  const inZoom = listableFrames.filter(
    (frame) => frame !== top && isWithin(frame, top) && Number(frame.listedFrom) <= top.depth,
  );
  for (const { sign, list } of changeLists) {
    const largest = inZoom.filter((frame) => changeOf(frame).sign === sign).slice(0, CHANGES_LISTED);
    list.replaceChildren(...largest.map((frame) => changeLine(frame, top)));
    list.style.setProperty("--lines", String(Math.min(CHANGES_LISTED, listableFrames.length)));
  }
}
