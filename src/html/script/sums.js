// Adds up the cells that pass the filters: for every node, and by the values of a facet.

const AGE_COUNT = UNKNOWN_AGE + 1;

/** For each cell, one bit for each facet whose filter it fails. */
const failedFilters = new Uint8Array(cells.count);

function applyFilters() {
  failedFilters.fill(0);
  for (const facet of filteredFacets()) {
    const failure = new Uint8Array(report.values[facet].length).fill(1 << FACETS.indexOf(facet));
    for (const index of view.filters[facet]) failure[index] = 0;
    const values = cells[facet];
    for (let cell = 0; cell < cells.count; cell++) failedFilters[cell] |= failure[values[cell]];
  }
  if (!isFiltered()) return;
  // An outline cannot tell what passes, so under a filter its MERGED node is shown instead.
  for (let cell = report.cellCounts[0]; cell < cells.count; cell++) {
    if (inOutline[cells.leaf[cell]]) failedFilters[cell] = 0xff;
  }
}

/**
 * Adds one row of COLUMNS sums to another. A click can take a million of these, so the first are written out.
 * @param {Float64Array} to @param {number} toRow @param {Float64Array} from @param {number} fromRow
 */
function addRow(to, toRow, from, fromRow) {
  const at = toRow * COLUMNS;
  const source = fromRow * COLUMNS;
  to[at] += from[source];
  to[at + 1] += from[source + 1];
  to[at + 2] += from[source + 2];
  for (let column = OLD; column < COLUMNS; column++) to[at + column] += from[source + column];
}

/** Whether a named file's own change is unknown, as it may be among the small files of one scan. */
const hidesChange = (/** @type {TreeNode} */ { fate }) => fate === NAMED_NOW || fate === NAMED_BEFORE;
const FILES_OF_UNKNOWN_CHANGE = nodes.filter(hidesChange);

/** Has the change of each such file count with the small files beside it. @param {Float64Array} sums */
function poolUnknownChanges(sums) {
  for (const file of FILES_OF_UNKNOWN_CHANGE) {
    const own = file.parent?.children[0];
    for (let measure = KB; measure < OLD; measure++) {
      const at = file.id * COLUMNS + measure;
      if (own?.role === OWN) sums[own.id * COLUMNS + OLD + measure] -= sums[at] - sums[at + OLD];
      sums[at + OLD] = sums[at];
      if (own?.role === OWN) sums[own.id * COLUMNS + TAPE + measure] += sums[at + TAPE];
      sums[at + TAPE] = 0;
    }
  }
}

/** The totals of every subtree, of the cells that pass the filters. @param {number} measure For the ages. */
function sumSubtrees(measure) {
  const sums = new Float64Array(nodes.length * COLUMNS);
  const ages = new Float64Array(nodes.length * AGE_COUNT);
  const { count, sums: cellSums, age, leaf } = cells;
  const skipsOutline = isFiltered();
  for (let cell = 0; cell < count; cell++) {
    if (failedFilters[cell]) continue;
    const id = leaf[cell];
    addRow(sums, id, cellSums, cell);
    if (!inOutline[id]) ages[id * AGE_COUNT + age[cell]] += cellSums[cell * COLUMNS + measure];
  }
  poolUnknownChanges(sums);
  for (let id = nodes.length - 1; id > TOP; id--) {
    const parent = parentIds[id];
    if (!addsUp[id] || (skipsOutline && inOutline[parent])) continue;
    addRow(sums, parent, sums, id);
    if (inOutline[parent]) continue;
    for (let at = 0; at < AGE_COUNT; at++) ages[parent * AGE_COUNT + at] += ages[id * AGE_COUNT + at];
  }
  return { sums, ages, measure, filters: view.filters };
}

/** People delete what reads as unused, so the last use is of everyone's files, whatever the filters. */
function findLastUses() {
  const months = new Int32Array(nodes.length);
  const { count, sums, kind, month, leaf } = cells;
  for (const { id, sharedUse } of nodes) months[id] = sharedUse;
  for (let cell = 0; cell < count; cell++) {
    // Any walk renews a directory's times, so only regular files tell of use.
    const isUse = kind[cell] < report.regularKinds && sums[cell * COLUMNS + FILES] > 0;
    if (isUse) months[leaf[cell]] = Math.max(months[leaf[cell]], month[cell] || UNKNOWN_USE);
  }
  for (let id = nodes.length - 1; id > TOP; id--) months[parentIds[id]] = Math.max(months[parentIds[id]], months[id]);
  return months;
}

const lastUses = findLastUses();
const unfiltered = sumSubtrees(KB);
let totals = unfiltered;

/** Brings `totals` up to date with the view. */
function updateTotals() {
  if (totals.measure === view.measure && JSON.stringify(totals.filters) === JSON.stringify(view.filters)) return;
  applyFilters();
  totals = view.measure === KB && !isFiltered() ? unfiltered : sumSubtrees(view.measure);
}

/** The amount without the filters. @param {TreeNode} node */
const wholeAmountOf = (node, column = view.measure) => unfiltered.sums[node.id * COLUMNS + column];
/** The amount that passes the filters. An outline cannot be filtered, and gives its whole. @param {TreeNode} node */
const amountOf = (node, column = view.measure) =>
  isOutline(node) ? wholeAmountOf(node, column) : totals.sums[node.id * COLUMNS + column];
/** @param {TreeNode} node */
const changeOf = (node, measure = view.measure) => amountOf(node, measure) - amountOf(node, OLD + measure);
/** All of its columns. @param {TreeNode} node */
const rowOf = (node) => Array.from({ length: COLUMNS }, (_, column) => amountOf(node, column));
/** KB, FILES and BYTES. @param {TreeNode} node */
const sumsOf = (node) => [KB, FILES, BYTES].map((measure) => amountOf(node, measure));
/** The month in which a regular file was last used, or 0 if there is none or it is unknown. @param {TreeNode} node */
const lastUseOf = (node) => lastUses[node.id] % UNKNOWN_USE;
/** The amount in each age class, which an outline lacks. @param {TreeNode} node */
const agesOf = (node) => [...totals.ages.subarray(node.id * AGE_COUNT, (node.id + 1) * AGE_COUNT)];

/** The apparent size of what is on tape only. @param {TreeNode} node */
function onTapeOf(node) {
  let bytes = 0;
  for (let cell = node.firstCell; cell < node.endCell; cell++) {
    const counts = cells.state[cell] === ON_TAPE && (!failedFilters[cell] || isOutline(node));
    if (counts) bytes += cells.sums[cell * COLUMNS + BYTES];
  }
  return bytes;
}

/** The loss that the width in view does not show, in its unit. @param {Float64Array} sums @param {number} row */
const lossOnTape = (sums, row) => (view.measure === KB ? sums[row * COLUMNS + GONE_FROM_TAPE] / 1024 : 0);

/** @param {Float64Array} sums @param {number} at */
const anyOfThree = (sums, at) => sums[at] + sums[at + 1] + sums[at + 2] > 0;
/** Whether anything in it passes the filters. @param {TreeNode} node @param {number} side 0 or OLD. */
const holdsAnything = (node, side = 0) => anyOfThree(totals.sums, node.id * COLUMNS + side);

/** Whether only one of the scans has it, whatever the filters. @param {TreeNode} node @param {number} side */
const isOnlyOn = (node, side) =>
  report.hasOld &&
  anyOfThree(unfiltered.sums, node.id * COLUMNS + side) &&
  !anyOfThree(unfiltered.sums, node.id * COLUMNS + OLD - side);
const GONE = new Uint8Array(nodes.length).map((_, id) => Number(isOnlyOn(nodes[id], OLD)));
/** @param {TreeNode} node */
const isGone = (node) => GONE[node.id] === 1;

/** Whether a list has a row for it. @param {TreeNode} node */
const isListed = (node) => holdsAnything(node) || (showsChange() && holdsAnything(node, OLD));

/** Whether a MERGED node gives way to its outline in this view. @param {TreeNode} node */
const opens = (node) => node.role === MERGED && !isFiltered() && hasOutline(node);

/** What a directory holds, as the reader sees it. @param {TreeNode} node */
function childrenOf({ children }) {
  const merged = children.find(opens);
  return merged ? children.filter((child) => child !== merged).concat(merged.children) : children;
}

/** @typedef {{index: number, sums: Float64Array}} Share One value of a facet, and its sum in each column. */

/**
 * A subtree's sums for each value of a facet, with COLUMNS numbers a value. The facet's own filter is not
 * applied, so that a list still shows what else could be chosen.
 * @param {TreeNode} node
 * @param {Facet} facet
 */
function sumByValue({ firstCell, endCell }, facet) {
  const sums = new Float64Array(report.values[facet].length * COLUMNS);
  const [values, cellSums, otherFilters] = [cells[facet], cells.sums, ~(1 << FACETS.indexOf(facet))];
  for (let cell = firstCell; cell < endCell; cell++) {
    if ((failedFilters[cell] & otherFilters) === 0) addRow(sums, values[cell], cellSums, cell);
  }
  return sums;
}

/**
 * The answers of `sharesOf` for large subtrees, which are slow to find and often asked for again.
 * @type {Map<string, Share[]>}
 */
const knownShares = new Map();
const LEAST_CELLS_TO_REMEMBER = 20_000;

/** The values that a subtree has, in their order. @param {TreeNode} node @param {Facet} facet @returns {Share[]} */
function sharesOf(node, facet) {
  const question = JSON.stringify([node.id, facet, { ...view.filters, [facet]: [] }]);
  const known = knownShares.get(question);
  if (known) return known;
  const sums = sumByValue(node, facet);
  const shares = report.values[facet]
    .map((_, index) => ({ index, sums: sums.subarray(index * COLUMNS, (index + 1) * COLUMNS) }))
    .filter((share) => share.sums.some((sum) => sum > 0));
  if (node.endCell - node.firstCell >= LEAST_CELLS_TO_REMEMBER) knownShares.set(question, shares);
  return shares;
}

/** Scratch space for `leaderOf`. It is all zeros between calls. */
const leaderSums = new Float64Array(Math.max(report.values.owner.length, report.values.kind.length));

/**
 * The owner or kind with the largest sum in a subtree, or -1 if none is above zero. Ties go to the first.
 * @param {TreeNode} node
 * @param {"owner" | "kind"} facet
 * @param {number} direction 0 to sum the amounts, 1 to sum the growth, -1 to sum the loss.
 */
function leaderOf(node, facet, direction = 0, measure = view.measure) {
  const [values, cellSums, { firstCell, endCell }] = [cells[facet], cells.sums, node];
  for (let cell = firstCell; cell < endCell; cell++) {
    if (failedFilters[cell]) continue;
    const at = cell * COLUMNS + measure;
    leaderSums[values[cell]] += direction === 0 ? cellSums[at] : direction * (cellSums[at] - cellSums[at + OLD]);
    if (direction < 0) leaderSums[values[cell]] += lossOnTape(cellSums, cell);
  }
  let [leader, most] = [-1, 0];
  // The sums are read and cleared by way of the cells or of the values, whichever are fewer.
  const count = Math.min(endCell - firstCell, leaderSums.length);
  for (let step = 0; step < count; step++) {
    const value = count === leaderSums.length ? step : values[firstCell + step];
    const sum = leaderSums[value];
    if (sum > most || (sum === most && value < leader)) [leader, most] = [value, sum];
    leaderSums[value] = 0;
  }
  return leader;
}

/**
 * As in dirtop: where nobody has any of the measure, as on tape, the apparent size decides, and then the files.
 * Rust found the unfiltered answers before it folded the rare owners together.
 * @param {TreeNode} node
 */
function mainOwnerOf(node) {
  const measure = [view.measure, BYTES].find((column) => amountOf(node, column) > 0) ?? FILES;
  const isPacked = node.role !== OWN && (!isFiltered() || isOutline(node));
  return isPacked ? node.mainOwners[measure] : leaderOf(node, "owner", 0, measure);
}

/**
 * A copy in descending order. Ties keep their order.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} key
 */
const largestFirst = (items, key) =>
  items
    .map((item) => ({ item, key: key(item) }))
    .sort((a, b) => b.key - a.key)
    .map(({ item }) => item);
