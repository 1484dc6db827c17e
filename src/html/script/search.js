// Finds directories, named files, owners and kinds by plain text, in any case. Text with a slash is looked for
// in whole paths, and text with a star is also tried as a pattern for the last whole names of a path.

const [UNMATCHED, HOLDS_MATCH, IN_MATCH, MATCH] = [0, 1, 2, 3];
const SEARCH_CLASSES = ["unmatched", "holds-match", "", "match"];

/** How each node stands to the search. */
const searchMarks = new Uint8Array(nodes.length);

/** @param {TreeNode} node */
const searchClass = (node) => (view.search.trim() ? SEARCH_CLASSES[searchMarks[node.id]] : "");

/** Neither case nor a blank at either end of a name counts. @param {string} text */
const simplified = (text) =>
  (/\s/.test(text)
    ? text
        .split("/")
        .map((name) => name.trim())
        .join("/")
    : text
  ).toLowerCase();

/** The simplified name of each node. It is made at the first search. @type {string[]} */
let searchNames = [];

/** Whether a whole name fits a pattern. @param {string} name @param {string[]} pieces What is between the stars. */
function fitsPattern(name, pieces) {
  if (pieces.length === 1) return name === pieces[0];
  if (!name.startsWith(pieces[0])) return false;
  let at = pieces[0].length;
  for (let index = 1; index < pieces.length - 1; index++) {
    at = name.indexOf(pieces[index], at);
    if (at < 0) return false;
    at += pieces[index].length;
  }
  const last = pieces[pieces.length - 1];
  return name.endsWith(last) && name.length - last.length >= at;
}

/** A test of whether a node's path ends in names that fit a text such as "climate/run*". @param {string} wanted */
function pathTest(wanted) {
  const lastFirst = wanted.split("/").filter(Boolean).reverse().map((pattern) => pattern.split("*"));
  /** @param {number} id */
  return (id) => {
    if (wanted.endsWith("/") && nodes[id].role !== DIRECTORY) return false;
    let fitted = 0;
    for (let step = id; step !== TOP; step = parentIds[step]) {
      // A file among the smaller directories has several names, and a MERGED node has none.
      for (const name of searchNames[step].split("/").filter(Boolean).reverse()) {
        if (!fitsPattern(name, lastFirst[fitted])) return false;
        if (++fitted === lastFirst.length) return true;
      }
    }
    return false;
  };
}

/** The indexes of a facet's values that the search finds. @param {Facet} facet */
function matchingValues(facet) {
  const wanted = simplified(withEscapedBackslashes(view.search));
  const isFound = (/** @type {string} */ label) => label.includes(wanted) || fitsPattern(label, wanted.split("*"));
  const values = wanted && hasFacet(facet) ? report.values[facet] : [];
  return values.flatMap(([, label], index) => (!label.startsWith("(") && isFound(simplified(label)) ? index : []));
}

/** @typedef {{facet: Facet, index: number, amount: number}} FoundValue */

/** The owners and kinds that the search finds and that can be filtered by. @returns {FoundValue[]} */
function findValues() {
  return /** @type {Facet[]} */ (["owner", "kind"]).flatMap((facet) => {
    const indexes = new Set(matchingValues(facet));
    const shares = indexes.size > 0 ? sharesOf(nodes[TOP], facet).filter(({ index }) => indexes.has(index)) : [];
    const found = shares.map(({ index, sums }) => ({ facet, index, amount: sums[view.measure] }));
    return largestFirst(found, ({ amount }) => amount);
  });
}

/** Marks every node, and gives the matches that pass the filters. */
function findMatches() {
  searchMarks.fill(UNMATCHED);
  const wanted = simplified(withEscapedBackslashes(view.search));
  /** @type {TreeNode[]} */
  const matches = [];
  if (wanted === "") return matches;
  if (searchNames.length === 0) searchNames = nodes.map(({ name }) => simplified(name));
  const fitsPath = wanted.includes("*") ? pathTest(wanted) : undefined;
  // A rare owner has no filter, so is found by the topmost directories that are mainly theirs.
  const rareOwners = new Set(matchingValues("owner").filter((index) => !canFilterBy("owner", index)));
  // A match that ends in a node's name can reach only this far back into its parent's path.
  const reach = wanted.includes("/") ? wanted.length - 1 : 0;
  const tails = new Array(nodes.length).fill("");
  for (let id = TOP + 1; id < nodes.length; id++) {
    const [name, parent] = [searchNames[id], parentIds[id]];
    const isInMatch = searchMarks[parent] >= IN_MATCH;
    const text = tails[parent] + name;
    if (reach > 0) tails[id] = text.slice(-reach);
    const isFound =
      name !== "" &&
      (text.includes(wanted) ||
        fitsPath?.(id) ||
        (rareOwners.size > 0 && !isInMatch && rareOwners.has(nodes[id].mainOwners[KB])));
    if (isFound && isListed(nodes[id])) {
      searchMarks[id] = MATCH;
      matches.push(nodes[id]);
    } else if (isInMatch) searchMarks[id] = IN_MATCH;
  }
  for (const match of matches) {
    for (let node = match.parent; node && searchMarks[node.id] === UNMATCHED; node = node.parent) {
      searchMarks[node.id] = HOLDS_MATCH;
    }
  }
  return matches;
}

/** A match inside another is not counted twice. @param {TreeNode[]} matches @param {FoundValue[]} values */
function searchSummary(matches, values) {
  const topmost = matches.filter(({ parent }) => !parent || searchMarks[parent.id] < IN_MATCH);
  const amount = topmost.reduce((sum, node) => sum + amountOf(node), 0);
  const counts = ["owner", "kind"].flatMap((facet) => {
    const count = values.filter((value) => value.facet === facet).length;
    return count > 0 ? counted(count, facet) : [];
  });
  if (matches.length > 0) counts.push(`${counted(matches.length, "match", "matches")}, ${amountWithUnit(amount)}`);
  return counts.join("; ") || "No match";
}

const MOST_FOUND_VALUES = 12;

/** Buttons that end the search, and filter the page instead. @param {FoundValue[]} values */
function foundValueButtons(values) {
  const buttons = values.slice(0, MOST_FOUND_VALUES).map(({ facet, index, amount }) => {
    const filter = () => go({ directory: startNode, search: "", filters: { ...view.filters, [facet]: [index] } });
    return button({ class: "found" }, filter, `${filterLabel(facet, index)} · ${amountWithUnit(amount)}`);
  });
  const more = values.length - buttons.length;
  return span("found-values", ...buttons, more > 0 ? `and ${withCommas(more)} more` : "");
}

/** What there is to say of a whole path that the page lacks. */
function missingPathNote() {
  const path = view.search.trim();
  const { directory, isFound } = descendTo(path);
  const isBeyondPage = !isFound && !path.includes("*") && directory.id !== TOP && countUnnamed(directory) > 0;
  return isBeyondPage && whyNotOnPage(path, directory);
}

/** @param {TreeNode[]} matches @param {FoundValue[]} values */
function searchCard(matches, values) {
  const isPartial = HAS_MERGED || FILE_HIDERS.length > 0 || (isFiltered() && inOutline.includes(1));
  return drawCard({
    id: "matches",
    title: "Search results",
    lead: [`In the whole report, for “${view.search.trim()}”`, foundValueButtons(values)],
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
    empty: values.length > 0 ? "No name or path matches." : "Nothing matches.",
    about: view.search,
    scope: pathOf(startNode),
    partial: isPartial && "the page holds only the largest directories and files",
    notes: [
      matches.length === 0 && missingPathNote(),
      report.namesFiles
        ? "A scan names only the large files, so small ones are not found."
        : "This scan names no files.",
      isPartial &&
        "The page holds only the largest directories and files, so there may be more matches among the rest.",
    ],
  });
}
