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
  ...settings.transfers.map(([id, line]) => htmlElement("p", { id }, line)),
);

/** @typedef {Counts & {frame: Frame, isOwn: boolean, from: number, until: number}} Change `from` and `until` are zooms. */

/** A frame's whole change and its own, as far as any zoom lists them. @param {Frame} frame @returns {Change[]} */
function listableChangesOf(frame) {
  const { count, oldCount, listedFrom, listedUntil, ownFrom } = frame;
  const whole = { frame, count, oldCount, isOwn: false, from: listedFrom, until: listedUntil };
  const changes = listedFrom < listedUntil ? [whole] : [];
  if (ownFrom < 0) return changes;
  const own = { ...whole, isOwn: true, from: ownFrom, until: frame.depth + 1 };
  for (const child of frame.children) {
    own.count -= child.count;
    own.oldCount -= child.oldCount;
  }
  return [...changes, own];
}

const listableChanges = allFrames
  .flatMap(listableChangesOf)
  .sort((one, other) => Number(changeOf(other).amount - changeOf(one).amount));

/** A line that zooms to its frame, or to the nearest one that is left. @param {Change} change @param {Frame} top */
function changeLine(change, top) {
  const { frame, isOwn } = change;
  const part = isDirectory(frame.name) ? " (own files, or pruned)" : " (own)";
  const path = (frame === top ? frame.name : pathOf(frame, top)) + (isOwn ? part : "");
  const line = button(
    { title: path },
    () => zoomTo(nearestWithBox(frame)),
    htmlElement("b", {}, briefChange(change)),
    htmlElement("span", { class: "path" }, htmlElement("bdi", { dir: "ltr" }, path)),
    htmlElement("span", {}, `was ${briefAmount(change.oldCount)}`),
  );
  return htmlElement("li", {}, line);
}

/** @param {Frame} top */
function updateChanges(top) {
  const inZoom = listableChanges.filter(
    ({ frame, from, until }) => isWithin(frame, top) && from <= top.depth && top.depth < until,
  );
  for (const { sign, list } of changeLists) {
    const largest = inZoom.filter((change) => changeOf(change).sign === sign).slice(0, CHANGES_LISTED);
    list.replaceChildren(...largest.map((change) => changeLine(change, top)));
    list.style.setProperty("--lines", String(Math.min(CHANGES_LISTED, listableChanges.length)));
  }
}
