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

/** @param {number} part @param {number} whole */
const shareText = (part, whole) => percent(part, whole, 1);

/** "2024-03", or nothing for no month. @param {number} month */
const monthText = (month) =>
  month === 0 ? "" : `${String(Math.floor(month / 12)).padStart(4, "0")}-${String((month % 12) + 1).padStart(2, "0")}`;

/** "5 years" or "2 months" since a month ended, rounded down; nothing if it is less. @param {number} month */
function idleTime(month) {
  const end = new Date(0).setUTCFullYear(0, month + 1, 1) / 1000;
  const days = (report.now - end) / 86400;
  if (month === 0 || days < 30) return "";
  return days < 365 ? counted(Math.min(11, Math.floor(days / 30)), "month") : counted(Math.floor(days / 365), "year");
}

/** @param {Facet} facet @param {number} index It is -1 for none. */
const valueLabel = (facet, index) => report.values[facet][index]?.[1] ?? "";

/** What a node is called among its siblings. @param {TreeNode} node */
function nodeLabel(node) {
  if (node.id === TOP) return "Everything";
  if (node.role === MERGED) return counted(node.merged, "smaller directory", "smaller directories");
  if (node.role !== OWN) return node.name;
  // A directory's own entry, without what it holds, is counted in its parent.
  const kinds = cells.kind.subarray(node.firstCell, node.endCell);
  if (kinds.every((kind) => report.values.kind[kind][0] === "type d")) return "the subdirectories themselves";
  return node.parent?.children.some((sibling) => sibling.role === FILE) ? "other files here" : "files here";
}

/** Whether the node is a directory or file, rather than a group of them. @param {TreeNode} node */
const hasName = (node) => node.role === DIRECTORY || node.role === FILE;

/** The path, with what a nameless node stands for after it. @param {TreeNode} node */
const fullLabel = (node) => (hasName(node) ? pathOf(node) || nodeLabel(node) : `${pathOf(node)} (${nodeLabel(node)})`);

/**
 * "new", "deleted" and the like, or nothing. A file that has left the scan may only have become too small to
 * be named, so it is never called deleted.
 * @param {TreeNode} node
 */
function fateOf(node) {
  if (isGone(node)) return node.role === DIRECTORY ? report.goneWord : "gone";
  return isNew(node) && hasName(node) ? "new" : "";
}
