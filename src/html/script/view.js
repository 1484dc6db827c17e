// What the reader has chosen to see, and its spelling in the URL.

/** @typedef {"age" | "owner" | "kind" | "change" | "none"} Colouring */

/**
 * @typedef {object} View
 * @property {TreeNode} directory
 * @property {number} measure KB, FILES or BYTES.
 * @property {Colouring} colouring
 * @property {Record<Facet, number[]>} filters The chosen values of each facet. None chosen means all.
 * @property {number} coldAge An index into `report.coldAges`.
 * @property {string} search
 * @property {string} sort A column of the table of contents, with "-" before it for the reverse of its usual order.
 */

const MEASURE_KEYS = ["kb", "files", "bytes"];

/** @type {Colouring[]} Those that the data allows. The first is the default. */
const COLOURINGS = /** @type {Colouring[]} */ (["age", "owner", "kind", "change"]).filter((colouring) =>
  colouring === "change" ? report.hasOld : hasFacet(/** @type {Facet} */ (colouring)),
);

/** @type {View} */
const FIRST_VIEW = {
  directory: startNode,
  measure: KB,
  colouring: COLOURINGS[0] ?? "none",
  filters: { owner: [], age: [], kind: [], state: [] },
  coldAge: report.usualColdAge,
  search: "",
  sort: "",
};

let view = FIRST_VIEW;
/** What the URL asked for that the page does not have, as sentences. @type {string[]} */
let linkProblems = [];

/** The deepest directory of the page that is on this path. @param {string} path */
function directoryAt(path) {
  let directory = nodes[TOP];
  for (const [name] of path.matchAll(/[^/]*\/|[^/]+$/g)) {
    const frame = name.endsWith("/") ? name : `${name}/`;
    const child = directory.children.find((node) => node.role === DIRECTORY && node.name === frame);
    if (!child) {
      linkProblems.push(`This page has no directory ${path}, so it shows the nearest one.`);
      return directory.id === TOP ? startNode : directory;
    }
    directory = child;
  }
  return directory;
}

/** Keys cannot hold a slash, so it separates them. @param {Facet} facet @param {string | null} keys */
function valuesWithKeys(facet, keys) {
  return [...new Set(keys?.split("/"))].flatMap((wanted) => {
    const index = hasFacet(facet) ? report.values[facet].findIndex(([key]) => key === wanted) : -1;
    if (index < 0) linkProblems.push(`This page has no ${facet} “${wanted}”, so that filter is left out.`);
    return index < 0 ? [] : [index];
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
    measure: Math.max(KB, MEASURE_KEYS.indexOf(state.get("width") ?? "")),
    colouring: COLOURINGS.find((colouring) => colouring === state.get("colour")) ?? FIRST_VIEW.colouring,
    filters,
    coldAge: coldAge < 0 ? FIRST_VIEW.coldAge : coldAge,
    search: state.get("search") ?? "",
    sort: state.get("sort") ?? "",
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
  return { ...state, search: view.search, sort: view.sort };
}

/** Changes the view, and draws it. @param {Partial<View>} change @param {"push" | "replace"} step */
function go(change, step = "push") {
  view = { ...view, ...change };
  linkProblems = [];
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
