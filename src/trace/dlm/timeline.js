// Redraws the lanes for the times in view, and explains what is under the pointer.
// Times are microseconds from the picture's start. Input reaches the page only as textContent.
"use strict";

/**
 * @typedef {[top: number, height: number]} Band
 * @typedef {{
 *   nodes: string[], extents: [number, number][], modes: string[], outcomes: string[],
 *   origin: number, length: number, left: number, margin: number,
 *   rulerTop: number, rulerHeight: number, plotBottom: number, laneHeight: number,
 *   holdBand: Band, waitBand: Band, callbackMark: string, refusalMark: string,
 *   markSpacing: number, tickSpacing: number, leastLabelled: number,
 * }} Settings
 * @typedef {{
 *   start: number, end: number, sureEnd: number, lock: number, isWait: boolean, mode: number,
 *   outcome: string, beganEarlier: boolean, holders: number[],
 * }} Span `holders` has three numbers for each: its node, its mode, and 1 if it is only presumed.
 * @typedef {{time: number, wanted: number}} Callback
 * @typedef {{title: string, top: number, bottom: number}} Resource
 * @typedef {{
 *   resource: Resource, node: number, top: number, shapes: Element, drawnFor: string,
 *   holdsByMode: Span[][], waits: Span[], callbacks: Callback[],
 * }} Lane
 * @typedef {[text: string, style?: string]} TooltipLine
 */

(() => {
  const SHORTEST_VIEW = 10;
  const LEAST_WIDTH = 1000;
  /** In pixels: how near the pointer must be to a thin span, and the least width of an exact bar. */
  const REACH = 4;
  const THINNEST_BAR = 1.5;
  const MOST_LANES_DRAWN_AT_ONCE = 200;
  const MOST_SPANS_EXPLAINED = 3;
  /** In characters. */
  const LONG_LINE = 80;

  const root = /** @type {SVGSVGElement} */ (document.querySelector("svg"));

  /** @param {string} selector @param {Element} parent */
  const find = (selector, parent = root) => /** @type {Element} */ (parent.querySelector(selector));

  /** @param {Element} element @param {Record<string, string | number>} attributes */
  function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  }

  /** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
  function add(parent, tag, attributes, text = "") {
    const element = /** @type {SVGGraphicsElement} */ (document.createElementNS(root.namespaceURI, tag));
    set(element, attributes);
    element.textContent = text;
    return parent.appendChild(element);
  }

  /** @type {Settings} */
  const settings = JSON.parse(find("#settings").textContent ?? "");
  const plotTop = settings.rulerTop + settings.rulerHeight;
  const view = { start: 0, length: settings.length, width: 1 };

  /** @param {number} time */
  const xOf = (time) => settings.left + ((time - view.start) / view.length) * view.width;
  /** @param {number} x */
  const timeAt = (x) => view.start + ((x - settings.left) / view.width) * view.length;
  /** @param {number} value @param {number} least @param {number} most */
  const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
  /** @param {number} time */
  const visibleX = (time) => clamp(xOf(time), settings.left, settings.left + view.width);

  // Reading the picture's data

  /** @param {Element} group */
  const offsetOf = (group) => /** @type {SVGGElement} */ (group).transform.baseVal.getItem(0).matrix.f;

  /** @param {Element} group @param {Resource} resource @returns {Lane} */
  function readLane(group, resource) {
    /** @type {[number, number[][], number[][]]} */
    const [node, spanRows, callbackRows] = JSON.parse(find("metadata", group).textContent ?? "");
    /** @type {Span[][]} */
    const holdsByMode = settings.modes.map(() => []);
    /** @type {Span[]} */
    const waits = [];
    let start = 0;
    for (const [step, length, lock, state, mode, outcome, beganEarlier, ...more] of spanRows) {
      start += step;
      const [end, isWait] = [start + length, state === 1];
      (isWait ? waits : holdsByMode[mode]).push({
        start,
        end,
        sureEnd: isWait ? end : end - (more[0] ?? 0),
        lock,
        isWait,
        mode,
        outcome: settings.outcomes[outcome],
        beganEarlier: beganEarlier === 1,
        holders: isWait ? more : [],
      });
    }
    let time = 0;
    const callbacks = callbackRows.map(([step, wanted]) => ({ time: (time += step), wanted }));
    const top = resource.top + offsetOf(group);
    return { resource, node, top, shapes: find("g", group), drawnFor: "", holdsByMode, waits, callbacks };
  }

  const lanes = [...root.querySelectorAll(".resource")].flatMap((group) => {
    const top = offsetOf(group);
    const bottom = top + Number(find(".rule", group).getAttribute("y1"));
    const resource = { title: find("desc", group).textContent ?? "", top, bottom };
    return [...group.querySelectorAll(".lane")].map((lane) => readLane(lane, resource));
  });

  // Drawing

  /** @param {number} left @param {number} right @param {Band} band */
  const bar = (left, right, [top, height]) =>
    `M${left.toFixed(1)} ${top}H${right.toFixed(1)}v${height}H${left.toFixed(1)}z`;

  /** @param {Lane} lane @param {string} style @param {string} path */
  function addPath(lane, style, path) {
    if (path) add(lane.shapes, "path", { class: style, d: path });
  }

  /** @param {{start: number, end: number}} span */
  const isInView = (span) => span.end >= view.start && span.start <= view.start + view.length;

  /**
   * Spans too thin to see are summed for each column of pixels, which is paler the less they fill it.
   * Gives the edges of the other bars.
   * @param {Lane} lane @param {Span[]} spans @param {string} style @param {Band} band
   */
  function drawSpans(lane, spans, style, band) {
    if (spans.length === 0) return [];
    const filled = new Float32Array(view.width + 2);
    /** @type {[number, number][]} */
    const bars = [];
    for (const span of spans) {
      if (span.sureEnd < view.start || !isInView(span)) continue;
      const [left, right] = [visibleX(span.start), visibleX(span.sureEnd)];
      const last = bars.at(-1);
      if (right - left < THINNEST_BAR) filled[Math.floor(left - settings.left)] += right - left + 1e-6;
      else if (last && left < last[1]) last[1] = Math.max(last[1], right);
      else bars.push([left, right]);
    }
    /** @param {number} column */
    const levelAt = (column) => Math.min(3, Math.ceil(filled[column] * 3));
    const paths = ["", "", "", bars.map(([left, right]) => bar(left, right, band)).join("")];
    for (let from = 0, to = 1; to < filled.length; to++) {
      if (levelAt(to) === levelAt(from)) continue;
      if (levelAt(from) > 0) paths[levelAt(from)] += bar(settings.left + from, settings.left + to, band);
      from = to;
    }
    ["sparse", "patchy", ""].forEach((level, index) => addPath(lane, `${style} ${level}`, paths[index + 1]));
    return bars;
  }

  /** @param {Lane} lane @param {number[]} times @param {string} style @param {string} shape */
  function drawMarks(lane, times, style, shape) {
    let [path, last] = ["", -Infinity];
    for (const time of times.filter((at) => isInView({ start: at, end: at })).sort((a, b) => a - b)) {
      if (xOf(time) - last < settings.markSpacing) continue;
      last = xOf(time);
      path += `M${last.toFixed(1)} 0${shape}`;
    }
    addPath(lane, style, path);
  }

  /** @param {Lane} lane */
  function drawLane(lane) {
    lane.shapes.replaceChildren();
    const [first, last] = settings.extents[lane.node].map(visibleX);
    /** @type {Band} */
    const whole = [0, settings.laneHeight];
    addPath(lane, "silent", bar(settings.left, first, whole) + bar(last, settings.left + view.width, whole));
    const uncertain = lane.holdsByMode.flatMap((holds) => holds.filter((hold) => hold.outcome === "uncertain"));
    const doubts = uncertain.filter((hold) => isInView({ start: hold.sureEnd, end: hold.end })).map((hold) => {
      const left = visibleX(hold.sureEnd);
      return bar(left, Math.max(visibleX(hold.end), left + settings.markSpacing), settings.holdBand);
    });
    addPath(lane, "doubt", [...new Set(doubts)].join(""));
    lane.holdsByMode.forEach((holds, mode) => {
      for (const [left, right] of drawSpans(lane, holds, `mode${mode}`, settings.holdBand)) {
        if (right - left < settings.leastLabelled) continue;
        add(lane.shapes, "text", { class: `on-mode${mode}`, x: left + 4, y: 14.5 }, settings.modes[mode]);
      }
    });
    drawSpans(lane, lane.waits, "wait", settings.waitBand);
    const refusals = lane.waits.filter((wait) => wait.outcome === "refused" || wait.outcome === "deadlock");
    drawMarks(lane, refusals.map((wait) => wait.end), "refusal", settings.refusalMark);
    drawMarks(lane, lane.callbacks.map((callback) => callback.time), "callback", settings.callbackMark);
  }

  /** @param {number} time */
  const secondsText = (time, decimals = 6) => ((settings.origin + time) / 1e6).toFixed(decimals);

  function drawAxis() {
    const longestLabel = 8 * secondsText(view.start).length;
    const least = Math.max(1, (view.length * Math.max(settings.tickSpacing, longestLabel)) / view.width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const decimals = Math.max(0, 7 - String(step).length);
    const ticks = find("#ticks");
    ticks.replaceChildren();
    let grid = "";
    const first = Math.floor(view.start) - ((settings.origin + Math.floor(view.start)) % step);
    for (let time = first; time <= view.start + view.length; time += step) {
      if (time < view.start) continue;
      const x = Math.round(xOf(time)) + 0.5;
      const label = secondsText(time, decimals);
      if (x + 7 * label.length < settings.left + view.width) add(ticks, "text", { x: x + 4, y: 46 }, label);
      add(ticks, "path", { d: `M${x} 36V${settings.rulerHeight}` });
      grid += `M${x} ${plotTop}V${settings.plotBottom}`;
    }
    set(find("#grid"), { d: grid });
  }

  const isSmall = lanes.length <= MOST_LANES_DRAWN_AT_ONCE;

  /** In a tall picture, lanes that are far out of the window wait until it is scrolled. */
  function draw() {
    const windowTop = -root.getBoundingClientRect().top;
    set(ruler, { transform: `translate(0 ${Math.max(settings.rulerTop, windowTop)})` });
    drawAxis();
    const state = JSON.stringify(view);
    for (const lane of lanes) {
      if (lane.drawnFor === state) continue;
      const isNear = isSmall || Math.abs(lane.top - windowTop - innerHeight / 2) < innerHeight;
      if (isNear) drawLane(lane);
      else lane.shapes.replaceChildren();
      lane.drawnFor = isNear ? state : "";
    }
  }

  let isDrawPending = false;
  function drawSoon() {
    if (isDrawPending) return;
    isDrawPending = true;
    requestAnimationFrame(() => {
      isDrawPending = false;
      draw();
    });
  }

  // Explaining

  /** @param {number} micros */
  function durationText(micros) {
    const rounded = Number(micros.toPrecision(3));
    return rounded < 1e3 ? `${rounded} us` : rounded < 1e6 ? `${rounded / 1e3} ms` : `${rounded / 1e6} s`;
  }

  /** @param {Span} wait @returns {TooltipLine[]} */
  function blame({ holders }) {
    if (holders.length === 0) return [["no conflicting holder in the trace"]];
    /** @type {TooltipLine[]} */
    const lines = [["held by", "blame"]];
    for (let at = 0; at < holders.length; at += 3) {
      if (lines[lines.length - 1][0].length > LONG_LINE) lines.push(["", "blame"]);
      const doubt = holders[at + 2] ? ", when last seen" : "";
      const holder = `${settings.nodes[holders[at]]} (${settings.modes[holders[at + 1]]}${doubt})`;
      lines[lines.length - 1][0] += ` ${holder}${at + 3 < holders.length ? "," : ""}`;
    }
    return lines;
  }

  /** @param {Lane} lane @param {Span} span @returns {TooltipLine[]} */
  function explain(lane, span) {
    const mode = span.mode === 0 ? "an unknown mode" : settings.modes[span.mode];
    const isPartial = span.beganEarlier || span.outcome === "open";
    const bound = span.outcome === "uncertain" ? "perhaps " : isPartial ? "at least " : "";
    const length = bound + durationText(span.sureEnd - span.start);
    const action = span.isWait ? `waited ${length} for ${mode}` : `held ${mode} for ${length}`;
    const ending = { open: "open when its trace ends", uncertain: "release not seen" }[span.outcome];
    const start = (span.beganEarlier ? "before " : "") + secondsText(span.start);
    /** @type {TooltipLine[]} */
    const lines = [[`${settings.nodes[lane.node]} ${action}: ${ending ?? span.outcome}`, "strong"]];
    if (span.isWait) lines.push(...blame(span));
    if (span.sureEnd < span.end) lines.push([`gone by ${secondsText(span.sureEnd)}, when another lock was granted`]);
    return [...lines, [`lock ${span.lock.toString(16)}, ${start} to ${secondsText(span.end)}`]];
  }

  /** @param {MouseEvent} event */
  function pointOf(event) {
    const area = root.getBoundingClientRect();
    return { x: event.clientX - area.left, y: event.clientY - area.top };
  }

  /**
   * What is at a point: the spans of the nearer band or else of the other, the longest first.
   * @param {{x: number, y: number}} point
   */
  function pick({ x, y }) {
    const lane = lanes.find(({ top }) => y >= top && y < top + settings.laneHeight);
    if (!lane) return null;
    const [time, reach] = [timeAt(x), (REACH / view.width) * view.length];
    const [holds, waits] = [lane.holdsByMode.flat(), lane.waits].map((spans) => {
      const near = spans.filter((span) => span.start <= time + reach && span.end >= time - reach);
      const under = near.filter((span) => (span.start <= time && span.end >= time) || span.end - span.start < reach);
      return (under.length ? under : near).sort((a, b) => b.end - b.start - (a.end - a.start));
    });
    const isOnWaits = y - lane.top >= settings.waitBand[0] - 1;
    const spans = (isOnWaits && waits.length) || !holds.length ? waits : holds;
    const callback = isOnWaits ? undefined : lane.callbacks.find((mark) => Math.abs(mark.time - time) <= reach);
    return spans.length || callback ? { lane, spans, callback } : null;
  }

  function hideTooltip() {
    tooltip.replaceChildren();
    set(highlight, { width: 0 });
  }

  /** @param {MouseEvent} event */
  function showTooltip(event) {
    hideTooltip();
    const point = pointOf(event);
    const picked = pick(point);
    if (!picked) return;
    const { lane, spans, callback } = picked;
    /** @type {TooltipLine[]} */
    const lines = [[lane.resource.title]];
    if (callback) {
      const wanted = settings.modes[callback.wanted];
      lines.push([`blocking callback at ${secondsText(callback.time)}: another lock wants ${wanted}`, "blame"]);
    }
    lines.push(...spans.slice(0, MOST_SPANS_EXPLAINED).flatMap((span) => explain(lane, span)));
    if (spans.length > MOST_SPANS_EXPLAINED) lines.push([`and ${spans.length - MOST_SPANS_EXPLAINED} more here`]);

    const box = add(tooltip, "rect", { rx: 5 });
    const texts = lines.map(([text, style = ""], row) =>
      add(tooltip, "text", { class: style, x: 10, y: 20 + 17 * row }, text),
    );
    const width = 20 + Math.max(...texts.map((text) => text.getBBox().width));
    const height = 14 + 17 * lines.length;
    set(box, { width, height });
    // Beside the resource's lanes if there is room, so as not to hide the holders.
    const { top, bottom } = lane.resource;
    const windowTop = point.y - event.clientY;
    const y = bottom + height + 4 < windowTop + innerHeight ? bottom + 4 : Math.max(windowTop, top - height - 4);
    const right = Math.min(point.x - event.clientX + innerWidth - settings.margin, settings.left + view.width);
    const x = clamp(point.x - 20, 0, right - width);
    set(tooltip, { transform: `translate(${x} ${y})` });
    if (spans.length) {
      const left = visibleX(spans[0].start);
      set(highlight, { x: left, y: top, width: Math.max(1, visibleX(spans[0].end) - left), height: bottom - top });
    }
  }

  // Moving

  /** @param {number} start @param {number} length */
  function show(start, length) {
    view.length = Math.min(Math.max(length, SHORTEST_VIEW), settings.length);
    view.start = clamp(start, 0, settings.length - view.length);
    hideTooltip();
    drawSoon();
  }

  /** @param {number} factor */
  function zoom(factor, fixedTime = view.start + view.length / 2) {
    const length = clamp(view.length / factor, SHORTEST_VIEW, settings.length);
    show(fixedTime - ((fixedTime - view.start) / view.length) * length, length);
  }

  /** @param {number} pixels */
  const pan = (pixels) => show(view.start + (pixels / view.width) * view.length, view.length);
  const reset = () => show(0, settings.length);

  const ownHeight = Number(root.getAttribute("height"));
  function fitWindow() {
    // The scroll bar's room is left free, so that it never brings a second one.
    const width = Math.max(LEAST_WIDTH, innerWidth - 18);
    const height = Math.max(ownHeight, innerHeight - 18);
    view.width = width - settings.margin - settings.left;
    set(root, { width, height, viewBox: `0 0 ${width} ${height}` });
    set(surface, { x: settings.left, y: plotTop, width: view.width, height: settings.plotBottom - plotTop });
    set(hint, { x: width - settings.margin });
    draw();
  }

  const ruler = find("#ruler");
  const highlight = root.insertBefore(add(root, "rect", { id: "highlight" }), find("#grid"));
  const surface = root.insertBefore(add(root, "rect", { id: "surface" }), ruler);
  const tooltip = add(root, "g", { id: "tooltip" });
  const hint = add(root, "text", { id: "hint", y: 26 }, "Wheel zooms, drag pans, double-click fits a span");

  /** @type {[string, string, number, number, () => void][]} */
  const buttons = [
    ["zoom-in", "+", 0, 26, () => zoom(2)],
    ["zoom-out", "\u2212", 30, 26, () => zoom(0.5)],
    ["reset", "Reset", 60, 50, reset],
  ];
  for (const [id, label, x, width, act] of buttons) {
    const button = add(ruler, "g", { id, class: "button", transform: `translate(${settings.margin + x + 0.5} 30.5)` });
    add(button, "rect", { width, height: 19, rx: 4 });
    add(button, "text", { x: width / 2, y: 13.5 }, label);
    button.addEventListener("click", act);
  }

  /** @type {number | null} */
  let draggedTo = null;
  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    draggedTo = event.clientX;
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("mousedown", (event) => event.preventDefault());
  surface.addEventListener("pointermove", (event) => {
    if (draggedTo === null) return showTooltip(event);
    surface.classList.add("dragged");
    pan(draggedTo - event.clientX);
    draggedTo = event.clientX;
  });
  surface.addEventListener("lostpointercapture", () => {
    draggedTo = null;
    surface.classList.remove("dragged");
  });
  surface.addEventListener("pointerleave", hideTooltip);
  surface.addEventListener("dblclick", (event) => {
    const span = pick(pointOf(event))?.spans[0];
    if (span) show(span.start - (span.end - span.start) / 4, (span.end - span.start) * 1.5);
  });
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan((event.deltaX || event.deltaY) * unit);
      else zoom(2 ** ((-event.deltaY * unit) / 200), timeAt(pointOf(event).x));
    },
    { passive: false },
  );

  /** @type {Record<string, () => void>} */
  const keys = {
    "+": () => zoom(2),
    "=": () => zoom(2),
    "-": () => zoom(0.5),
    0: reset,
    Escape: reset,
    ArrowLeft: () => pan(-view.width / 5),
    ArrowRight: () => pan(view.width / 5),
  };
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
  addEventListener("scroll", drawSoon);
  addEventListener("resize", fitWindow);
  fitWindow();
})();
