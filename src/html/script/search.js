// Finds directories and named files by plain text, in any case. Text with a slash is looked for in whole paths.

const [UNMATCHED, HOLDS_MATCH, IN_MATCH, MATCH] = [0, 1, 2, 3];
const SEARCH_CLASSES = ["unmatched", "holds-match", "", "match"];

/** How each node stands to the search. */
const searchMarks = new Uint8Array(nodes.length);

/** @param {TreeNode} node */
const searchClass = (node) => (view.search ? SEARCH_CLASSES[searchMarks[node.id]] : "");

/** Marks every node, and gives the matches that pass the filters. */
function findMatches() {
  searchMarks.fill(UNMATCHED);
  const wanted = view.search.toLowerCase();
  /** @type {TreeNode[]} */
  const matches = [];
  if (wanted === "") return matches;
  // A match that ends in a node's name can reach only this far back into its parent's path.
  const reach = wanted.includes("/") ? wanted.length - 1 : 0;
  const tails = [""];
  for (const node of nodes) {
    if (!node.parent) continue;
    const text = tails[node.parent.id] + node.name.toLowerCase();
    tails[node.id] = reach > 0 ? text.slice(-reach) : "";
    if (text.includes(wanted) && (holdsAnything(node) || (showsChange() && holdsAnything(node, OLD)))) {
      searchMarks[node.id] = MATCH;
      matches.push(node);
    } else if (searchMarks[node.parent.id] >= IN_MATCH) searchMarks[node.id] = IN_MATCH;
  }
  for (const match of matches) {
    for (let node = match.parent; node && searchMarks[node.id] === UNMATCHED; node = node.parent) {
      searchMarks[node.id] = HOLDS_MATCH;
    }
  }
  return matches;
}

/** A match inside another is not counted twice. @param {TreeNode[]} matches */
function searchSummary(matches) {
  const topmost = matches.filter(({ parent }) => !parent || searchMarks[parent.id] < IN_MATCH);
  const amount = topmost.reduce((sum, node) => sum + amountOf(node), 0);
  return matches.length === 0
    ? "No match"
    : `${counted(matches.length, "match", "matches")}, ${amountWithUnit(amount)}`;
}

/** @param {TreeNode[]} matches */
function searchCard(matches) {
  const isPartial = nodes.some((node) => node.role === MERGED || node.hidesFiles);
  return drawCard({
    id: "matches",
    title: "Search results",
    lead: [`In the whole report, for “${view.search}”`],
    items: largestFirst(matches, (node) => amountOf(node)),
    columns: [
      { name: "name", heading: "Path", cell: (node) => pathLink(node, nodes[TOP]) },
      amountColumn(sizeMeasure()),
      amountColumn(FILES),
      ownerColumn(),
      lastUseColumn(),
    ],
    record: nodeRecord,
    firstRows: 8,
    empty: "Nothing matches.",
    notes: [
      report.namesFiles
        ? "A scan names only the large files, so small ones are not found."
        : "This scan names no files.",
      isPartial &&
        "The page holds only the largest directories and files, so there may be more matches among the rest.",
    ],
  });
}
