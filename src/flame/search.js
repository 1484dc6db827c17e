// The search: marks the frames that match, sums them for the current zoom, and steps through them.

/** In pixels. Stepping to a match zooms in if the match would be narrower than this. */
const LEAST_MATCH_WIDTH = 4;

const search = {
  /** The text of the latest search, without blanks around it. */
  text: "",
  /** @type {"running" | "done" | "too slow"} */
  state: "done",
  /** The result of the latest search that ended. @type {Findings | undefined} */
  findings: undefined,
  /** Resolves when the latest search has ended. */
  ended: Promise.resolve(),
  controller: new AbortController(),
  /**
   * While the reader steps through the matches: the zoom that they began in, its matches, and the current one.
   * @type {{top: Frame, matches: Frame[], at: number} | undefined}
   */
  tour: undefined,
};

/** @param {boolean[]} matches */
function markMatches(matches) {
  for (const frame of allFrames) frame.holdsMatch = frame.matches = frame !== root && matches[frame.index] === true;
  for (let at = allFrames.length - 1; at > 0; at--) {
    const { holdsMatch, parent } = allFrames[at];
    if (holdsMatch && parent) parent.holdsMatch = true;
  }
}

/** Searches for the text of the search field, in place of any search that is still running. */
function startSearch() {
  const text = searchField.value.trim();
  if (text === search.text) return;
  search.controller.abort();
  const controller = new AbortController();
  Object.assign(search, { text, controller, state: "running", tour: undefined });
  updateMatched();
  const result = text ? findMatchesInTime(text, controller.signal) : Promise.resolve(undefined);
  search.ended = result.then((found) => {
    if (controller.signal.aborted) return;
    search.state = text && !found ? "too slow" : "done";
    search.findings = found;
    markMatches(found?.matches ?? []);
    redraw();
  });
}

/**
 * The outermost matches in a subtree, so that a match inside a match counts once, and the frames in whose merged
 * or pruned parts there could be more.
 * @param {Frame} top
 * @returns {{matches: Frame[], hiders: Frame[]}}
 */
function matchesUnder(top) {
  // Inside a frame that matches, everything is a part of that match.
  if (lineage(top).some(({ matches }) => matches)) return { matches: [top], hiders: [] };
  const matches = [];
  const hiders = [];
  for (let at = top.index; at < top.subtreeEnd; ) {
    const frame = allFrames[at];
    if (frame.matches) matches.push(frame);
    else if (search.findings?.endsWay?.[at] ?? true) hiders.push(frame);
    at = frame.matches ? frame.subtreeEnd : at + 1;
  }
  return { matches, hiders };
}

/** The frame to search in: the zoomed one, or the root if that has no match. */
const searchedFrame = () => (matchesUnder(view.zoomed).matches.length > 0 ? view.zoomed : root);

/** The result, and the exact figure for its tooltip. */
function describeMatches() {
  const top = searchedFrame();
  const { matches, hiders } = matchesUnder(top);
  const unsearched = hiders.reduce((sum, { leftOut }) => sum + leftOut, 0n);
  let caveat = "";
  if (hiders.length > 0 && settings.wasPruned) caveat = "; what was pruned from the scan cannot be searched";
  else if (unsearched > 0n) caveat = `; ${amountWithUnit(unsearched)} is in parts too small to search`;
  if (matches.length === 0) {
    const verdict = search.findings?.isAbsentPath ? "This path is not in the graph" : "No match";
    return { text: verdict + caveat, exact: "" };
  }

  const sums = {
    count: matches.reduce((sum, { count }) => sum + count, 0n),
    oldCount: matches.reduce((sum, { oldCount }) => sum + oldCount, 0n),
  };
  const share = percent(sums.count, top.count) + (top === root ? "" : " of this zoom");
  const lead = top === view.zoomed ? "Matched" : "Outside this zoom (Next goes there)";
  return {
    text: `${lead}: ${caveat && "at least "}${amountWithUnit(sums.count)} (${share})${changeClause(sums)}${caveat}`,
    exact: fullAmount(sums.count).join(", "),
  };
}

/** Says so if the text was not taken as the path or the expression that it looks like. @param {Findings} findings */
function describeReading({ isAbsentPath, syntaxError }) {
  if (isAbsentPath && root.holdsMatch) return "No path is exactly this, so the result is for all that match it.";
  if (!syntaxError) return "";
  const extension = search.text.match(/^\*\.(\w+)$/)?.[1];
  const advice = extension ? ` For names that end in .${extension}, type \\.${extension}$` : "";
  return `Taken as plain text, since it is no regular expression: ${syntaxError}.${advice}`;
}

function updateMatched() {
  const { state, tour, findings } = search;
  let [text, exact] = ["", ""];
  if (search.text && state === "running") text = "Searching…";
  else if (state === "too slow") text = "Stopped: this regular expression is too slow. Avoid a repeat inside a repeat.";
  else if (search.text) ({ text, exact } = describeMatches());
  const step = tour ? `Match ${withCommas(tour.at + 1)} of ${withCommas(tour.matches.length)}. ` : "";
  matchedText.textContent = step + text;
  readingText.textContent = state === "done" && findings ? describeReading(findings) : "";
  setAttributes(matchedText, { title: exact, "aria-busy": String(state === "running") });
  setAttributes(searchField, { "aria-invalid": String(state === "too slow") });
  nextButton.disabled = !search.text;
}

/** Goes to the next or the previous match, the largest first, and zooms in if it must. @param {1 | -1} step */
async function stepThroughMatches(step) {
  await search.ended;
  const top = search.tour?.top ?? searchedFrame();
  const matches = search.tour?.matches ?? matchesUnder(top).matches.sort((one, other) => other.size - one.size);
  if (matches.length === 0) return;
  const previous = search.tour?.at ?? (step > 0 ? -1 : 0);
  const at = (previous + step + matches.length) % matches.length;

  // A frame that is gone has no box, but the tooltip of the nearest frame that is left names it.
  const line = lineage(matches[at]).slice(top.depth).filter(({ size }) => size > 0);
  const shown = line[line.length - 1];
  /** @param {Frame} zoom */
  const showsIt = (zoom) => shown.size >= Math.max(leastDrawnSize(zoom), (zoom.size * LEAST_MATCH_WIDTH) / view.width);
  zoomTo(line.find(showsIt) ?? shown);
  search.tour = { top, matches, at };
  updateMatched();
  select(shown);
}
