// Finds what is under the pointer, and explains it in the tooltip.

/** In pixels: how near the pointer must be to a thin span or a mark. A finger is less exact. */
const REACH = matchMedia("(pointer: coarse)").matches ? 10 : 4;
const DEADLOCK_RADIUS = 7;
const MOST_SPANS_EXPLAINED = 3;
const MOST_HOLDERS_NAMED = 8;
const IN_TURN = "No holder was in its way when it asked, but requests are granted in turn.";
const WEAKENING = "It only weakened its lock, and that waits for nobody. The time is what the answer took.";

/**
 * What a tooltip is about. The first span is the one that is highlighted, and that a double click zooms to.
 * @typedef {{resource: Resource, lane: Lane, spans: (Hold | Wait)[], callback?: Callback}} Target
 */

/**
 * The item whose mark is drawn nearest to `x`, if one is within `reach`.
 * @template {Wait | Callback} Item
 * @param {Item[]} items @param {number} x @param {number} reach
 */
function markNear(items, x, reach) {
  const distance = (/** @type {Item} */ item) => Math.abs(xOf(item.end) - x);
  return markedItems(items)
    .filter((item) => distance(item) <= reach)
    .sort((a, b) => distance(a) - distance(b))
    .at(0);
}

/** The spans at `x`, or else those within reach of it, the longest first. @param {(Hold | Wait)[]} spans @param {number} x */
function spansNear(spans, x) {
  const [time, reach] = [timeAt(x), (REACH / view.width) * view.length];
  const near = spans.filter((span) => span.start <= time + reach && span.end >= time - reach);
  const under = near.filter((span) => (span.start <= time && span.end >= time) || lengthOf(span) < reach);
  // A lock in NL mode is drawn behind the others, and matters least.
  const isNull = (/** @type {Span} */ span) => Number(span.mode.name === "NL");
  return (under.length > 0 ? under : near).sort((a, b) => isNull(a) - isNull(b) || lengthOf(b) - lengthOf(a));
}

/**
 * What is under the pointer. A mark is drawn over the bars, so its request comes before theirs.
 * @param {Resource} resource @param {MouseEvent} event @returns {Target | undefined}
 */
function targetAt(resource, event) {
  const area = rowOf(resource).plot.getBoundingClientRect();
  const [x, y] = [event.clientX - area.left, event.clientY - area.top];
  const lane = resource.lanes[Math.floor(y / shapes.laneHeight)];
  if (!lane) return undefined;
  const belowWaitTop = (y % shapes.laneHeight) - shapes.waitBand[0];
  const isOnWaits = belowWaitTop >= -1;
  /** @param {"refused" | "deadlock"} outcome @param {number} reach */
  const failureNear = (outcome, reach) => markNear(waitsEnding(lane, outcome), x, reach);
  // A deadlock's mark is larger than the band of the waits.
  const deadlock =
    belowWaitTop >= -DEADLOCK_RADIUS / 2 ? failureNear("deadlock", Math.max(REACH, DEADLOCK_RADIUS)) : undefined;
  const marked = deadlock ?? (isOnWaits ? failureNear("refused", REACH) : undefined);

  const [holds, waits] = [spansNear(lane.holds, x), spansNear(lane.waits, x)];
  if (marked) return { resource, lane, spans: [marked, ...waits.filter((wait) => wait !== marked)] };
  const spans = (isOnWaits && waits.length > 0) || holds.length === 0 ? waits : holds;
  const callback = isOnWaits ? undefined : markNear(lane.callbacks, x, REACH);
  return spans.length > 0 || callback ? { resource, lane, spans, callback } : undefined;
}

/** @param {string} text */
const tooltipLine = (text, style = "") => htmlElement("div", { class: style }, text);

/** @param {Mode} mode */
const modeText = (mode) => (mode.name === "?" ? "an unknown mode" : `${mode.name} (${mode.fullName})`);
/** @param {Mode} mode */
const modeName = (mode) => (mode.name === "?" ? modeText(mode) : mode.name);
/** @param {Span} span */
const startText = (span) => `${span.beganEarlier ? "before " : ""}${secondsText(span.start)}`;

/**
 * The holds behind each of a wait's holders, the earliest holder first. A node may have held the resource
 * in one mode many times during one wait.
 * @param {Resource} resource @param {Lane} waiter @param {Wait} wait
 */
function blockingHolds(resource, waiter, wait) {
  const holders = wait.holders.map(([node, mode]) => {
    const lane = /** @type {Lane} */ (resource.lanes.find((other) => other.node === node));
    const isOwnLock = (/** @type {Hold} */ hold) => lane === waiter && hold.lock === wait.lock;
    const overlaps = (/** @type {Hold} */ hold) => hold.start < wait.end && hold.blocksUntil >= wait.start;
    return { node, holds: lane.holds.filter((hold) => hold.mode === mode && overlaps(hold) && !isOwnLock(hold)) };
  });
  return holders.sort((a, b) => a.holds[0].start - b.holds[0].start);
}

/**
 * Says when, and for how much of a wait, a node held the resource.
 * @param {ClusterNode} node @param {Hold[]} holds They are in one mode, and there is at least one. @param {Wait} wait
 */
function holderText(node, holds, wait) {
  const { mode } = holds[0];
  let [blocked, countedTo] = [0, wait.start];
  for (const hold of holds) {
    const until = Math.min(hold.blocksUntil, wait.end);
    blocked += Math.max(0, until - Math.max(hold.start, countedTo));
    countedTo = Math.max(countedTo, until);
  }
  const who = `Held by ${node.name} in ${modeName(mode)}`;
  const last = holds.reduce((latest, hold) => (hold.end > latest.end ? hold : latest));
  if (last.end < wait.start) return `${who} when last seen, at ${secondsText(last.end)}`;
  const to = `${last.outcome.name === "open" ? "at least " : ""}${secondsText(last.sureEnd)}`;
  const times = holds.length > 1 ? ` ${withCommas(holds.length)} times,` : "";
  return `${who} for ${durationText(blocked)} of this wait:${times} from ${startText(holds[0])} to ${to}`;
}

/** Whether a wait asks to change the mode of a lock that is held. @param {Lane} lane @param {Wait} wait */
const isConversion = (lane, wait) =>
  lane.holds.some((hold) => hold.lock === wait.lock && hold.start < wait.start && hold.sureEnd >= wait.start);

/**
 * The hold by which the lock of a wait was in the way of another wait, if it was.
 * @param {Resource} resource @param {Lane} waiter @param {Wait} wait @param {{lane: Lane, wait: Wait}} other
 */
const holdInWayOf = (resource, waiter, wait, other) =>
  blockingHolds(resource, other.lane, other.wait)
    .flatMap(({ node, holds }) => (node === waiter.node ? holds : []))
    .find((hold) => hold.lock === wait.lock && hold.start <= wait.start && hold.sureEnd >= wait.start);

/**
 * The blocked requests that were ahead of a wait when it began. The DLM grants in turn, conversions first, so
 * that a stream of readers cannot starve a writer. A request can thus wait although no holder excludes it.
 * @param {Resource} resource @param {Lane} waiter @param {Wait} wait
 */
function waitsAhead(resource, waiter, wait) {
  const converts = isConversion(waiter, wait);
  // A request that was granted long before the other's answer was not kept behind it. Two answers that leave
  // together can be traced in either order, so a little before does not count.
  const overtook = (/** @type {Wait} */ other) =>
    wait.outcome.name === "granted" && other.end - wait.end > lengthOf(wait);
  return waitsFor(resource)
    .filter(({ wait: other }) => other.start < wait.start && other.end > wait.start && other.holders.length > 0)
    .filter(({ lane, wait: other }) => !overtook(other) && (!converts || isConversion(lane, other)))
    .filter((other) => !holdInWayOf(resource, waiter, wait, other))
    .sort((a, b) => a.wait.start - b.wait.start);
}

/** @param {ClusterNode} node @param {Wait} ahead @param {Wait} wait */
function queueText(node, ahead, wait) {
  const behind = durationText(Math.min(ahead.end, wait.end) - wait.start);
  const since = startText(ahead);
  return `Behind ${node.name} for ${behind} of this wait: it had waited for ${modeText(ahead.mode)} since ${since}`;
}

/**
 * Names the conversions that waited for the lock of one that failed in a deadlock.
 * @param {Resource} resource @param {Lane} waiter @param {Wait} wait
 */
function deadlockTexts(resource, waiter, wait) {
  const texts = waitsFor(resource)
    .filter(({ wait: other }) => other !== wait && other.start <= wait.end && other.end >= wait.start)
    .filter(({ lane, wait: other }) => isConversion(lane, other))
    .flatMap((other) => {
      const hold = holdInWayOf(resource, waiter, wait, other);
      if (!hold) return [];
      const wanted = `${modeText(other.wait.mode)} since ${startText(other.wait)}`;
      return `The other was ${other.lane.node.name}, which wanted ${wanted}, while this lock held ${modeName(hold.mode)}`;
    });
  return texts.length > 0 ? texts : ["The trace does not show the other conversion."];
}

/** The first few lines, and a count of the rest. @param {string[]} lines */
function blameLines(lines) {
  const more = lines.length > MOST_HOLDERS_NAMED ? [`and ${withCommas(lines.length - MOST_HOLDERS_NAMED)} more`] : [];
  return [...lines.slice(0, MOST_HOLDERS_NAMED), ...more].map((line) => tooltipLine(line, "blame"));
}

/** Says who was in the way of a wait. @param {Resource} resource @param {Lane} lane @param {Wait} wait */
function explainDelay(resource, lane, wait) {
  if (wait.weakens) return [tooltipLine(WEAKENING)];
  const holders = blockingHolds(resource, lane, wait);
  const heldBy = blameLines(holders.map(({ node, holds }) => holderText(node, holds, wait)));
  if (wait.outcome.name === "deadlock") return [...blameLines(deadlockTexts(resource, lane, wait)), ...heldBy];
  const wasBlockedAtOnce = holders.some(({ holds }) => holds[0].start <= wait.start);
  const ahead = wasBlockedAtOnce ? [] : waitsAhead(resource, lane, wait);
  if (holders.length + ahead.length === 0) return [tooltipLine("The trace shows no holder that blocked it.")];
  return [
    ...(ahead.length > 0 ? [tooltipLine(IN_TURN)] : []),
    ...blameLines(ahead.map((other) => queueText(other.lane.node, other.wait, wait))),
    ...heldBy,
  ];
}

/** @param {Resource} resource @param {Lane} lane @param {Hold | Wait} span */
function explainSpan(resource, lane, span) {
  const { mode, outcome } = span;
  const bound =
    outcome.name === "uncertain" ? "perhaps " : span.beganEarlier || outcome.name === "open" ? "at least " : "";
  const length = bound + durationText(span.sureEnd - span.start);
  const lines = [];
  if ("holders" in span) {
    lines.push(tooltipHeading(`${lane.node.name} waited ${length} for ${modeText(mode)}`));
    const granted = span.alternative && `Granted in ${modeText(span.alternative)}, which the request allowed instead.`;
    lines.push(tooltipLine(granted ?? outcome.ofWait), ...explainDelay(resource, lane, span));
  } else {
    lines.push(tooltipHeading(`${lane.node.name} held ${modeText(mode)} for ${length}`));
    lines.push(tooltipLine(mode.name === "?" ? `It was ${mode.meaning}.` : `${mode.name} ${mode.meaning}.`));
    lines.push(tooltipLine(outcome.ofHold));
    if (span.sureEnd < span.end)
      lines.push(tooltipLine(`It was gone by ${secondsText(span.sureEnd)}, when another lock was granted.`));
  }
  const start = startText(span);
  return [...lines, tooltipLine(`lock ${span.lock.toString(16)}, ${start} to ${secondsText(span.end)}`, "aside")];
}

const highlight = svgElement("rect", { id: "highlight", height: "100%" });

/** How far the page was scrolled when the tooltip was placed. */
let explainedAtScroll = 0;

function hideExplanation() {
  hideTooltip();
  highlight.remove();
}

/** Shows the tooltip near `x`, outside the resource's lanes so as not to hide the holders. @param {Target} target @param {number} x */
function explain({ resource, lane, spans, callback }, x) {
  const lines = [tooltipLine(`${resource.title} in lockspace ${resource.lockspace}`, "aside")];
  if (callback) {
    const wanted = modeText(callback.wanted);
    lines.push(tooltipLine(`Asked to release at ${secondsText(callback.end)}: another lock wants ${wanted}`, "blame"));
  }
  lines.push(...spans.slice(0, MOST_SPANS_EXPLAINED).flatMap((span) => explainSpan(resource, lane, span)));
  if (spans.length > MOST_SPANS_EXPLAINED)
    lines.push(tooltipLine(`and ${withCommas(spans.length - MOST_SPANS_EXPLAINED)} more here`));

  const { plot } = rowOf(resource);
  const { top, bottom } = plot.getBoundingClientRect();
  showTooltip({ left: x - 20, top, bottom }, ...lines);
  explainedAtScroll = page.scrollTop;
  highlight.remove();
  if (spans.length > 0) {
    const left = visibleX(spans[0].start);
    setAttributes(highlight, { x: left, width: Math.max(1, visibleX(spans[0].end) - left) });
    plot.prepend(highlight);
  }
}
