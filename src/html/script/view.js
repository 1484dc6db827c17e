// What the reader has chosen to see, and its spelling in the URL.

/** @typedef {"age" | "owner" | "kind" | "change" | "none"} Colouring */

/**
 * @typedef {object} View
 * @property {TreeNode} directory
 * @property {number[]} ranks The first and the last child by size that the graph is zoomed to, from 1; or none.
 * @property {number} measure KB, FILES or BYTES.
 * @property {Colouring} colouring
 * @property {Record<Facet, number[]>} filters The chosen values of each facet. None chosen means all.
 * @property {number} coldAge An index into `report.coldAges`.
 * @property {string} search
 * @property {string} sort A column of the table of contents, with "-" before it for the reverse of its usual order.
 * @property {string} ranking The same for the lists of owners and kinds: "", "change" or "-change".
 */

const MEASURE_KEYS = ["kb", "files", "bytes"];

/** @type {Colouring[]} Those that the data allows. The first is the default. */
const COLOURINGS = /** @type {Colouring[]} */ (["age", "owner", "kind", "change"]).filter((colouring) =>
  colouring === "change" ? report.hasOld : hasFacet(/** @type {Facet} */ (colouring)),
);

/** @type {View} */
const FIRST_VIEW = {
  directory: startNode,
  ranks: [],
  measure: KB,
  colouring: COLOURINGS[0] ?? "none",
  filters: { owner: [], age: [], kind: [], state: [] },
  coldAge: report.usualColdAge,
  search: "",
  sort: "",
  ranking: "",
};

let view = FIRST_VIEW;
/** What was asked for that the page does not have. @type {(Node | string)[][]} */
let linkProblems = [];

/** The deepest directory of the page that is on this path, and whether that is all of it. @param {string} path */
function descendTo(path) {
  let directory = nodes[TOP];
  for (const [name] of path.matchAll(/[^/]*\/|[^/]+$/g)) {
    const frame = name.endsWith("/") ? name : `${name}/`;
    const children = directory.children.flatMap((node) => (node.role === MERGED ? node.children : node));
    const child = children.find((node) => node.role === DIRECTORY && node.name === frame);
    if (!child) return { directory, isFound: false };
    directory = child;
  }
  return { directory, isFound: true };
}

/** @param {string} path */
function directoryAt(path) {
  const { directory, isFound } = descendTo(path);
  if (isFound) return directory;
  // Above the start there is only the way down to it.
  const shown = directory.id < startNode.id ? startNode : directory;
  linkProblems.push([...whyNotOnPage(path, directory), ` This is ${fullLabel(shown)} instead.`]);
  return shown;
}

/** An outline cannot be filtered, so a view of one moves up to where there is a breakdown. */
function leaveFilteredOutline() {
  if (!isFiltered() || !isOutline(view.directory)) return;
  const path = pathOf(view.directory);
  linkProblems.push([
    `This page has only the totals of ${path}, so the filters show a directory above it. `,
    ...howToSee(path),
  ]);
  view = { ...view, directory: directoryOf(view.directory, true), ranks: [] };
}

/** Some owners are named only as a directory's main owner. @param {Facet} facet @param {number} index */
const canFilterBy = (facet, index) =>
  hasFacet(facet) && index >= 0 && (facet !== "owner" || index < report.brokenDownOwners);

/** Keys cannot hold a slash, so it separates them. @param {Facet} facet @param {string | null} keys */
function valuesWithKeys(facet, keys) {
  return [...new Set(keys?.split("/"))].flatMap((wanted) => {
    const index = report.values[facet].findIndex(([key]) => key === wanted);
    if (canFilterBy(facet, index)) return [index];
    const isRare = facet === "owner" && report.rareOwners >= 0;
    const reason = isRare
      ? `sums its rare owners as one, and cannot pick out “${wanted}”`
      : `has no ${facet} “${wanted}”`;
    linkProblems.push([`This page ${reason}, so that filter is left out.`]);
    return [];
  });
}

/** @param {URLSearchParams} state @returns {View} */
function viewFromUrl(state) {
  linkProblems = [];
  const path = state.get("path");
  const filters = { ...FIRST_VIEW.filters };
  for (const facet of FACETS) filters[facet] = valuesWithKeys(facet, state.get(facet));
  const coldAge = report.coldAges.findIndex(([key]) => key === state.get("cold"));
  return {
    directory: path ? directoryAt(path) : startNode,
    ranks:
      /^([1-9]\d*)-([1-9]\d*)$/
        .exec(state.get("ranks") ?? "")
        ?.slice(1)
        .map(Number) ?? [],
    measure: Math.max(KB, MEASURE_KEYS.indexOf(state.get("width") ?? "")),
    colouring: COLOURINGS.find((colouring) => colouring === state.get("colour")) ?? FIRST_VIEW.colouring,
    filters,
    coldAge: coldAge < 0 ? FIRST_VIEW.coldAge : coldAge,
    search: state.get("search") ?? "",
    sort: state.get("sort") ?? "",
    ranking: state.get("ranking") ?? "",
  };
}

/** The view as the URL holds it. Defaults are left out. */
function urlOfView() {
  /** @type {Record<string, string>} */
  const state = { path: view.directory === startNode ? "" : pathOf(view.directory) };
  for (const facet of FACETS) {
    state[facet] = view.filters[facet].map((index) => report.values[facet][index][0]).join("/");
  }
  if (view.measure !== KB) state.width = MEASURE_KEYS[view.measure];
  if (view.colouring !== FIRST_VIEW.colouring) state.colour = view.colouring;
  if (view.coldAge !== FIRST_VIEW.coldAge) state.cold = report.coldAges[view.coldAge][0];
  return { ...state, ranks: view.ranks.join("-"), search: view.search, sort: view.sort, ranking: view.ranking };
}

/** Changes the view, and draws it. @param {Partial<View>} change @param {"push" | "replace"} step */
function go(change, step = "push") {
  const changesRanks = "directory" in change || "measure" in change || "filters" in change || "colouring" in change;
  view = { ...view, ...(changesRanks && { ranks: [] }), ...change };
  linkProblems = [];
  leaveFilteredOutline();
  writeUrlState(urlOfView(), step);
  render();
}

/** Adds a value to a facet's filter, or takes it out again. @param {Facet} facet @param {number} index */
function toggleFilter(facet, index) {
  const chosen = view.filters[facet];
  const toggled = chosen.includes(index) ? chosen.filter((other) => other !== index) : [...chosen, index];
  go({ filters: { ...view.filters, [facet]: toggled } });
}

const filteredFacets = () => FACETS.filter((facet) => view.filters[facet].length > 0);
const isFiltered = () => filteredFacets().length > 0;

/** A filter that the old scan has no tags for would make everything look new. */
const showsChange = () => report.hasOld && filteredFacets().every((facet) => report.oldFacets.includes(facet));
