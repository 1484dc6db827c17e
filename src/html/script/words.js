// How amounts, ages and nodes are put into words.

const MEASURE_NAMES = ["Size on disk", "Files", "Apparent size"];

/** "1.4 TiB" or "1,200". @param {number} amount */
const amountText = (amount, measure = view.measure) =>
  measure === FILES ? withCommas(amount) : humanSize(measure === KB ? amount * 1024 : amount);

/** "1.4 TiB" or "1,200 files", for where no heading gives the unit. @param {number} amount */
const amountWithUnit = (amount, measure = view.measure) =>
  measure === FILES ? counted(amount, "file") : amountText(amount, measure);

/** "+1.4 TiB" or "−20 files", and a dash for no change. @param {number} change */
const changeText = (change, spell = amountText) =>
  change === 0 ? "–" : `${change > 0 ? "+" : "−"}${spell(Math.abs(change))}`;

/** "7.0 GiB recalled" and the like, for a change on disk. @param {number[] | Float64Array} row */
const tapeWords = (row, measure = view.measure) =>
  report.tapeParts.flatMap(([unit, words], at) =>
    measure === KB && row[TAPE + at] > 0 ? `${humanSize(row[TAPE + at] * unit)} ${words}` : [],
  );

/** @param {number} part @param {number} whole */
const shareText = (part, whole) => percent(part, whole, 1);

/** "2024-03", or nothing for no month. @param {number} month */
const monthText = (month) =>
  month === 0 ? "" : `${String(Math.floor(month / 12)).padStart(4, "0")}-${String((month % 12) + 1).padStart(2, "0")}`;

/** On a page of `--split`, the last use of a shared directory is only the latest that its coldness allows. */
const isUseBlurred = (/** @type {TreeNode} */ node) => report.isSplit && node.sharedUse > 0;

/** "2024-03", "before 2023-12" or "2026-10 or later". @param {TreeNode} node */
function lastUseText(node) {
  const [month, firstWarm] = [lastUseOf(node), report.coldAges[0][2]];
  if (month === 0 || !isUseBlurred(node)) return monthText(month);
  return month < firstWarm ? `before ${monthText(month + 1)}` : `${monthText(firstWarm)} or later`;
}

/** "unused 5 years" or "in use". A scan that may lack newer files can call nothing unused. @param {TreeNode} node */
function idleWords(node) {
  const month = lastUseOf(node);
  if (month === 0 || report.coldRefusal) return monthText(month);
  return idleTime(month) ? `${UNUSED} ${idleTime(month)}` : IN_USE;
}

/** "5 years" or "2 months" since a month ended, rounded down; nothing if it is less. @param {number} month */
function idleTime(month) {
  const end = new Date(0).setUTCFullYear(0, month + 1, 1) / 1000;
  const days = (report.now - end) / 86400;
  if (month === 0 || days < 30) return "";
  return days < 365 ? counted(Math.min(11, Math.floor(days / 30)), "month") : counted(Math.floor(days / 365), "year");
}

/** @param {Facet} facet @param {number} index It is -1 for none. */
const valueLabel = (facet, index) => report.values[facet][index]?.[1] ?? "";

/** The label, with the months that an age stands for. @param {Facet} facet @param {number} index */
function longValueLabel(facet, index) {
  const months = facet === "age" && report.ageMonths[index];
  return months ? `${valueLabel(facet, index)} (${months})` : valueLabel(facet, index);
}

/** What a node is called among its siblings. @param {TreeNode} node */
function nodeLabel(node) {
  if (node.id === TOP) return "Everything";
  if (node.role === MERGED) return counted(node.merged, "smaller directory", "smaller directories");
  if (node.role !== OWN) return node.name;
  // A directory's own entry, without what it holds, is counted in its parent.
  const kinds = cells.kind.subarray(node.firstCell, node.endCell);
  if (kinds.every((kind) => kind === DIRECTORY_KIND)) return "the subdirectories themselves";
  if (node.parent?.sharedUse) return "this page’s files here";
  return node.parent?.children.some((sibling) => sibling.role === FILE) ? "other files here" : "files here";
}

/** Whether the node is a directory or file, rather than a group of them. @param {TreeNode} node */
const hasName = (node) => node.role === DIRECTORY || node.role === FILE;

/** The path, with what a nameless node stands for after it. @param {TreeNode} node */
const fullLabel = (node) => (hasName(node) ? pathOf(node) || nodeLabel(node) : `${pathOf(node)} (${nodeLabel(node)})`);

/** "new", "moved" and the like, or nothing. @param {TreeNode} node */
const fateOf = (node) => report.fateWords[node.role === OWN && isGone(node) ? NO_LONGER_HERE : node.fate];

/** A node's change, which is not known for every named file. @param {TreeNode} node */
const nodeChangeText = (node) => (hidesChange(node) ? "?" : changeText(changeOf(node)));

/** The cells of a breakdown that hold data and fail a filter. Entries of directories are no data. @param {TreeNode} node */
function* filteredOutCells({ firstCell, endCell }) {
  for (let cell = firstCell; cell < endCell; cell++) {
    const isData = cells.kind[cell] !== DIRECTORY_KIND && anyOfThree(cells.sums, cell * COLUMNS);
    if (isData && failedFilters[cell]) yield cell;
  }
}

/** Whether an outline's figures, which are its whole, may include what fails the filters. @param {TreeNode} node */
function mayCountTooMuch(node) {
  const merged = isFiltered() && isOutline(node) && lineage(node).find(({ role }) => role === MERGED);
  return Boolean(merged && !filteredOutCells(merged).next().done);
}

/** What a directory holds beyond what its row is said to be of, or nothing. @param {TreeNode} node */
function alsoHolds(node) {
  if (mayCountTooMuch(node)) return "may hold others’ data";
  const more = isFiltered() && !isOutline(node) ? [...filteredOutCells(node)] : [];
  if (more.length === 0) return node.sharedUse ? report.sharedWords : "";
  const chosen = view.filters.owner;
  const hasOthers = chosen.length > 0 && more.some((cell) => !chosen.includes(cells.owner[cell]));
  const whole = node.sharedUse ? "" : `: ${amountWithUnit(wholeAmountOf(node))} in all`;
  return `also holds ${hasOthers ? "others’" : "other"} data${whole}`;
}
