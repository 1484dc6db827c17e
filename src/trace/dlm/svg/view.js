// The times that are in view, where they fall across the plot, and how times are spelled.

/** In microseconds. Traces give no finer times, so there is nothing to see in a shorter view. */
const SHORTEST_VIEW = 10;

/** The plot shows `length` microseconds from `start`, across `width` pixels. */
const view = { start: 0, length: timeline.length, width: 1 };

/** @param {number} length */
const allowedLength = (length) => Math.min(Math.max(length, SHORTEST_VIEW), timeline.length);

/** Moves the view as near to these times as the trace allows. @param {number} start @param {number} length */
function setView(start, length) {
  view.length = allowedLength(length);
  view.start = clamp(start + (length - view.length) / 2, 0, timeline.length - view.length);
}

/** @param {number} time */
const xOf = (time) => ((time - view.start) / view.length) * view.width;
/** Like `xOf`, but a time outside the view falls on its edge. @param {number} time */
const visibleX = (time) => clamp(xOf(time), 0, view.width);
/** @param {number} x */
const timeAt = (x) => view.start + (x / view.width) * view.length;
/** @param {number} start @param {number} end */
const isInView = (start, end = start) => end >= view.start && start <= view.start + view.length;

/** A time as the traces print it: seconds on the first node's clock. @param {number} time */
const secondsText = (time, decimals = 6) => ((timeline.origin + time) / 1e6).toFixed(decimals);
/** The reverse of `secondsText`. It gives NaN for what is not a number. @param {string} text */
const parseSeconds = (text) => Math.round(Number(text) * 1e6) - timeline.origin;
