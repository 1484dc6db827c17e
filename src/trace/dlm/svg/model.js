// The timeline, as data.rs wrote it. All times are microseconds from the start of the picture.

/**
 * @typedef {[top: number, height: number]} Band
 * @typedef {{name: string, fullName: string, meaning: string, style: string, band: Band}} Mode
 * @typedef {{name: string, ofWait: string, ofHold: string}} Outcome
 * @typedef {{name: string, shortName: string, caption: string, firstEvent: number, lastEvent: number}} ClusterNode
 * @typedef {[style: string, path: string, label: string, meaning: string, isDrawn: boolean]} LegendEntry
 * @typedef {{
 *   laneHeight: number, holdBand: Band, waitBand: Band, callback: string, refusal: string, deadlock: string,
 *   markSpacing: number, leastLabelled: number, tickSpacing: number, nodeWidth: number,
 *   sampleSize: [width: number, height: number],
 * }} Shapes
 */

/**
 * `origin` is the time of the picture's start on the first node's clock.
 * @type {{
 *   heading: string, summary: string, warnings: string[], leftOut: string, origin: number, length: number,
 *   shapes: Shapes, legend: LegendEntry[], modes: Mode[], outcomes: Outcome[], nodes: ClusterNode[],
 * }}
 */
const timeline = readData("timeline");
const shapes = timeline.shapes;

/**
 * The fields of a span mean what those of `Span` in span.rs do.
 * @typedef {{
 *   start: number, end: number, sureEnd: number, lock: number, mode: Mode, outcome: Outcome, beganEarlier: boolean,
 * }} Span
 * @typedef {Span & {blocksUntil: number}} Hold
 * @typedef {Span & {alternative: Mode | undefined, weakens: boolean, holders: [ClusterNode, Mode][]}} Wait
 * @typedef {{end: number, wanted: Mode}} Callback Its mark is drawn at `end`, as that of a failed wait is.
 * @typedef {{node: ClusterNode, holds: Hold[], waits: Wait[], callbacks: Callback[]}} Lane
 * @typedef {{key: string, title: string, lockspace: number, caption: string[], lanes: Lane[]}} Resource
 */

/** Unpacks what `pack` in data.rs wrote. @param {string} packed @returns {Lane} */
function readLane(packed) {
  const { modes, outcomes, nodes } = timeline;
  const next = packedNumbers(packed).nextDifference;
  /** @type {Lane} */
  const lane = { node: nodes[next()], holds: [], waits: [], callbacks: [] };
  const [spanCount, callbackCount] = [next(), next()];
  let start = 0;
  for (let count = 0; count < spanCount; count++) {
    const end = (start += next()) + next();
    const [sureEnd, lock, mode, outcome] = [end - next(), next(), modes[next()], outcomes[next()]];
    const [beganEarlier, isHold] = [next() === 1, next() === 0];
    if (isHold) {
      lane.holds.push({ start, end, sureEnd, lock, mode, outcome, beganEarlier, blocksUntil: sureEnd + next() });
      continue;
    }
    const [alternative, weakens] = [modes[next()], next() === 1];
    /** @type {Wait["holders"]} */
    const holders = [];
    for (let left = next(); left > 0; left--) holders.push([nodes[next()], modes[next()]]);
    lane.waits.push({ start, end, sureEnd, lock, mode, outcome, beganEarlier, alternative, weakens, holders });
  }
  while (lane.callbacks.length < callbackCount) lane.callbacks.push({ end: (start += next()), wanted: modes[next()] });
  return lane;
}

/** Each resource's key names it in the URL. It is the title, numbered if an earlier one has the same. */
function readResources() {
  /** @type {Map<string, number>} */
  const uses = new Map();
  /** @type {[title: string, lockspace: number, caption: string[], lanes: string[]][]} */
  const packed = readData("resources");
  return packed.map(([title, lockspace, caption, lanes]) => {
    const use = (uses.get(title) ?? 0) + 1;
    uses.set(title, use);
    return { key: use === 1 ? title : `${title} (${use})`, title, lockspace, caption, lanes: lanes.map(readLane) };
  });
}

/** @type {Resource[]} */
const resources = readResources();

/** @param {Span} span */
const lengthOf = (span) => span.end - span.start;

/** The waits of a lane that ended in this way. @param {Lane} lane @param {"refused" | "deadlock"} outcome */
const waitsEnding = (lane, outcome) => lane.waits.filter((wait) => wait.outcome.name === outcome);

/** Every wait for a resource, with its place. @param {Resource} resource */
const waitsFor = (resource) => resource.lanes.flatMap((lane) => lane.waits.map((wait) => ({ resource, lane, wait })));

/** All waits that ended in this way, in the order of time. @param {"refused" | "deadlock"} outcome */
const allWaitsEnding = (outcome) =>
  resources
    .flatMap((resource) => waitsFor(resource).filter(({ wait }) => wait.outcome.name === outcome))
    .sort((a, b) => a.wait.end - b.wait.end);

const deadlocks = allWaitsEnding("deadlock");
const refusals = allWaitsEnding("refused");
