// What the colours of the graph mean, and their legend. The colours themselves are in the style sheet.

/** As many as the palette has that a colour-blind reader can tell apart. */
const CATEGORY_COLOURS = 7;
/** A change by at least this part of the larger side gets the stronger colour. */
const LARGE_CHANGE = 0.25;

/** The class of the colour of each owner or kind that has one. @type {Map<number, string>} */
let categoryColours = new Map();

/** The colouring in effect. @returns {Colouring} */
const colouring = () => (view.colouring === "change" && !showsChange() ? "none" : view.colouring);

/** The values with the largest amounts. @param {TreeNode} node @param {Facet} facet */
const leadingValues = (node, facet) =>
  largestFirst(sharesOf(node, facet), (share) => share.sums[view.measure])
    .filter((share) => share.sums[view.measure] > 0)
    .slice(0, CATEGORY_COLOURS)
    .map((share) => share.index);

/** Found before any filter is set. */
const OVERALL_LEADERS = { owner: leadingValues(startNode, "owner"), kind: leadingValues(startNode, "kind") };

/** The leaders of this directory get the colours. Those that also lead the whole page keep theirs throughout. */
function chooseColours() {
  categoryColours = new Map();
  const facet = colouring();
  if (facet !== "owner" && (facet !== "kind" || isOutline(view.directory))) return;
  const [overall, here] = [OVERALL_LEADERS[facet], leadingValues(view.directory, facet)];
  const free = [...Array(CATEGORY_COLOURS).keys()].filter((slot) => !here.includes(overall[slot]));
  for (const value of here) {
    categoryColours.set(value, `category${overall.includes(value) ? overall.indexOf(value) : free.shift()}`);
  }
}

/** @param {TreeNode} node */
function changeColour(node) {
  if (isGone(node)) return "gone";
  const change = changeOf(node);
  const byTape = view.measure === KB ? amountOf(node, RECALLED) - amountOf(node, MIGRATED) : 0;
  // A few new logs beside the recalled files do not make the recall growth.
  if (Math.abs(change - byTape) < Math.abs(byTape) / 10) return "plain";
  const isLarge = Math.abs(change) >= LARGE_CHANGE * Math.max(amountOf(node), amountOf(node, OLD + view.measure));
  return change === 0 ? "neutral" : `${change > 0 ? "grew" : "shrank"}${isLarge ? "-much" : ""}`;
}

/** A box's colour, and the same in words, so that colour is never the only sign. @param {TreeNode} node */
function appearanceOf(node) {
  const by = colouring();
  if (by === "change" || isGone(node)) {
    const change = changeOf(node) === 0 ? "" : changeText(changeOf(node));
    return { colour: changeColour(node), words: [fateOf(node) || change, ...tapeWords(rowOf(node))].filter(Boolean).join(", ") };
  }
  if (by === "none") return { colour: node.role === DIRECTORY ? "plain" : "neutral", words: "" };
  if (by === "age") return { colour: `age${ageOfMonth(lastUseOf(node))}`, words: idleWords(node) };
  if (by === "kind" && isOutline(node)) return { colour: "neutral", words: "" };
  const leader = by === "owner" ? mainOwnerOf(node) : leaderOf(node, by);
  return { colour: categoryColours.get(leader) ?? "neutral", words: valueLabel(by, leader) };
}

/** A CSS gradient with a band for each age class, the oldest first. @param {number[]} ages */
function ageGradient(ages) {
  const whole = ages.reduce((sum, amount) => sum + amount, 0) || 1;
  const oldestFirst = [...ages.keys()].slice(0, UNKNOWN_AGE).reverse().concat(UNKNOWN_AGE);
  let end = 0;
  const bands = oldestFirst.map((age) => `var(--age${age}) 0 ${(end += (100 * ages[age]) / whole).toFixed(2)}%`);
  return `linear-gradient(90deg,${bands.join()})`;
}

/** @param {string} colour */
const swatch = (colour) => htmlElement("span", { class: `swatch ${colour}` });

/** @param {string} colour @param {string} label */
const legendEntry = (colour, label) => htmlElement("span", { class: "key" }, swatch(colour), label);

/** @param {Facet} facet @param {number} index @param {string} colour */
function legendFilter(facet, index, colour) {
  const label = valueLabel(facet, index);
  if (isOutline(view.directory) || !canFilterBy(facet, index)) return legendEntry(colour, label);
  const isPressed = String(view.filters[facet].includes(index));
  return button(
    { class: "key", title: longValueLabel(facet, index), "data-focus": `key-${index}`, "aria-pressed": isPressed },
    () => toggleFilter(facet, index),
    swatch(colour),
    label,
  );
}

/** The ages are a scale, and so are all there. Other colours are listed only if a box has them. */
function legend() {
  const by = colouring();
  const drawnNodes = boxes.flatMap(({ node, group }) => (group.length > 0 ? group : node));
  const drawn = new Set(drawnNodes.map((node) => appearanceOf(node).colour));
  /** @param {string[][]} entries Each is a colour and its meaning. */
  const ifDrawn = (...entries) =>
    entries.filter(([colour]) => drawn.has(colour)).map(([colour, label]) => legendEntry(colour, label));
  /** @param {string} text */
  const title = (text) => htmlElement("b", {}, text);
  if (by === "none") return ifDrawn(["plain", "Directory"], ["neutral", "Files, or smaller directories"]);
  if (by === "age") {
    const ages = [...Array(UNKNOWN_AGE).keys()].map((age) => legendFilter("age", age, `age${age}`));
    return [
      title(report.coldRefusal ? "Newest file in this scan" : `Newest file last ${USED}`),
      ...ages,
      ...ifDrawn([`age${UNKNOWN_AGE}`, "No files, or not known"]),
    ];
  }
  if (by === "change") {
    const entries = ifDrawn(
      ["grew-much", "Grew a lot, or new"],
      ["grew", "Grew"],
      ["neutral", "No change"],
      ["shrank", "Shrank"],
      ["shrank-much", "Shrank a lot"],
      ["plain", "Mostly to or from tape"],
      ["gone", "No longer here, drawn at its old size"],
    );
    return [title(`From ${report.oldDate ?? "the old scan"} to ${report.scanDate ?? "this one"}`), ...entries];
  }
  const values = [...categoryColours]
    .filter(([, colour]) => drawn.has(colour))
    .map(([index, colour]) => legendFilter(by, index, colour));
  const isPartial = by === "kind" && drawnNodes.some(isOutline);
  const rest = ifDrawn(["neutral", isPartial ? "Any other, or not on this page" : "Any other"]);
  return [title(by === "owner" ? "Main owner" : "Main kind"), ...values, ...rest];
}
