// The timeline, as data.rs wrote it. All times are microseconds from the start of the picture.

/**
 * @typedef {[top: number, height: number]} Band
 * @typedef {{name: string, fullName: string, meaning: string, style: string, band: Band}} Mode
 * @typedef {{name: string, ofWait: string, ofHold: string}} Outcome
 * @typedef {{name: string, shortName: string, caption: string, firstEvent: number, lastEvent: number}} ClusterNode
 * @typedef {[style: string, path: string, label: string, meaning: string, isDrawn: boolean]} LegendEntry
 * @typedef {[node: number, holds: number[][], waits: number[][], callbacks: number[][]]} PackedLane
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
 *   resources: {title: string, lockspace: number, caption: string[], lanes: PackedLane[]}[],
 * }}
 */
const timeline = readData("timeline");
const shapes = timeline.shapes;

/**
 * The fields of a span mean what those of `Span` in span.rs do. `holders` has two numbers for each
 * holder that blocked a wait: the index of its node, and that of its mode.
 * @typedef {{
 *   start: number, end: number, sureEnd: number, lock: number, mode: Mode, outcome: Outcome, beganEarlier: boolean,
 * }} Span
 * @typedef {Span & {blocksUntil: number}} Hold
 * @typedef {Span & {alternative: Mode | undefined, weakens: boolean, holders: number[]}} Wait
 * @typedef {{time: number, wanted: Mode}} Callback
 * @typedef {{node: ClusterNode, holds: Hold[], waits: Wait[], callbacks: Callback[]}} Lane
 * @typedef {{key: string, title: string, lockspace: number, caption: string[], lanes: Lane[]}} Resource
 */

/** Unpacks what `PackedLane` in data.rs wrote. @param {PackedLane} packed @returns {Lane} */
function readLane([node, holdRows, waitRows, callbackRows]) {
  const { modes, outcomes } = timeline;
  let start = 0;
  const holds = holdRows.map(([step, length, lock, mode, outcome, beganEarlier, doubt, overrun]) => {
    start += step;
    const [end, sureEnd] = [start + length, start + length - doubt];
    const blocksUntil = sureEnd + overrun;
    return {
      start,
      end,
      sureEnd,
      lock,
      mode: modes[mode],
      outcome: outcomes[outcome],
      beganEarlier: beganEarlier === 1,
      blocksUntil,
    };
  });
  start = 0;
  const waits = waitRows.map(([step, length, lock, mode, outcome, beganEarlier, granted, weakens, ...holders]) => {
    start += step;
    const [end, alternative] = [start + length, granted < 0 ? undefined : modes[granted]];
    return {
      start,
      end,
      sureEnd: end,
      lock,
      mode: modes[mode],
      outcome: outcomes[outcome],
      beganEarlier: beganEarlier === 1,
      alternative,
      weakens: weakens === 1,
      holders,
    };
  });
  start = 0;
  const callbacks = callbackRows.map(([step, wanted]) => ({ time: (start += step), wanted: modes[wanted] }));
  return { node: timeline.nodes[node], holds, waits, callbacks };
}

/** Each resource's key names it in the URL. It is the title, numbered if an earlier one has the same. */
function readResources() {
  /** @type {Map<string, number>} */
  const uses = new Map();
  return timeline.resources.map(({ title, lockspace, caption, lanes }) => {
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
