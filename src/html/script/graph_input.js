// The graph's answers to the pointer and the keyboard.

/** @param {Event} event */
function boxOf({ target }) {
  const element = target instanceof Element ? target.closest("[data-box]") : null;
  return element ? boxes[Number(element.getAttribute("data-box"))] : undefined;
}

/** @param {TreeNode} node */
function factsOf(node) {
  const rows = sumsOf(node).map((amount, measure) => [MEASURE_NAMES[measure], amountText(amount, measure)]);
  if (node.role === FILE) rows.splice(FILES, 1);
  if (onTapeOf(node) > 0) rows.push(["On tape only", humanSize(onTapeOf(node))]);
  rows.push(["Share of this view", shareText(amountOf(node), amountOf(view.directory))]);
  if (hasFacet("owner"))
    rows.push([node.role === FILE ? "Owner" : "Main owner", valueLabel("owner", mainOwnerOf(node))]);
  if (hasFacet("age")) rows.push([LAST_USE, lastUseText(node)]);
  if (hasFacet("kind") && node.role !== FILE && !isOutline(node))
    rows.push(["Main kind", valueLabel("kind", leaderOf(node, "kind"))]);
  if (showsChange()) rows.push(["Change", `${nodeChangeText(node)} ${fateOf(node)}`.trim()]);
  if (showsChange()) rows.push(["Tape", tapeWords(rowOf(node)).join(", ")]);
  return rows.filter(([, fact]) => fact !== "");
}

/** @param {Box} box @param {TooltipAnchor} anchor */
function describeBox(box, anchor) {
  const { node } = box;
  if (box.group.length === 0) {
    const remark = node.role === DIRECTORY ? alsoHolds(node) : "";
    return showTooltip(anchor, tooltipHeading(fullLabel(node)), tooltipTable(factsOf(node)), remark && `It ${remark}.`);
  }
  const largest = box.group.slice(0, 5).map((member) => [nodeLabel(member), amountWithUnit(drawnAmount(member))]);
  const heading = tooltipHeading(`${groupCount(box)} in ${fullLabel(node)}`);
  showTooltip(anchor, heading, tooltipTable([...largest, ["All of them", groupAmount(box)]]));
}

/** The virtual node above the roots is only worth showing if there are several. */
const hasSeveralRoots = nodes[TOP].children.length > 1 || nodes[TOP].children[0]?.role === MERGED;

function parentDirectory() {
  const parent = view.directory.parent && directoryOf(view.directory.parent);
  return parent && (parent.id !== TOP || hasSeveralRoots) ? parent : undefined;
}

function goUp() {
  const directory = parentDirectory();
  if (directory) go({ directory });
}

/** A box that is no directory opens the one that holds it. The top box leads back up. @param {Box} box */
function openBox(box) {
  const { node, group, firstRank } = box;
  const directory = directoryOf(node, isFiltered());
  if (box.row === 0 && group.length > 0) go({ ranks: [] });
  else if (box.row === 0) goUp();
  else if (group.length > 0 && node === directory) go({ directory, ranks: [firstRank, firstRank + group.length - 1] });
  else if (node.role === MERGED) explainEnd(node);
  else if (directory !== view.directory) go({ directory });
  else if (box.element) describeBox(box, box.element.getBoundingClientRect());
}

/** The box that an arrow key leads to. @param {Box} box @param {string} key */
function neighbourOf(box, key) {
  if (key === "ArrowUp") return box.above;
  if (key === "ArrowDown") return boxes.find((other) => other.above === box);
  const beside = boxes[boxes.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
  return beside?.row === box.row ? beside : undefined;
}

/** @param {KeyboardEvent} event */
function onGraphKey(event) {
  const box = boxOf(event);
  if (!box || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key.startsWith("Arrow")) neighbourOf(box, event.key)?.element?.focus();
  else if (event.key === "Enter" || event.key === " ") openBox(box);
  else if (event.key === "Backspace") goUp();
  else return;
  event.preventDefault();
}

function listenToGraph() {
  const graph = byId("graph");
  graph.addEventListener("keydown", onGraphKey);
  graph.addEventListener("click", (event) => {
    const box = boxOf(event);
    if (box) openBox(box);
  });
  graph.addEventListener("pointermove", (event) => {
    const box = boxOf(event);
    if (box && event.pointerType !== "touch") describeBox(box, pointerAnchor(event));
    else hideTooltip();
  });
  graph.addEventListener("focusin", (event) => {
    const box = boxOf(event);
    if (box?.element?.matches(":focus-visible")) describeBox(box, box.element.getBoundingClientRect());
  });
  graph.addEventListener("pointerleave", hideTooltip);
  graph.addEventListener("focusout", hideTooltip);
  addEventListener("scroll", hideTooltip);
}
