// Draws the axis and the lanes for the times in view. Lengths are in pixels.

/** A narrower span is not drawn by itself, but summed with the others in its column of pixels. */
const THINNEST_BAR = 1.5;
/** The styles of a column that such spans fill by up to a third, by up to two thirds, and by more. */
const FILL_STYLES = ["sparse", "patchy", ""];
const DIGIT_WIDTH = 7;

/** @param {number} left @param {number} right @param {Band} band */
const barPath = (left, right, [top, height]) =>
  `M${left.toFixed(1)} ${top}H${right.toFixed(1)}v${height}H${left.toFixed(1)}z`;

/** @param {Element} parent @param {string} style @param {string} path */
function addPath(parent, style, path) {
  if (path) parent.append(svgElement("path", { class: style, d: path }));
}

/**
 * Draws spans that are in the order of their starts, and returns the edges of the bars that are not thin.
 * @param {Element} parent @param {Span[]} spans @param {string} style @param {Band} band
 */
function drawSpans(parent, spans, style, band) {
  if (spans.length === 0) return [];
  const filled = new Float32Array(Math.ceil(view.width) + 2);
  /** @type {[number, number][]} */
  const bars = [];
  for (const span of spans) {
    if (!isInView(span.start, span.sureEnd)) continue;
    const [left, right] = [visibleX(span.start), visibleX(span.sureEnd)];
    const last = bars.at(-1);
    // The tiny addition makes a span of no length show too.
    if (right - left < THINNEST_BAR) filled[Math.floor(left)] += right - left + 1e-6;
    else if (last && left < last[1]) last[1] = Math.max(last[1], right);
    else bars.push([left, right]);
  }
  /** An index into FILL_STYLES, or -1 for an empty column. @param {number} column */
  const levelAt = (column) => Math.min(3, Math.ceil(filled[column] * 3)) - 1;
  const paths = ["", "", bars.map(([left, right]) => barPath(left, right, band)).join("")];
  for (let from = 0, to = 1; to < filled.length; to++) {
    if (levelAt(to) === levelAt(from)) continue;
    if (levelAt(from) >= 0) paths[levelAt(from)] += barPath(from, to, band);
    from = to;
  }
  FILL_STYLES.forEach((fill, level) => addPath(parent, `${style} ${fill}`, paths[level]));
  return bars;
}

/**
 * The items whose marks are drawn: those in view, without any that would overlap the one before.
 * @template {Wait | Callback} Item @param {Item[]} items
 */
function markedItems(items) {
  let last = -Infinity;
  const inView = items.filter(({ end }) => isInView(end)).sort((a, b) => a.end - b.end);
  return inView.filter(({ end }) => {
    const hasRoom = xOf(end) - last >= shapes.markSpacing;
    if (hasRoom) last = xOf(end);
    return hasRoom;
  });
}

/** @param {Element} parent @param {(Wait | Callback)[]} items @param {"callback" | "refusal" | "deadlock"} kind */
function drawMarks(parent, items, kind) {
  addPath(parent, kind, markedItems(items).map(({ end }) => `M${xOf(end).toFixed(1)} 0${shapes[kind]}`).join(""));
}

/** @param {Element} parent @param {Hold[]} holds */
function drawHolds(parent, holds) {
  const uncertain = holds.filter((hold) => hold.outcome.name === "uncertain" && isInView(hold.sureEnd, hold.end));
  const doubts = uncertain.map((hold) => {
    const left = visibleX(hold.sureEnd);
    return barPath(left, Math.max(visibleX(hold.end), left + shapes.markSpacing), shapes.holdBand);
  });
  addPath(parent, "doubt", [...new Set(doubts)].join(""));
  for (const mode of timeline.modes) {
    const bars = drawSpans(
      parent,
      holds.filter((hold) => hold.mode === mode),
      mode.style,
      mode.band,
    );
    for (const [left, right] of mode.name === "NL" ? [] : bars) {
      if (right - left < shapes.leastLabelled) continue;
      parent.append(svgElement("text", { class: `on-${mode.style}`, x: left + 4, y: 14.5 }, mode.name));
    }
  }
}

/** @param {Lane} lane @param {number} index */
function drawLane(lane, index) {
  const group = svgElement("g", { class: "lane", transform: `translate(0 ${index * shapes.laneHeight})` });
  /** @type {Band} */
  const whole = [0, shapes.laneHeight];
  const [first, last] = [lane.node.firstEvent, lane.node.lastEvent].map(visibleX);
  addPath(group, "silent", barPath(0, first, whole) + barPath(last, view.width, whole));
  drawHolds(group, lane.holds);
  drawSpans(group, lane.waits, "wait", shapes.waitBand);
  drawMarks(group, lane.callbacks, "callback");
  drawMarks(group, waitsEnding(lane, "refused"), "refusal");
  drawMarks(group, waitsEnding(lane, "deadlock"), "deadlock");
  return group;
}

/** @typedef {{x: number, label: string}} Tick */

/** The round times in view. The step between them is 1, 2 or 5 times a power of ten. @returns {Tick[]} */
function ticksInView() {
  const labelWidth = (DIGIT_WIDTH + 1) * secondsText(view.start).length;
  const spacing = Math.max(Math.min(shapes.tickSpacing, view.width / 6), labelWidth);
  const least = Math.max(1, (view.length * spacing) / view.width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const decimals = Math.max(0, 7 - String(step).length);
  const ticks = [];
  const first = Math.floor(view.start) - ((timeline.origin + Math.floor(view.start)) % step);
  for (let time = first; time <= view.start + view.length; time += step) {
    if (time >= view.start) ticks.push({ x: Math.round(xOf(time)) + 0.5, label: secondsText(time, decimals) });
  }
  return ticks;
}

/** Whether a tick's number fits on its right. @param {Tick} tick */
const hasRoomForLabel = ({ x, label }) => x + DIGIT_WIDTH * label.length < view.width;

/** Stands in for round times of which under two have room for a number, since one gives no scale. */
function ticksAtEnds() {
  const decimals = clamp(8 - Math.floor(Math.log10(view.length)), 0, 6);
  return [0, view.width].map((x) => ({ x, label: secondsText(timeAt(x), decimals) }));
}

/** @param {Tick} tick */
function tickLabel(tick) {
  const place = hasRoomForLabel(tick) ? { x: tick.x + 4 } : { x: tick.x - 4, "text-anchor": "end" };
  return svgElement("text", { class: "tick", y: 15, ...place }, tick.label);
}

/** Draws the rows in and near the window. The others are emptied, so that none shows an old view. */
function draw(wantsAllRows = false) {
  const axis = byId("axis");
  view.width = Math.max(1, axis.getBoundingClientRect().width);
  const round = ticksInView();
  const hasScale = round.filter(hasRoomForLabel).length >= 2;
  const ticks = hasScale ? round : ticksAtEnds();
  axis.replaceChildren(...(hasScale ? ticks.filter(hasRoomForLabel) : ticks).map(tickLabel));
  addPath(axis, "", ticks.map(({ x }) => `M${x} 5v21`).join(""));

  // All positions are read before any row changes, so that the browser lays the page out only once.
  const isNear = resources.map((resource) => {
    const { top, bottom, height } = rowOf(resource).element.getBoundingClientRect();
    return height > 0 && (wantsAllRows || (bottom > -innerHeight / 2 && top < innerHeight * 1.5));
  });
  const currentView = JSON.stringify(view);
  resources.forEach((resource, index) => {
    const row = rowOf(resource);
    if (row.drawnView === currentView || (!isNear[index] && row.drawnView === "")) return;
    row.drawnView = isNear[index] ? currentView : "";
    row.plot.replaceChildren();
    if (!isNear[index]) return;
    addPath(
      row.plot,
      "grid",
      ticks.map(({ x }) => `M${x} -4v${resource.lanes.length * shapes.laneHeight + 8}`).join(""),
    );
    row.plot.append(...resource.lanes.map(drawLane));
  });
}

let isDrawPending = false;

/** Draws once before the next frame, however many events ask for it. */
function drawSoon() {
  if (isDrawPending) return;
  isDrawPending = true;
  requestAnimationFrame(() => {
    isDrawPending = false;
    draw();
  });
}
