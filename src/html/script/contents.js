// The sortable table of what the current directory holds, and the columns that other lists of nodes share.

/** @param {number} measure @returns {Column<TreeNode>} */
const amountColumn = (measure) => ({
  name: measure === FILES ? "files" : "size",
  heading: MEASURE_NAMES[measure],
  cell: (node) => span(amountOf(node, measure) === 1 ? "one" : "", amountText(amountOf(node, measure), measure)),
});

/** The measure of size to show, also while the width is files. */
const sizeMeasure = () => (view.measure === BYTES ? BYTES : KB);

/** An owner's name, which filters the page. @param {number} index It is -1 for none. */
function ownerButton(index) {
  const title = valueLabel("owner", index);
  if (isOutline(view.directory) || !canFilterBy("owner", index)) return htmlElement("span", { title }, title);
  return button({ class: "quiet", tabindex: -1, title }, () => toggleFilter("owner", index), title);
}

/** @returns {Column<TreeNode> | false} */
const ownerColumn = (heading = "Main owner") =>
  hasFacet("owner") && { name: "owner", heading, cell: (node) => ownerButton(mainOwnerOf(node)) };

/** @returns {Column<TreeNode> | false} */
const lastUseColumn = () =>
  hasFacet("age") && {
    name: "used",
    heading: LAST_USE,
    cell(node) {
      const month = lastUseOf(node);
      return month === 0 ? "" : span("month", swatch(`age${ageOfMonth(month)}`), lastUseText(node));
    },
  };

/** A change, and below it the parts that have to do with tape. @param {number[] | Float64Array} row */
function changeCell(row, measure = view.measure) {
  const change = row[measure] - row[OLD + measure];
  const text = changeText(change, (amount) => amountText(amount, measure));
  const parts = tapeWords(row, measure).map((words) => htmlElement("small", {}, words));
  return span("", span(change > 0 ? "up" : change < 0 ? "down" : "faint", text), ...parts);
}

/** @param {TreeNode} node */
const nodeChangeCell = (node) => (hidesChange(node) ? nodeChangeText(node) : changeCell(rowOf(node)));

/** @param {TreeNode} node */
function ageBar(node) {
  const ages = agesOf(node);
  const parts = [...ages.keys()].filter((age) => ages[age] > 0);
  if (parts.length === 0) return "";
  const label = parts.map((age) => `${longValueLabel("age", age)}: ${shareText(ages[age], amountOf(node))}`).join("\n");
  const element = htmlElement("span", { class: "age-bar", role: "img", title: label });
  element.style.background = ageGradient(ages);
  return element;
}

/** The sum of the age classes, each weighted by its rank. An outline has only its newest. @param {TreeNode} node */
const meanAgeRank = (node) =>
  isOutline(node)
    ? ageOfMonth(lastUseOf(node)) % UNKNOWN_AGE
    : agesOf(node).reduce((sum, amount, age) => sum + amount * (age % UNKNOWN_AGE), 0) / (amountOf(node) || 1);

/**
 * What each column sorts by. Its usual order is ascending in this.
 * @type {Record<string, (node: TreeNode) => Field>}
 */
const SORT_KEYS = {
  name: (node) => (hasName(node) ? node.name : "\uffff"),
  size: (node) => -amountOf(node, sizeMeasure()),
  share: (node) => -amountOf(node),
  files: (node) => -amountOf(node, FILES),
  ages: (node) => -meanAgeRank(node),
  owner: (node) => valueLabel("owner", mainOwnerOf(node)) || "\uffff",
  used: (node) => lastUseOf(node) || Infinity,
  change: (node) => (showsChange() ? -changeOf(node) : 0),
};

function sortOrder() {
  const name = view.sort.replace(/^-/, "");
  if (Object.hasOwn(SORT_KEYS, name)) return { name, sign: name === view.sort ? 1 : -1 };
  return { name: view.measure === FILES ? "files" : "size", sign: 1 };
}

/** @param {TreeNode[]} children */
function sortedContents(children) {
  const { name, sign } = sortOrder();
  return children
    .map((node) => ({ node, key: SORT_KEYS[name](node), amount: amountOf(node) }))
    .sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : b.amount - a.amount))
    .map(({ node }) => node);
}

/** Turns a column's heading into the button that sorts by it. @param {Column<TreeNode>} column */
function sortable(column) {
  const { name, sign } = sortOrder();
  const isSorted = name === column.name;
  const sort = isSorted && sign > 0 ? `-${column.name}` : column.name;
  const isAscending = ["name", "owner", "used"].includes(name) === sign > 0;
  return sortingColumn(column, "sort", { sort }, isSorted ? (isAscending ? "ascending" : "descending") : undefined);
}

/** Under a filter, the owner with the most may be hidden among those that were folded together. */
const rareOwnersNote = () =>
  report.rareOwners >= 0 &&
  isFiltered() &&
  "Under a filter, the rare owners count as one, so a main owner may be inexact.";

function contentsCard() {
  const { directory } = view;
  const whole = amountOf(directory);
  const children = childrenOf(directory).filter(isListed);
  /** @type {(Column<TreeNode> | false)[]} */
  const columns = [
    { name: "name", heading: "Name", cell: (node) => nodeLink(node, nodeLabel(node)) },
    amountColumn(sizeMeasure()),
    {
      name: "share",
      heading: "Share",
      cell: (node) => span("with-bar", bar(amountOf(node), whole), span("percent", shareText(amountOf(node), whole))),
    },
    amountColumn(FILES),
    hasFacet("age") && !isOutline(directory) && { name: "ages", heading: "Ages", cell: ageBar },
    ownerColumn(),
    lastUseColumn(),
    showsChange() && { name: "change", heading: "Change", cell: nodeChangeCell },
  ];
  const merged = children.find((node) => node.role === MERGED);
  return drawCard({
    id: "contents",
    title: "In this directory",
    items: sortedContents(children),
    columns: columns.map((column) => column && sortable(column)),
    record: nodeRecord,
    firstRows: 12,
    empty: emptyGraphText(),
    notes: [
      merged ? whyMerged(merged) : null,
      merged !== undefined && isFiltered() && "Their number is counted without the filters.",
      hasFacet("age") && isFiltered() && `${LAST_USE} is that of all files in a directory, whatever the filters.`,
      rareOwnersNote(),
    ],
  });
}
