// Unpacks the data that src/html/pack.rs wrote: a tree of nodes, and the cells that hold their sums.
//
// Nodes are numbered in tree order, so a subtree is a range of nodes, and its cells are a range of cells.
// Only leaves have cells: a directory's own cells go into an extra child, which has the role OWN.

/** @typedef {"owner" | "age" | "kind" | "state"} Facet A way to split up the sums, and to filter them. */
/** @typedef {[key: string, label: string]} FacetValue The key stands for the value in URLs. */

/**
 * @typedef {object} ReportData
 * @property {string[]} names Of the packed nodes. A directory's name ends in a slash.
 * @property {string} nodes
 * @property {string} cells
 * @property {number} cellCount
 * @property {number} start The packed node at which the tree first branches.
 * @property {Record<Facet, FacetValue[]>} values
 * @property {Facet[]} facets Those that the scan has tags for.
 * @property {number} rareOwners The index of the value that stands for all rare owners, or -1.
 * @property {number} regularKinds How many of the kinds, from the first, are of regular files.
 * @property {number} now What ages count from, in seconds since 1970.
 * @property {number} newestMonth In months since January of the year 0.
 * @property {number[]} ageStarts The first month of each age class but the oldest.
 * @property {FacetValue[]} coldAges
 * @property {number} usualColdAge
 * @property {string | null} coldRefusal
 * @property {string | null} coldWarning
 * @property {boolean} namesFiles Whether the scan has the tags of named files.
 * @property {boolean} hasOld Whether there is an old scan to compare with.
 * @property {Facet[]} oldFacets The facets that the old scan has tags for.
 * @property {string} goneWord What to call a directory that only the old scan has.
 */

/** @type {ReportData} */
const report = readData("report");

/** @type {Facet[]} */
const FACETS = ["owner", "age", "kind", "state"];
const [DIRECTORY, FILE, MERGED, OWN] = [0, 1, 2, 3];
const [KB, FILES, BYTES] = [0, 1, 2];
/** Add this to a measure for its column in the old scan. */
const OLD = 3;
const COLUMNS = report.hasOld ? 6 : 3;
/** The node above all roots. */
const TOP = 0;
const UNKNOWN_AGE = report.ageStarts.length + 1;

/** A function that gives the numbers of a packed text one by one. @param {string} text */
function numberReader(text) {
  const digits = new Uint8Array(128);
  [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((letter, digit) => {
    digits[letter.charCodeAt(0)] = digit;
  });
  let at = 0;
  return () => {
    let number = 0;
    // Multiplying keeps 53 bits, where shifting would keep 32.
    for (let scale = 1; ; scale *= 32) {
      const digit = digits[text.charCodeAt(at++)];
      number += (digit & 31) * scale;
      if (digit < 32) return number;
    }
  };
}

/** The age class of a month, where 0 is no month. @param {number} month */
function ageOfMonth(month) {
  if (month === 0) return UNKNOWN_AGE;
  let age = 0;
  while (age < report.ageStarts.length && month < report.ageStarts[age]) age++;
  return age;
}

/**
 * @typedef {object} TreeNode
 * @property {number} id Its place in tree order.
 * @property {number} role
 * @property {string} name
 * @property {TreeNode | null} parent
 * @property {TreeNode[]} children
 * @property {number} end The id of the first node after its subtree.
 * @property {number} firstCell
 * @property {number} endCell The first cell after those of its subtree.
 * @property {number} coldness For how many of the cold ages it is wholly cold. For MERGED, the most of any inside.
 * @property {number} coldSince For a cold directory, the last use of all its files, or 0 if the page is not told.
 * @property {number} merged For MERGED, how many of its parent's subdirectories it stands for.
 * @property {boolean} hidesFiles Whether its cells include named files that have no node.
 * @property {number[]} mainOwners By measure, without filters; -1 for none.
 */

function unpackNodes() {
  const next = numberReader(report.nodes);
  /** @type {TreeNode[]} */
  const all = [];
  /** @type {TreeNode[]} */
  const ancestors = [];
  let [cellsSoFar, start] = [0, TOP];
  /** @param {number} role @param {string} name @param {TreeNode | null} parent @returns {TreeNode} */
  const add = (role, name, parent) => {
    const id = all.length;
    all.push({
      id,
      role,
      name,
      parent,
      children: [],
      end: id + 1,
      firstCell: cellsSoFar,
      endCell: cellsSoFar,
      coldness: 0,
      coldSince: 0,
      merged: 0,
      hidesFiles: false,
      mainOwners: [],
    });
    parent?.children.push(all[id]);
    return all[id];
  };
  report.names.forEach((name, index) => {
    const [depth, flags] = [next(), next()];
    const node = add(flags & 3, name, ancestors[depth - 1] ?? null);
    ancestors[depth] = node;
    if (index === report.start) start = node.id;
    node.coldness = flags >> 3;
    if (node.role === MERGED) node.merged = next();
    else if (node.coldness > 0) node.coldSince = next();
    node.mainOwners = [next() - 1, next() - 1, next() - 1];
    const cellCount = next();
    const holder = node.role === DIRECTORY && cellCount > 0 ? add(OWN, "", node) : node;
    holder.hidesFiles = (flags & 4) > 0;
    holder.endCell = cellsSoFar += cellCount;
  });
  for (let id = all.length - 1; id > TOP; id--) {
    const { end, endCell } = all[id];
    const parent = /** @type {TreeNode} */ (all[id].parent);
    parent.end = Math.max(parent.end, end);
    parent.endCell = Math.max(parent.endCell, endCell);
  }
  return { nodes: all, startNode: all[start] };
}

function unpackCells() {
  const next = numberReader(report.cells);
  const signed = () => {
    const number = next();
    return number % 2 === 0 ? number / 2 : -(number + 1) / 2;
  };
  const count = report.cellCount;
  const [owner, age, kind, state, month, leaf] = Array.from({ length: 6 }, () => new Int32Array(count));
  for (const { id, role, firstCell, endCell, children } of nodes) {
    // Only a MERGED node has both cells and children, and its own cells come first.
    if (role !== DIRECTORY) leaf.fill(id, firstCell, children[0]?.firstCell ?? endCell);
  }
  const sums = new Float64Array(count * COLUMNS);
  let lastOwner = 0;
  for (let cell = 0, at = 0; cell < count; cell++, at += COLUMNS) {
    owner[cell] = lastOwner += signed();
    const kindAndState = next();
    kind[cell] = kindAndState >> 2;
    state[cell] = kindAndState & 3;
    const monthsBack = next();
    month[cell] = monthsBack === 0 ? 0 : report.newestMonth + 1 - monthsBack;
    age[cell] = ageOfMonth(month[cell]);
    sums[at + KB] = next();
    sums[at + FILES] = next();
    sums[at + BYTES] = sums[at + KB] * 1024 + signed();
    for (let column = OLD; column < COLUMNS; column++) sums[at + column] = sums[at + column - OLD] + signed();
  }
  return { count, owner, age, kind, state, month, leaf, sums };
}

const { nodes, startNode } = unpackNodes();
/** One array for each property. `leaf` is the id of the cell's node, and `sums` has COLUMNS numbers a cell. */
const cells = unpackCells();
/** For the loops over all nodes, which are several times as fast on an array of numbers. */
const parentIds = Int32Array.from(nodes, (node) => node.parent?.id ?? TOP);

/** @param {Facet} facet */
const hasFacet = (facet) => report.facets.includes(facet);

/** The nodes from a root down to this one. @param {TreeNode} node */
function lineage(node) {
  const line = [];
  for (let step = node; step.parent; step = step.parent) line.push(step);
  return line.reverse();
}

/** The path as dirs spell it. OWN and MERGED nodes have their directory's. @param {TreeNode} node */
const pathOf = (node, below = nodes[TOP]) =>
  lineage(node)
    .map((step) => (step.id > below.id ? step.name : ""))
    .join("");

/** The node itself if it is a directory, or else the nearest one above it. @param {TreeNode} node */
function directoryOf(node) {
  let directory = node;
  while (directory.role !== DIRECTORY && directory.parent) directory = directory.parent;
  return directory;
}
