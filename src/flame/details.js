// The outline and the tooltip of the box that the pointer or the keyboard is on.

/** In characters. A longer heading loses its middle. */
const LONGEST_HEADING = 400;
const MOST_LOSSES_IN_TOOLTIP = 5;

/** Tells a screen reader which box the keyboard is on. */
const announcement = htmlElement("div", { id: "announcement", "aria-live": "polite" });

/** @param {Frame} frame */
function headingOf(frame) {
  if (frame === root) return frame.name;
  const name = pathOf(frame);
  const half = LONGEST_HEADING / 2;
  const shown = name.length > LONGEST_HEADING ? `${name.slice(0, half)}…${name.slice(-half)}` : name;
  const nameType = settings.nameType ?? (isDirectory(frame.name) || isInDirectory(frame) ? "" : "Function:");
  return nameType ? `${nameType} ${shown}` : shown;
}

/** The rows of a frame's table. @param {Frame} frame */
function factsOf(frame) {
  const { count, oldCount } = frame;
  const own = frame.children.reduce((rest, child) => rest - child.count, count - frame.leftOut);
  /** @param {string} label @param {bigint} amount */
  const fact = (label, amount) => [label, ...fullAmount(amount), percent(amount, root.count)];
  const facts = [fact(settings.isDifferential ? "New" : "Total", count)];
  if (view.zoomed !== root && frame.depth > view.zoomed.depth) {
    facts[0].push(`${percent(count, view.zoomed.count)} of this zoom`);
  }
  if (settings.isDifferential) {
    const { sign, amount } = changeOf(frame);
    facts.unshift(["Old", ...fullAmount(oldCount)]);
    facts.push(["Change", ...fullAmount(amount, sign), oldCount > 0n ? sign + percent(amount, oldCount) : "new"]);
  }
  // A scan without tags does not record that dirsum folded subdirectories into their parent, and folded stacks
  // do not say which kind of scan they came from.
  facts.push(fact(settings.wasPruned || isDirectory(frame.name) ? "Own, or pruned" : "Own", own));
  if (frame.leftOut > 0n) facts.push(fact("Too small to show", frame.leftOut));
  return facts;
}

/** The part of a tooltip that names what is gone from the frame's subtree. @param {Frame} frame */
function lossDetails(frame) {
  const losses = lossesUnder(frame);
  if (losses.length === 0) return [];
  const rows = losses.slice(0, MOST_LOSSES_IN_TOOLTIP).map((lost) => [pathOf(lost, frame), lossText(lost)]);
  if (losses.length > rows.length) rows.push([`and ${moreLosses(losses.length - rows.length)}`]);
  return [htmlElement("div", { class: "losses" }, tooltipHeading(settings.lossHeading), tooltipTable(rows))];
}

/** The part of the window that a box takes. @param {Box} box @returns {TooltipAnchor} */
function anchorOf({ frame, x }) {
  const area = plot.getBoundingClientRect();
  const top = area.top + topOf(frame);
  return { left: area.left + x, top, bottom: top + boxHeight };
}

/** @param {Box} box */
function showDetails(box, anchor = anchorOf(box)) {
  const { frame } = box;
  showTooltip(anchor, tooltipHeading(headingOf(frame)), tooltipTable(factsOf(frame)), ...lossDetails(frame));
  setAttributes(outline, { d: shapeOf({ ...box, width: Math.max(1, box.width) }) });
}

function hideDetails() {
  hideTooltip();
  setAttributes(outline, { d: undefined });
}
