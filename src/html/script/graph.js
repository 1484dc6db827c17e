// Draws the tree as a flame graph, from the boxes that layout.js has placed.

/** In pixels. */
const NARROWEST_LABEL = 34;
/** In a box that is taller than it is wide, the name is turned on its side. */
const NARROWEST_TURNED_LABEL = 15;
/** Roughly, in pixels. */
const LETTER_WIDTH = 7;
const ROW_HEIGHTS = { least: 26, twoLines: 42, phone: 58, threeLines: 62, most: 76 };
/** What the caption takes below the graph, in pixels. */
const ROOM_BELOW_GRAPH = 44;

/** Row by row, and from left to right. @type {Box[]} */
let boxes = [];

/** "41 directories", "1,200 files" or "7 items". @param {Box} box */
function groupCount({ group }) {
  if (group.every((node) => node.role === FILE)) return counted(group.length, "file");
  const isOfDirectories = group.every(({ role }) => role === DIRECTORY || role === MERGED);
  const directories = group.reduce((sum, node) => sum + (node.merged || 1), 0);
  return isOfDirectories ? counted(directories, "directory", "directories") : counted(group.length, "item");
}

/** "41 directories, from bio300/ down". @param {Box} box */
const groupLabel = (box) => `${groupCount(box)}, from ${nodeLabel(box.group[0])} down`;

/** @param {Box} box */
const groupAmount = ({ group }) => amountWithUnit(group.reduce((sum, node) => sum + drawnAmount(node), 0));

/** A path that is too long loses its start, since its end says where the reader is. @param {string} path @param {number} pixels */
function pathEnd(path, pixels) {
  const room = Math.floor(pixels / (1.1 * LETTER_WIDTH)) - 2;
  return path.length > room ? `…${path.slice(-room)}` : path;
}

/** What is gone is drawn with the amount that it had. @param {TreeNode} node */
const drawnAmount = (node) => amountOf(node, isGone(node) ? OLD + view.measure : view.measure);

/** One box with a band for each of their colours. @param {Box} box @param {number} pixels Its width. */
function drawGroup(box, pixels) {
  /** @type {Map<string, number>} */
  const weights = new Map();
  for (const node of box.group) {
    const colour = `${appearanceOf(node).colour} ${searchClass(node)}`;
    weights.set(colour, (weights.get(colour) ?? 0) + drawnAmount(node));
  }
  const bands = largestFirst([...weights], ([, weight]) => weight).map(([colour, weight]) => {
    const band = htmlElement("i", { class: colour });
    band.style.flexGrow = String(weight);
    return band;
  });
  const attributes = { class: "box narrow", "aria-label": `${groupLabel(box)}, ${groupAmount(box)}` };
  const element = htmlElement("div", attributes, htmlElement("div", { class: "bands" }, ...bands));
  const fits = (/** @type {string} */ text) => pixels >= LETTER_WIDTH * text.length + 14;
  const names = [groupLabel(box), `${nodeLabel(box.group[0])} +${withCommas(box.group.length - 1)}`, groupCount(box)];
  const name = names.find(fits);
  if (name) element.append(span("name", name), fits(groupAmount(box)) ? span("amount", groupAmount(box)) : "");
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
  element.append(span("name", row === 0 ? pathEnd(name, pixels) : name), span("facts", ...shown));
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
    boxes[0]?.group.length > 0 ? "Only a part of this directory is drawn: click the top box for all of it." : "",
    colouring() === "age" && isFiltered() ? "A box’s colour is judged on all of its files, whatever the filters." : "",
    colouring() === "age" && !isOutline(view.directory)
      ? "The strip along a box shows the ages of all that is inside."
      : "",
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
    const element = (box.group.length > 0 ? drawGroup : drawNode)(box, box.width * width, rowHeight);
    setAttributes(element, { role: "button", tabindex: index === 0 ? 0 : -1, "data-box": index });
    if (index === 0) element.dataset.focus = "graph";
    element.style.cssText += `left:${100 * box.left}%;width:${100 * box.width}%;top:${box.row * rowHeight}px`;
    return (box.element = element);
  });
  const graph = byId("graph");
  graph.className =
    rowHeight < ROW_HEIGHTS.twoLines ? "one-line" : rowHeight < ROW_HEIGHTS.threeLines ? "" : "three-lines";
  graph.style.cssText = `height:${rows * rowHeight}px;--box-height:${rowHeight - 2}px`;
  graph.replaceChildren(...(boxes.length > 0 ? elements : [htmlElement("p", { class: "empty" }, emptyGraphText())]));
  byId("legend").replaceChildren(...legend());
  byId("caption").textContent = graphCaption();
}
