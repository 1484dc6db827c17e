// What stands above the graph: the totals, the breadcrumb, the filters in force, and the choices.

const COLOURING_NAMES = { age: LAST_USE, owner: "Owner", kind: "Kind", change: "Change", none: "" };
const FILTER_NAMES = { owner: "Owner", age: LAST_USE, kind: "Kind", state: "Stored" };

/** @param {Facet} facet @param {number} index */
const filterLabel = (facet, index) => `${FILTER_NAMES[facet]}: ${longValueLabel(facet, index)}`;

/** The totals as Rust wrote them, to put back when the filters are cleared. */
const unfilteredTotals = [...byId("totals").children];

/** The totals at the top are of the whole report, but they follow the filters. */
function renderTotals() {
  if (!isFiltered()) return byId("totals").replaceChildren(...unfilteredTotals);
  /** @param {string} name @param {Node | string} figure @param {string} remark */
  const tile = (name, figure, remark) =>
    htmlElement("div", {}, htmlElement("dt", {}, name), htmlElement("dd", {}, figure), htmlElement("dd", {}, remark));
  const tiles = sumsOf(nodes[TOP]).map((amount, measure) =>
    tile(
      MEASURE_NAMES[measure],
      amountText(amount, measure),
      `filtered, of ${amountText(unfiltered.sums[measure], measure)}`,
    ),
  );
  const change = changeCell(rowOf(nodes[TOP]), KB);
  byId("totals").replaceChildren(...tiles, showsChange() ? tile("Change", change, "filtered") : "");
}

function renderBreadcrumb() {
  const { directory } = view;
  const line = [
    ...(hasSeveralRoots || directory.id === TOP ? [nodes[TOP]] : []),
    ...lineage(directory).filter(hasName),
  ];
  const crumbs = line.map((node) =>
    button(
      { "aria-current": node === directory && "location", class: node.id === TOP && "top" },
      () => go({ directory: node }),
      nodeLabel(node),
    ),
  );
  const up = { class: "up-button", "data-focus": "up", "aria-label": "Up one directory", disabled: !parentDirectory() };
  const copy = () => copyText(pathOf(directory), "the path");
  const size = amountText(amountOf(directory, sizeMeasure()), sizeMeasure());
  const files = ` in ${counted(amountOf(directory, FILES), "file")}`;
  byId("place").replaceChildren(
    button(up, goUp, "↑"),
    htmlElement("nav", { id: "breadcrumb", "aria-label": "Path" }, ...crumbs),
    directory.id === TOP ? "" : button({ id: "copy-path" }, copy, "Copy path"),
    button(
      { id: "copy-link" },
      () => copyText(location.href.split("#")[0] + urlFragment(urlOfView()), "the link to this view"),
      "Copy link",
    ),
    // At the start, the totals just above say it already.
    directory === startNode && !isFiltered()
      ? ""
      : htmlElement("span", { id: "here" }, htmlElement("b", {}, size), files),
  );
}

/** A deep path does not fit on a phone, and its end says where the reader is. */
function showEndOfPath() {
  byId("breadcrumb").scrollTop = byId("breadcrumb").scrollHeight;
}

function renderFilters() {
  const chips = FACETS.flatMap((facet) =>
    view.filters[facet].map((index) => {
      const label = filterLabel(facet, index);
      return button(
        { class: "chip", "aria-label": `Remove the filter ${label}` },
        () => toggleFilter(facet, index),
        label,
      );
    }),
  );
  const clear = button(
    { id: "clear-filters", class: "link" },
    () => go({ filters: FIRST_VIEW.filters }),
    "Show everything",
  );
  byId("filters").replaceChildren(...(chips.length > 0 ? [span("faint", "Showing only"), ...chips, clear] : []));
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} title
 * @param {[string, string, boolean, Partial<View>][]} choices
 */
function chooser(title, choices) {
  const buttons = choices.map(([id, label, isChosen, change]) =>
    button({ id, "data-focus": id, "aria-pressed": String(isChosen) }, () => go(change), label),
  );
  return htmlElement(
    "div",
    { class: "chooser", role: "group", "aria-label": title },
    span("faint", title),
    span("choices", ...buttons),
  );
}

function renderChoosers() {
  const widths = chooser(
    "Width",
    MEASURE_KEYS.map((key, measure) => [`width-${key}`, MEASURE_NAMES[measure], measure === view.measure, { measure }]),
  );
  const offered = COLOURINGS.length > 1 ? COLOURINGS : [];
  const colours = chooser(
    "Colour",
    offered.map((by) => [`colour-${by}`, COLOURING_NAMES[by], by === view.colouring, { colouring: by }]),
  );
  byId("choosers").replaceChildren(widths, offered.length > 0 ? colours : "");
}

function renderWarnings() {
  const warnings = [...linkProblems];
  if (report.hasOld && !showsChange())
    warnings.push(["The old scan lacks the tags for this filter, so change is not shown."]);
  byId("warnings").replaceChildren(...warnings.map((parts) => htmlElement("p", { class: "warning" }, ...parts)));
}

/** The box is made once, so that typing in it is never disturbed. */
function makeSearchBox() {
  const box = searchInput(hasFacet("owner") ? "Search names, owners, *.nc" : "Search names and paths");
  // Back undoes a whole search, not one letter of it.
  box.addEventListener("input", () => go({ search: box.value }, view.search && box.value ? "replace" : "push"));
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") document.querySelector("#matches")?.scrollIntoView({ block: "nearest" });
  });
  return box;
}
