// Places the boxes of the graph, which hangs from the current directory.

/** In pixels. Siblings that are narrower are drawn in groups, which also bounds the work of a click. */
const NARROWEST_BOX = 5;
/** A group has room for the name of its largest member. */
const GROUP_WIDTH = 130;
const MOST_ROWS = 12;

/**
 * @typedef {object} Box
 * @property {TreeNode} node For a group of siblings, their parent.
 * @property {TreeNode[]} group The siblings that it stands for, if it is a group, the largest first.
 * @property {number} firstRank The rank of the first of them among all siblings, from 1.
 * @property {number} row
 * @property {number} left As a part of the graph's width.
 * @property {number} width
 * @property {Box | null} above
 * @property {HTMLElement} [element]
 */

/** How wide each node is drawn. Where change is shown, what is gone takes the room that it had. */
function graphWeights() {
  if (colouring() !== "change" && !isGone(view.directory)) return (/** @type {TreeNode} */ node) => amountOf(node);
  const goneAmounts = new Float64Array(nodes.length);
  for (let id = view.directory.end - 1; id >= view.directory.id; id--) {
    if (GONE[id]) goneAmounts[id] = totals.sums[id * COLUMNS + OLD + view.measure];
    if (id !== TOP) goneAmounts[parentIds[id]] += goneAmounts[id];
  }
  return (/** @type {TreeNode} */ node) => amountOf(node) + goneAmounts[node.id];
}

/**
 * Cuts siblings into runs: each wide one alone, and the narrow ones in groups of about the same width.
 * @param {TreeNode[]} siblings The largest first.
 * @param {(node: TreeNode) => number} pixelsOf
 */
function runsOf(siblings, pixelsOf) {
  const wide = siblings.filter((node) => pixelsOf(node) >= NARROWEST_BOX);
  const narrow = siblings.slice(wide.length);
  const narrowPixels = narrow.reduce((sum, node) => sum + pixelsOf(node), 0);
  const groupPixels = narrowPixels / Math.max(1, Math.floor(narrowPixels / GROUP_WIDTH));
  /** @type {TreeNode[][]} */
  const groups = [];
  let filled = 0;
  for (const node of narrowPixels >= NARROWEST_BOX ? narrow : []) {
    (groups[Math.floor(filled / groupPixels)] ??= []).push(node);
    filled += pixelsOf(node);
  }
  return [...wide.map((node) => [node]), ...groups];
}

/** The boxes row by row, and from left to right. @param {number} pixels The width of the graph. */
function layOut(pixels) {
  const weightOf = graphWeights();
  const ranked = (/** @type {TreeNode} */ node) =>
    largestFirst(
      childrenOf(node).filter((child) => weightOf(child) > 0),
      weightOf,
    );
  const weightOfAll = (/** @type {TreeNode[]} */ run) => run.reduce((sum, node) => sum + weightOf(node), 0);
  const [first, last] = view.ranks;
  const group = first ? ranked(view.directory).slice(first - 1, last) : [];
  const whole = group.length > 0 ? weightOfAll(group) : weightOf(view.directory);
  /** @type {Box} */
  const top = {
    node: view.directory,
    group,
    firstRank: group.length > 0 ? first : 1,
    row: 0,
    left: 0,
    width: 1,
    above: null,
  };
  const laid = whole > 0 ? [top] : [];
  // The loop also visits the boxes that it appends.
  for (const above of laid) {
    if ((above.group.length > 0 && above !== top) || above.row + 1 === MOST_ROWS) continue;
    const children = above.group.length > 0 ? above.group : ranked(above.node);
    // A second box would only repeat that of a directory with nothing but its own files.
    if (children.length === 1 && children[0].role === OWN) continue;
    let [left, firstRank] = [above.left, above === top ? top.firstRank : 1];
    for (const run of runsOf(children, (child) => (weightOf(child) / whole) * pixels)) {
      const place = { firstRank, row: above.row + 1, left, width: weightOfAll(run) / whole, above };
      laid.push(run.length > 1 ? { node: above.node, group: run, ...place } : { node: run[0], group: [], ...place });
      left += place.width;
      firstRank += run.length;
    }
  }
  return laid;
}
