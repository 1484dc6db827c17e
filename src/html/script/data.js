// Unpacks the data that src/html/pack.rs wrote: a tree of nodes, and the cells that hold their sums.
//
// Nodes are numbered in tree order, so a subtree is a range of nodes, and its cells are a range of cells.
// Only leaves have cells: a directory's own cells go into an extra child, which has the role OWN.
//
// What is below a MERGED node is counted in that node's cells already, and is only an outline: see
// src/breakdown/model.rs. The cells of each such layer come after all those of the layer above it.

/** @typedef {"owner" | "age" | "kind" | "state"} Facet A way to split up the sums, and to filter them. */
/** @typedef {[key: string, label: string]} FacetValue The key stands for the value in URLs. */

/**
 * @typedef {object} ReportData
 * @property {string} names Of the packed nodes, joined. A directory's name ends in a slash.
 * @property {number} nodeCount
 * @property {string} nodes
 * @property {string} cells
 * @property {number[]} cellCounts For each layer.
 * @property {number} start The packed node at which the tree first branches.
 * @property {Record<Facet, FacetValue[]>} values
 * @property {Facet[]} facets Those that the scan has tags for.
 * @property {number} rareOwners The index of the value that stands for all rare owners, or -1.
 * @property {number} brokenDownOwners How many of the owners, from the first, can be filtered by.
 * @property {number} regularKinds How many of the kinds, from the first, are of regular files.
 * @property {number} now What ages count from, in seconds since 1970.
 * @property {number} newestMonth In months since January of the year 0.
 * @property {number[]} ageStarts The first month of each age class but the oldest.
 * @property {string[]} ageMonths The months of each age class, in words.
 * @property {[key: string, label: string, firstWarmMonth: number][]} coldAges
 * @property {number} usualColdAge
 * @property {string | null} coldRefusal
 * @property {string[]} coldWarnings
 * @property {string | null} coldNote
 * @property {string} coldCaution
 * @property {string | null} coldExplanation Why less is cold than is unused, for the first view.
 * @property {string} coldBeyondPage How much is cold with what the page does not carry, for the first view.
 * @property {string[]} useWords Those of `UseWords` in src/html/wording.rs.
 * @property {string} sharedWords What to say of a directory in which the page lacks some files.
 * @property {Record<Facet, string | null>} facetLeads
 * @property {boolean} isSplit Whether it is a page of `--split`, which is told others' last use only roughly.
 * @property {string | null} label Whose page it is, or its title.
 * @property {string | null} scanDate
 * @property {string | null} oldDate
 * @property {boolean} namesFiles Whether the scan has the tags of named files.
 * @property {boolean} hasOld Whether there is an old scan to compare with.
 * @property {Facet[]} oldFacets The facets that the old scan has tags for.
 * @property {[packedNode: number, path: string][]} oldPaths Of the directories that have moved.
 * @property {[unit: number, words: string][]} tapeParts For each column of TAPE.
 * @property {string[]} fateWords What to call each fate of src/breakdown/fate.rs.
 */

/** @type {ReportData} */
const report = readData("report");

/** @type {Facet[]} */
const FACETS = ["owner", "age", "kind", "state"];
const [DIRECTORY, FILE, MERGED, OWN] = [0, 1, 2, 3];
const [KB, FILES, BYTES] = [0, 1, 2];
/** Add this to a measure for its column in the old scan. */
const OLD = 3;
/** The parts of a change that have to do with tape: two in KB, and one in bytes. */
const [RECALLED, MIGRATED, GONE_FROM_TAPE] = [6, 7, 8];
const TAPE = RECALLED;
const COLUMNS = report.hasOld ? 9 : 3;
/** The node above all roots. */
const TOP = 0;
const UNKNOWN_AGE = report.ageStarts.length + 1;
/** Later than any month, since a file without one may have been used today. */
const UNKNOWN_USE = 1 << 20;
const ON_TAPE = report.values.state.findIndex(([key]) => key === "migrated");
const DIRECTORY_KIND = report.values.kind.findIndex(([key]) => key === "type d");
/** The fates that change what is shown, and not only its label. */
const [NEW, NO_LONGER_HERE, MOVED, NAMED_NOW, NAMED_BEFORE] = [1, 2, 3, 6, 7];
/** A file system that does not record reads has other words for these. */
const [LAST_USE, USED, UNUSED, READ_OR_WRITTEN, IN_USE] = report.useWords;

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
 * @property {number} layer How many MERGED nodes are above it.
 * @property {number} end The id of the first node after its subtree.
 * @property {number} firstCell
 * @property {number} endCell The first cell after those of its subtree, in its layer.
 * @property {number} coldness For how many of the cold ages it is wholly cold. For MERGED, the most of any inside.
 * @property {number} sharedUse If it also holds files that the page lacks, the last use of everyone's; else 0.
 * @property {number} fate What became of it since the old scan.
 * @property {number} merged For MERGED, how many of its parent's subdirectories it stands for.
 * @property {boolean} hidesFiles Whether its cells include named files that have no node.
 * @property {number[]} mainOwners By measure, without filters; -1 for none.
 */

const NO_OWNERS = [-1, -1, -1];
/** All leaves share this list, which saves a third of the time to unpack them. @type {TreeNode[]} */
const NO_CHILDREN = [];

function unpackNodes() {
  const { next } = packedNumbers(report.nodes);
  /** @type {TreeNode[]} */
  const all = [];
  /** @type {TreeNode[]} */
  const ancestors = [];
  const nextCells = [0, report.cellCounts[0], report.cellCounts[0] + report.cellCounts[1]];
  const packedOldPaths = new Map(report.oldPaths);
  /** @type {Map<TreeNode, string>} */
  const oldPaths = new Map();
  let [nameStart, start] = [0, TOP];
  /** @param {number} role @param {string} name @param {TreeNode | null} parent @returns {TreeNode} */
  const add = (role, name, parent) => {
    const [id, layer] = [all.length, parent ? parent.layer + Number(parent.role === MERGED) : 0];
    all.push({
      id,
      role,
      name,
      parent,
      children: NO_CHILDREN,
      layer,
      end: id + 1,
      firstCell: nextCells[layer],
      endCell: nextCells[layer],
      coldness: 0,
      sharedUse: 0,
      fate: 0,
      merged: 0,
      hidesFiles: false,
      mainOwners: parent?.mainOwners ?? NO_OWNERS,
    });
    if (parent?.children === NO_CHILDREN) parent.children = [all[id]];
    else parent?.children.push(all[id]);
    return all[id];
  };
  for (let index = 0; index < report.nodeCount; index++) {
    const [depth, flags, nameLength, cellCount] = [next(), next(), next(), next()];
    const node = add(flags & 3, report.names.slice(nameStart, (nameStart += nameLength)), ancestors[depth - 1] ?? null);
    ancestors[depth] = node;
    if (index === report.start) start = node.id;
    if (node.role === MERGED) node.merged = next();
    if (flags & 8) node.mainOwners = [next() - 1, next() - 1, next() - 1];
    const remarks = flags & 16 ? next() : 0;
    node.coldness = remarks & 7;
    node.fate = remarks >> 4;
    const oldPath = node.fate > 0 && packedOldPaths.get(index);
    if (oldPath) oldPaths.set(node, oldPath);
    if (remarks & 8) node.sharedUse = next() || UNKNOWN_USE;
    const holder = node.role === DIRECTORY && cellCount > 0 ? add(OWN, "", node) : node;
    holder.hidesFiles = (flags & 4) > 0;
    holder.endCell = nextCells[node.layer] += cellCount;
  }
  for (let id = all.length - 1; id > TOP; id--) {
    const { end, endCell } = all[id];
    const parent = /** @type {TreeNode} */ (all[id].parent);
    parent.end = Math.max(parent.end, end);
    if (parent.role !== MERGED) parent.endCell = Math.max(parent.endCell, endCell);
  }
  return { nodes: all, startNode: all[start], oldPaths };
}

function unpackCells() {
  const { next, nextDifference } = packedNumbers(report.cells);
  const count = report.cellCounts.reduce((sum, more) => sum + more);
  const states = report.values.state.length;
  const [owner, age, kind, state, month, leaf] = Array.from({ length: 6 }, () => new Int32Array(count));
  for (const { id, role, firstCell, endCell } of nodes) if (role !== DIRECTORY) leaf.fill(id, firstCell, endCell);
  const sums = new Float64Array(count * COLUMNS);
  let lastOwner = 0;
  for (let cell = 0, at = 0; cell < count; cell++, at += COLUMNS) {
    owner[cell] = lastOwner += nextDifference();
    const flagged = next();
    const kindAndState = flagged >> 1;
    kind[cell] = Math.floor(kindAndState / states);
    state[cell] = kindAndState % states;
    const monthsBack = next();
    month[cell] = monthsBack === 0 ? 0 : report.newestMonth + 1 - monthsBack;
    age[cell] = ageOfMonth(month[cell]);
    sums[at + KB] = next();
    sums[at + FILES] = next();
    sums[at + BYTES] = sums[at + KB] * 1024 + nextDifference();
    if (!report.hasOld) continue;
    for (let column = OLD; column < TAPE; column++) sums[at + column] = sums[at + column - OLD] + nextDifference();
    if (flagged & 1) for (let column = TAPE; column < COLUMNS; column++) sums[at + column] = next();
  }
  return { count, owner, age, kind, state, month, leaf, sums };
}

const { nodes, startNode, oldPaths } = unpackNodes();
/** One array for each property. `leaf` is the id of the cell's node, and `sums` has COLUMNS numbers a cell. */
const cells = unpackCells();
/** For the loops over all nodes, which are several times as fast on an array of numbers. */
const parentIds = new Int32Array(nodes.length);
/** The nodes whose sums are added to their parent's, which is all but the top and the children of MERGED. */
const addsUp = new Uint8Array(nodes.length);
/** The nodes that have their totals and no breakdown, so that no filter can be applied to them. */
const inOutline = new Uint8Array(nodes.length);
for (const { id, parent, layer, role } of nodes) {
  parentIds[id] = parent?.id ?? TOP;
  addsUp[id] = Number(parent !== null && parent.role !== MERGED);
  inOutline[id] = Number(layer > 0 && role !== FILE);
}

/** @param {TreeNode} node */
const isOutline = (node) => inOutline[node.id] === 1;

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
function directoryOf(node, needsBreakdown = false) {
  let directory = node;
  while ((directory.role !== DIRECTORY || (needsBreakdown && isOutline(directory))) && directory.parent) {
    directory = directory.parent;
  }
  return directory;
}

/** Whether a node is MERGED, and has some of its directories in outline. @param {TreeNode} node */
const hasOutline = (node) => node.role === MERGED && node.children.some(({ role }) => role === DIRECTORY);
