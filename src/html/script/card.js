// The frame that every list has: a heading, a table that shows its first rows, notes, and export as CSV.

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} name Its class in the style sheet.
 * @property {Node | string} heading
 * @property {(item: Item) => Node | string} cell
 * @property {string} [order] For `aria-sort`.
 */

/**
 * @template Item
 * @typedef {object} Card
 * @property {string} id
 * @property {string} title
 * @property {string[]} [warnings] They stand above the list, and go with its CSV.
 * @property {(Node | string)[]} [lead] The sentence below the title.
 * @property {Item[]} items
 * @property {(Column<Item> | false)[]} columns
 * @property {(item: Item) => Record<string, Field>} record The item as a line of CSV.
 * @property {number} firstRows
 * @property {string} empty What to say if there are no items.
 * @property {(string | (Node | string)[] | false | null)[]} [notes]
 * @property {string | false} [partial] What the list lacks, for its CSV.
 * @property {string} [about] What was asked, where the title does not say it all.
 * @property {string} [scope] The directory that the list is of, if that is not the current one.
 * @property {string} [fileWord] What tells its saved file from others of the same list.
 */

/** How many rows "Show more" adds. */
const MORE_ROWS = 50;
/** The rows that the reader has asked for beyond the first, by card. @type {Map<string, number>} */
const extraRows = new Map();

/** @param {string} name Its class. @param {(Node | string)[]} children */
const span = (name, ...children) => htmlElement("span", { class: name }, ...children);

/** @param {number} part @param {number} whole @param {string} colour */
function bar(part, whole, colour = "") {
  const filled = span(colour);
  filled.style.width = part > 0 ? `max(2px, ${(100 * part) / whole}%)` : "0";
  return span("bar", filled);
}

/** A remark after a name. @param {string} colour @param {string} words */
const badge = (colour, words) => (words ? span("remark", "  ", span(`badge ${colour}`, words)) : "");

/** A node's name, as a link to its directory. @param {TreeNode} node @param {string} name @param {string} folder */
function nodeLink(node, name, folder = "") {
  const directory = directoryOf(node, isFiltered());
  const content = [span("folder", folder), span(hasName(node) ? "own-name" : "group-name", name)];
  const open = () => {
    if (node.role === MERGED) return explainEnd(node);
    go({ directory });
    if (byId("graph").getBoundingClientRect().top < 0) byId("explorer").scrollIntoView();
  };
  const isHere = directory === view.directory && node.role !== MERGED;
  const link = isHere ? span("here", ...content) : button({ class: "link" }, open, ...content);
  return span("place", link, badge(node.fate === MOVED ? "plain" : isGone(node) ? "shrank" : "grew", fateOf(node)));
}

/** A column's heading as a button that sorts. @template Item @param {Column<Item>} column @param {string} id
 * @param {Partial<View>} change @param {string} [order] */
const sortingColumn = (column, id, change, order) => ({
  ...column,
  heading: button({ "data-focus": `${id}-${column.name}` }, () => go(change), column.heading),
  order,
});

/** `nodeLink`, with the path from `base` on. @param {TreeNode} node */
function pathLink(node, base = view.directory) {
  const path = pathOf(node, base);
  if (!hasName(node)) return nodeLink(node, nodeLabel(node), path && `${path} `);
  const nameStart = path.lastIndexOf("/", path.length - 2) + 1;
  return nodeLink(node, path.slice(nameStart) || "all of this directory", path.slice(0, nameStart));
}

/** @template Item @param {Card<Item>} card */
function exportButtons(card) {
  const { title, items } = card;
  const copy = () => copyText(csvText(card), `${counted(items.length, "row")} as CSV`);
  const save = () => saveCsv(csvText(card), csvFileName(card));
  return span(
    "export",
    button({ class: "copy", "aria-label": `Copy “${title}” as CSV` }, copy, "Copy"),
    button({ class: "save", "aria-label": `Save “${title}” as CSV` }, save, "Save CSV"),
  );
}

/** @template Item @param {Card<Item>} card @param {Item[]} shown */
function cardTable(card, shown) {
  const columns = card.columns.filter((column) => column !== false);
  const headings = columns.map(({ name, heading, order }) =>
    htmlElement("th", { class: name, scope: "col", "aria-sort": order }, heading),
  );
  const rows = shown.map((item) =>
    htmlElement("tr", {}, ...columns.map(({ name, cell }) => htmlElement("td", { class: name }, cell(item)))),
  );
  const head = htmlElement("thead", {}, htmlElement("tr", {}, ...headings));
  return htmlElement("table", { "aria-label": card.title }, head, htmlElement("tbody", {}, ...rows));
}

/** @template Item @param {Card<Item>} card @returns {HTMLElement} */
function drawCard(card) {
  const { id, items } = card;
  const extra = extraRows.get(id) ?? 0;
  // A button that stands for one row would take as much room as the row.
  const shown = items.length === card.firstRows + extra + 1 ? items : items.slice(0, card.firstRows + extra);
  const heading = htmlElement(
    "header",
    {},
    htmlElement("h2", {}, card.title),
    items.length > 0 ? exportButtons(card) : "",
  );
  const section = htmlElement("section", { id, class: "card" }, heading);
  for (const text of card.warnings ?? []) section.append(htmlElement("p", { class: "warning" }, text));
  if (card.lead) section.append(htmlElement("p", { class: "lead" }, ...card.lead));
  section.append(items.length > 0 ? cardTable(card, shown) : htmlElement("p", { class: "empty" }, card.empty));
  const showMore = () => {
    extraRows.set(id, extra + MORE_ROWS);
    const longer = drawCard(card);
    section.replaceWith(longer);
    const firstNewRow = longer.querySelectorAll("tbody tr")[shown.length];
    (firstNewRow.querySelector("button") ?? longer.querySelector("button"))?.focus({ preventScroll: true });
  };
  if (shown.length < items.length) {
    section.append(button({ class: "more link" }, showMore, `${withCommas(items.length - shown.length)} more`));
  }
  for (const note of card.notes ?? []) if (note) section.append(htmlElement("p", { class: "note" }, ...[note].flat()));
  return section;
}
