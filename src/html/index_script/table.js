// Lets the reader of the index sort its table by any column, and search it by name.

const card = byId("pages");
const body = /** @type {HTMLTableSectionElement} */ (card.querySelector("tbody"));
const headings = [...card.querySelectorAll("th")];
const rows = [...body.rows];
const firstOrder = card.dataset.order ?? "";
/** It puts "lab9" before "lab10". */
const collator = new Intl.Collator("en", { numeric: true });

const searchBox = searchInput("Search");
const searchStatus = htmlElement("span", { id: "search-status", role: "status" });
/** The class of the column that sorts, with "-" before it for the reverse of its usual order. */
let order = firstOrder;

/** @param {HTMLTableRowElement} row */
const nameOf = (row) => row.cells[0].textContent ?? "";

/** Names rise, and figures fall. @param {number} column */
function sortedRows(column) {
  const keyed = rows.map((row) => ({
    row,
    name: nameOf(row),
    number: Number(row.cells[column].querySelector("data")?.value),
  }));
  keyed.sort((a, b) => (column === 0 ? collator.compare(a.name, b.name) : b.number - a.number));
  return keyed.map(({ row }) => row);
}

function render() {
  const isReversed = order.startsWith("-");
  const column = headings.findIndex(({ className }) => className === order.slice(Number(isReversed)));
  const sorted = column < 0 ? rows : sortedRows(column);
  const wanted = searchBox.value.trim().toLowerCase();
  const shown = sorted.filter((row) => nameOf(row).toLowerCase().includes(wanted));
  const fragment = new DocumentFragment();
  for (const row of isReversed ? shown.reverse() : shown) fragment.append(row);
  body.replaceChildren(fragment);
  const direction = (column === 0) !== isReversed ? "ascending" : "descending";
  headings.forEach((heading, index) => setAttributes(heading, { "aria-sort": index === column && direction }));
  searchStatus.textContent = wanted && `${withCommas(shown.length)} of ${counted(rows.length, "page")}`;
}

/** @param {"push" | "replace"} step */
function record(step) {
  writeUrlState({ sort: order === firstOrder ? "" : order, search: searchBox.value }, step);
  render();
}

for (const heading of headings) {
  const sort = () => {
    order = order === heading.className ? `-${order}` : heading.className;
    record("push");
  };
  heading.append(button({}, sort, ...heading.childNodes));
}
searchBox.addEventListener("input", () => record("replace"));
card.querySelector("h2")?.after(htmlElement("span", { id: "finder" }, searchStatus, searchBox));
followUrlState((state) => {
  order = state.get("sort") ?? firstOrder;
  searchBox.value = state.get("search") ?? "";
  render();
});
