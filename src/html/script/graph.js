// Lays out and draws the tree as a flame graph that hangs from the current directory.

/** In pixels. Siblings that are narrower are drawn as one box, which also bounds the work of a click. */
const NARROWEST_BOX = 5;
const NARROWEST_LABEL = 34;
/** In a box that is taller than it is wide, the name is turned on its side. */
const NARROWEST_TURNED_LABEL = 15;
/** Roughly, in pixels. */
const LETTER_WIDTH = 7;
const MOST_ROWS = 12;
const ROW_HEIGHTS = { least: 26, twoLines: 42, phone: 58, threeLines: 62, most: 76 };
/** What the caption takes below the graph, in pixels. */
const ROOM_BELOW_GRAPH = 44;

/**
 * @typedef {object} Box
 * @property {TreeNode} node For a box of narrow siblings, their parent.
 * @property {TreeNode[]} narrow The siblings that it stands for, if it is such a box.
 * @property {number} row
 * @property {number} left As a part of the graph's width.
 * @property {number} width
 * @property {Box | null} above
 * @property {HTMLElement} [element]
 */

/** Row by row, and from left to right. @type {Box[]} */
let boxes = [];

/** How wide each node is drawn. Where change is shown, what is gone takes the room that it had. */
function graphWeights() {
  if (colouring() !== "change" && !isGone(view.directory)) return (/** @type {TreeNode} */ node) => amountOf(node);
  const goneAmounts = new Float64Array(nodes.length);
  for (let id = view.directory.end - 1; id >= view.directory.id; id--) {
    if (GONE[id]) goneAmounts[id] = amountOf(nodes[id], OLD + view.measure);
    if (id !== TOP) goneAmounts[parentIds[id]] += goneAmounts[id];
  }
  return (/** @type {TreeNode} */ node) => amountOf(node) + goneAmounts[node.id];
}

/** @param {number} pixels The width of the graph. */
function layOut(pixels) {
  const weightOf = graphWeights();
  const whole = weightOf(view.directory);
  /** @type {Box[]} */
  const laid = whole > 0 ? [{ node: view.directory, narrow: [], row: 0, left: 0, width: 1, above: null }] : [];
  // The loop also visits the boxes that it appends.
  for (const above of laid) {
    if (above.narrow.length > 0 || above.row + 1 === MOST_ROWS) continue;
    const children = above.node.children.filter((child) => weightOf(child) > 0);
    // A second box would only repeat that of a directory with nothing but its own files.
    if (children.length === 1 && children[0].role === OWN) continue;
    const isWide = (/** @type {TreeNode} */ child) => (weightOf(child) / whole) * pixels >= NARROWEST_BOX;
    const row = above.row + 1;
    let left = above.left;
    for (const node of largestFirst(children.filter(isWide), weightOf)) {
      laid.push({ node, narrow: [], row, left, width: weightOf(node) / whole, above });
      left += weightOf(node) / whole;
    }
    const narrow = children.filter((child) => !isWide(child));
    const width = narrow.reduce((sum, child) => sum + weightOf(child), 0) / whole;
    if (width * pixels >= NARROWEST_BOX) laid.push({ node: above.node, narrow, row, left, width, above });
  }
  return laid;
}

/** @param {Box} box */
function narrowLabel({ narrow }) {
  if (narrow.every((node) => node.role === FILE)) return counted(narrow.length, "file");
  return counted(narrow.length, "small item");
}

/** What is gone is drawn with the amount that it had. @param {TreeNode} node */
const drawnAmount = (node) => amountOf(node, isGone(node) ? OLD + view.measure : view.measure);

/** One box with a band for each of their colours. @param {Box} box @param {number} pixels Its width. */
function drawNarrowSiblings(box, pixels) {
  /** @type {Map<string, number>} */
  const weights = new Map();
  for (const node of box.narrow) {
    const colour = `${appearanceOf(node).colour} ${searchClass(node)}`;
    weights.set(colour, (weights.get(colour) ?? 0) + drawnAmount(node));
  }
  const bands = largestFirst([...weights], ([, weight]) => weight).map(([colour, weight]) => {
    const band = htmlElement("i", { class: colour });
    band.style.flexGrow = String(weight);
    return band;
  });
  const element = htmlElement("div", { class: "box narrow" }, htmlElement("div", { class: "bands" }, ...bands));
  const label = narrowLabel(box);
  if (pixels >= LETTER_WIDTH * label.length + 14) element.append(span("name", label));
  return element;
}

/** @param {Box} box @param {number} pixels The width of the box. @param {number} height */
function drawNode({ node, row }, pixels, height) {
  const { colour, words } = appearanceOf(node);
  const shape = ["directory", "file", "group", "group"][node.role];
  const found = searchClass(node);
  const amount = amountWithUnit(drawnAmount(node));
  const name = row === 0 ? fullLabel(node) : nodeLabel(node);
  const facts = words ? `${amount} · ${words}` : amount;
  const element = htmlElement("div", { class: `box ${shape} ${colour} ${found}`, "aria-label": `${name}, ${facts}` });
  const fitsFigure = pixels >= LETTER_WIDTH * amount.length + 2;
  const fitsName = pixels >= 1.1 * LETTER_WIDTH * name.length + 12;
  const fitsTurned = height >= 0.85 * LETTER_WIDTH * name.length + 8;
  const hasRoomToTurn = pixels >= NARROWEST_TURNED_LABEL && height > Math.max(pixels, 50);
  if (hasRoomToTurn && !fitsName && (fitsTurned || !fitsFigure)) {
    element.append(span("name turned", name));
    return element;
  }
  if (pixels < NARROWEST_LABEL) return element;
  // A figure that is cut short would mislead, so each is shown whole or not at all.
  const shown = (fitsFigure ? [amount, words] : []).filter(Boolean).map((part) => htmlElement("span", {}, part));
  element.append(span("name", name), span("facts", ...shown));
  if (colouring() === "age" && !isGone(node) && agesOf(node).filter((part) => part > 0).length > 1) {
    element.classList.add("mixed");
    element.style.setProperty("--mix", ageGradient(agesOf(node)));
  }
  return element;
}

function emptyGraphText() {
  if (!holdsAnything(view.directory))
    return isFiltered() ? "Nothing here passes the filters." : "There is nothing here.";
  return "This takes no room by the chosen measure. Choose another width to see it.";
}

function graphCaption() {
  const width = ["the space that it takes on disk", "its number of files", "the length of its files"][view.measure];
  const isCut = boxes.some(({ row, node }) => row + 1 === MOST_ROWS && node.children.some(({ role }) => role !== OWN));
  return [
    `Each box is as wide as ${width}, and what it holds hangs below it. Click a box to open it.`,
    colouring() === "age" ? "The strip along a box shows the ages of all that is inside." : "",
    isCut ? "The tree goes on below the last row." : "",
  ].join(" ");
}

/** @param {{width: number, room: number}} place In pixels. The rows grow to fill the room. */
function renderGraph({ width, room }) {
  boxes = layOut(width);
  const rows = (boxes.at(-1)?.row ?? 0) + 1;
  // On a phone the graph starts low in the window, and scrolling is expected.
  const least = rows > 8 ? ROW_HEIGHTS.least : width < 600 ? ROW_HEIGHTS.phone : ROW_HEIGHTS.twoLines;
  const rowHeight = clamp(Math.floor(room / rows), least, ROW_HEIGHTS.most);
  const elements = boxes.map((box, index) => {
    const element = (box.narrow.length > 0 ? drawNarrowSiblings : drawNode)(box, box.width * width, rowHeight);
    setAttributes(element, { role: "button", tabindex: index === 0 ? 0 : -1, "data-box": index });
    if (box.narrow.length > 0) element.ariaLabel = narrowLabel(box);
    if (index === 0) element.dataset.focus = "graph";
    element.style.cssText += `left:${100 * box.left}%;width:${100 * box.width}%;top:${box.row * rowHeight}px`;
    return (box.element = element);
  });
  const graph = byId("graph");
  graph.className =
    rowHeight < ROW_HEIGHTS.twoLines ? "one-line" : rowHeight < ROW_HEIGHTS.threeLines ? "" : "three-lines";
  graph.style.cssText = `height:${rows * rowHeight}px;--box-height:${rowHeight - 2}px`;
  graph.replaceChildren(...(boxes.length > 0 ? elements : [htmlElement("p", { class: "empty" }, emptyGraphText())]));
  byId("caption").textContent = graphCaption();
}
