// Zoom, search and tooltips. It redraws the plot from the tables in <metadata>, which also hold the
// frames that are too narrow for the top level. Stacks can be thousands deep, so nothing recurses.
"use strict";
(() => {
  /**
   * @typedef {object} Frame
   * @property {string} name
   * @property {string} fill
   * @property {number} depth
   * @property {Frame | undefined} parent
   * @property {Frame[]} children From left to right.
   * @property {bigint} count Exact, in units of the last decimal.
   * @property {bigint} oldCount
   * @property {bigint} leftOut The sum of its children that the file does not carry.
   * @property {number} size The count, near enough for drawing.
   * @property {number} offset From its parent's start.
   * @property {boolean} matches
   * @property {boolean} holdsMatch Whether it, or any frame of its subtree, matches.
   */
  /** @typedef {{frame: Frame, x: number, width: number}} Box */

  const SVG = "http://www.w3.org/2000/svg";
  const HTML = "http://www.w3.org/1999/xhtml";
  const LONGEST_HEADING = 400;

  /** @param {string} id */
  const byId = (id) => /** @type {SVGGraphicsElement} */ (document.querySelector(`#${id}`));
  const plot = byId("plot");
  const svg = /** @type {SVGSVGElement} */ (plot.ownerSVGElement);
  const settings = plot.dataset;
  const margin = Number(settings.margin);
  const padding = Number(settings.padding);
  const plotTop = Number(settings.top);
  const plotWidth = Number(settings.width);
  const rowHeight = Number(settings.rowHeight);
  const boxHeight = Number(settings.boxHeight);
  const unitBytes = Number(settings.unitBytes);
  const isInverted = settings.inverted === "1";
  const isReversed = settings.reversed === "1";
  const isDifferential = settings.differential === "1";
  const fontSize = Number(svg.getAttribute("font-size"));
  const decimals = Number(byId("frames").dataset.decimals);

  // The frames

  /** @param {string} id */
  const tableRows = (id) => (byId(id).textContent ?? "").split("\n").slice(0, -1);

  /** Gives the row that a reference means, or for none, the next unused row. @param {string} id */
  function table(id) {
    const entries = tableRows(id);
    let used = 0;
    return (reference = "") => entries[reference ? nearest(reference) - 1 : used++];
  }

  /** From base 64, with the digits "?" to "~". */
  function nearest(digits = "") {
    let number = 0;
    for (let at = 0; at < digits.length; at++) number = number * 64 + (digits.charCodeAt(at) - 63);
    return number;
  }

  /** Eight digits at a time are exact in a float. */
  function exact(digits = "") {
    let number = 0n;
    for (let at = 0; at < digits.length; at += 8) {
      const part = digits.slice(at, at + 8);
      number = number * 64n ** BigInt(part.length) + BigInt(nearest(part));
    }
    return number;
  }

  /** Each frame comes before its subtree. */
  function readFrames() {
    const [nameAt, fillAt] = [table("names"), table("fills")];
    /** @type {Frame[]} */
    const lastAtDepth = [];
    return tableRows("frames").map((row) => {
      const [depthDigits, fill, count, leftOut, name, oldCount, gap] = row.split(" ");
      const depth = nearest(depthDigits);
      const parent = depth > 0 ? lastAtDepth[depth - 1] : undefined;
      const sibling = parent?.children.at(-1);
      /** @type {Frame} */
      const frame = {
        name: nameAt(name),
        fill: fillAt(fill),
        depth,
        parent,
        children: [],
        count: exact(count),
        oldCount: exact(oldCount),
        leftOut: exact(leftOut),
        size: nearest(count),
        offset: (sibling ? sibling.offset + sibling.size : 0) + nearest(gap),
        matches: false,
        holdsMatch: false,
      };
      parent?.children.push(frame);
      lastAtDepth[depth] = frame;
      return frame;
    });
  }

  const frames = readFrames();
  const root = frames[0];
  let zoomed = root;

  /** From the root to the frame. @param {Frame} frame */
  function lineage(frame) {
    const line = [frame];
    for (let next = frame.parent; next; next = next.parent) line.push(next);
    return line.reverse();
  }

  /** @param {Frame} frame */
  const stackOf = (frame) => lineage(frame).slice(1).map(({ name }) => name);

  /** @param {string} name */
  const isDirectory = (name) => !isReversed && name.endsWith("/");

  /** A path, or frames joined by ";". @param {Frame} frame */
  function fullName(frame) {
    const stack = stackOf(frame);
    return stack.map((name, at) => (at === 0 || isDirectory(stack[at - 1]) ? name : `;${name}`)).join("");
  }

  /** The frames with this stack (a flame chart has many), or else with most of it. @param {string[]} stack */
  function framesAt(stack) {
    let found = [root];
    for (const name of stack) {
      const next = found.flatMap((frame) => frame.children.filter((child) => child.name === name));
      if (next.length === 0) break;
      found = next;
    }
    return found;
  }

  // Numbers, worded as in the plain picture

  /** @param {bigint} count */
  function exactly(count) {
    const digits = String(count).padStart(decimals + 1, "0");
    const point = digits.length - decimals;
    const fraction = digits.slice(point).replace(/0+$/, "");
    return digits.slice(0, point).replace(/\B(?=(\d{3})+$)/g, ",") + (fraction && `.${fraction}`);
  }

  /** Like toFixed, but a tie goes to the even digit. @param {number} number @param {number} places */
  function rounded(number, places) {
    const scale = 10 ** places;
    return ((number * scale) % 2 === 0.5 ? Math.floor(number * scale) / scale : number).toFixed(places);
  }

  /** @param {bigint} count */
  function briefly(count) {
    if (unitBytes === 0) return exactly(count);
    let amount = (Number(count) / 10 ** decimals) * unitBytes;
    if (amount < 1023.5) return `${rounded(amount, 0)} B`;
    let prefix = 0;
    for (amount /= 1024; amount >= 1023.95 && prefix < 5; amount /= 1024) prefix++;
    return `${rounded(amount, 1)} ${"KMGTPE"[prefix]}iB`;
  }

  /** The size, if it is one, and the exact number. @param {bigint} count */
  const inFull = (count, sign = "") => [
    ...(unitBytes ? [sign + briefly(count)] : []),
    `${sign}${exactly(count)} ${settings.unit}`,
  ];

  /** @param {bigint} part @param {bigint} whole */
  function percent(part, whole) {
    const share = (100 * Number(part)) / Number(whole);
    return part > 0n && share < 0.005 ? "<0.01%" : `${rounded(share, 2)}%`;
  }

  /** @param {Frame} frame */
  function changeOf({ count, oldCount }) {
    if (count < oldCount) return { sign: "-", amount: oldCount - count };
    return { sign: count > oldCount ? "+" : "", amount: count - oldCount };
  }

  // Elements

  /**
   * @param {string} namespace
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   * @param {(Node | string)[]} children
   */
  function element(namespace, tag, attributes, ...children) {
    const made = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    made.append(...children);
    return made;
  }

  const summary = byId("summary");
  const summaryText = `Total: ${inFull(root.count).join(", ")}`;
  const resetButton = element(HTML, "button", { id: "reset", title: "Esc also ends the search" }, "Reset zoom");
  const locationText = element(HTML, "span", { id: "location" });
  const matchedText = element(HTML, "span", { id: "matched", role: "status" });
  const searchField = /** @type {HTMLInputElement} */ (
    element(HTML, "input", { id: "search", placeholder: "Search (regular expression)", spellcheck: "false" })
  );
  const controls = element(HTML, "div", { id: "controls" }, resetButton, locationText, matchedText, searchField);
  const controlsPlace = {
    x: margin,
    y: Number(summary.dataset.top),
    width: plotWidth,
    height: Number(summary.dataset.height),
  };
  controls.style.height = `${controlsPlace.height}px`;
  summary.replaceWith(element(SVG, "foreignObject", controlsPlace, controls));
  const outline = element(SVG, "path", { id: "outline" });
  const tooltip = element(HTML, "div", { id: "tooltip", hidden: "" });
  svg.append(outline, element(SVG, "foreignObject", { id: "overlay", width: "100%", height: "100%" }, tooltip));

  // Drawing

  const ruler = /** @type {CanvasRenderingContext2D} */ (
    /** @type {HTMLCanvasElement} */ (element(HTML, "canvas", {})).getContext("2d")
  );
  ruler.font = `${fontSize}px ${getComputedStyle(svg).fontFamily}`;
  /** @param {string} text */
  const widthOf = (text) => ruler.measureText(text).width;

  /** What is drawn, by depth. @type {Box[][]} */
  let rows = [];
  let rowCount = Number(settings.rows);

  /** @param {number} depth */
  const topOf = (depth) => plotTop + rowHeight * (isInverted ? depth : rowCount - 1 - depth);

  /** A sliver has no width to spare for a gap. @param {Box} box */
  const drawnWidth = ({ width }) => (width > padding ? width - 1 : width);

  /** @param {Box} box */
  function shapeOf(box, height = boxHeight) {
    const width = drawnWidth(box).toFixed(2);
    return `M${box.x.toFixed(2)} ${topOf(box.frame.depth) + boxHeight}h${width}v-${height}h-${width}z`;
  }

  /** Fills `rows`. Gives the places of the matches that are too narrow to see. */
  function layOut() {
    const scale = plotWidth / zoomed.size;
    const leastSize = zoomed.size * Number(settings.minShare) * (1 - 1e-12);
    /** @type {Box[]} */
    const specks = [];
    rows = lineage(zoomed).map((frame) => [{ frame, x: margin, width: plotWidth }]);
    for (;;) {
      const row = [];
      for (const parent of rows[rows.length - 1]) {
        for (const frame of parent.frame.children) {
          const box = { frame, x: parent.x + frame.offset * scale, width: frame.size * scale };
          const isDrawn = frame.size >= leastSize;
          if (isDrawn) row.push(box);
          if (isDrawn ? frame.matches && box.width < 1 : frame.holdsMatch) {
            specks.push({ ...box, width: Math.max(box.width, 1) });
          }
        }
      }
      if (row.length === 0) return specks;
      rows.push(row);
    }
  }

  /**
   * The longest start of a name that fits, if that is enough to tell anything.
   * @param {string} name
   * @param {number} room
   */
  function cutToFit(name, room) {
    const characters = Array.from(name.slice(0, room));
    /** @param {number} length */
    const cut = (length) => `${characters.slice(0, length).join("")}…`;
    let [fits, tooLong] = [0, characters.length + 1];
    while (tooLong - fits > 1) {
      const middle = (fits + tooLong) >> 1;
      if (widthOf(cut(middle)) <= room) fits = middle;
      else tooLong = middle;
    }
    return fits >= 2 ? cut(fits) : "";
  }

  /** @param {Box} box */
  function labelOf(box) {
    const { frame } = box;
    const room = drawnWidth(box) - 2 * padding;
    if (room < fontSize / 2 || fontSize > rowHeight) return undefined;
    const spare = room - widthOf(frame.name);
    const name = spare >= 0 ? frame.name : cutToFit(frame.name, room);
    if (spare < 0 && name === "") return undefined;
    const place = { x: (box.x + padding).toFixed(2), y: topOf(frame.depth) + Number(settings.baseline) };
    const label = element(SVG, "text", place, name);
    const notes = [` ${briefly(frame.count)}`];
    if (isDifferential) {
      const { sign, amount } = changeOf(frame);
      notes.unshift(`${notes[0]} (${sign ? sign + briefly(amount) : "no change"})`);
    }
    const note = notes.find((text) => widthOf(text) <= spare);
    if (note) label.append(element(SVG, "tspan", {}, note));
    return label;
  }

  /** A zoom can show deeper frames than the top level has rows for. */
  function resize() {
    const before = svg.height.baseVal.value;
    rowCount = Math.max(Number(settings.rows), rows.length);
    const height = plotTop + rowCount * rowHeight + margin;
    const scrolledTo = scrollY;
    svg.setAttribute("height", String(height));
    svg.setAttribute("viewBox", `0 0 ${plotWidth + 2 * margin} ${height}`);
    // The frames under the pointer stay there, as far as the page can scroll.
    if (!isInverted && height !== before) scrollTo(scrollX, scrolledTo + height - before);
  }

  /** One path for each colour: many times quicker than an element for each box. @param {Box[]} boxes */
  function pathsOf(boxes) {
    /** @type {Map<string, string>} */
    const shapes = new Map();
    for (const box of boxes) {
      const fill = box.frame.matches ? "" : box.frame.fill;
      shapes.set(fill, (shapes.get(fill) ?? "") + shapeOf(box));
    }
    return Array.from(shapes, ([fill, d]) => element(SVG, "path", fill ? { d, fill } : { d, class: "matches" }));
  }

  function draw() {
    const specks = layOut();
    resize();
    plot.replaceChildren(
      element(SVG, "g", { class: "ancestors" }, ...pathsOf(rows.slice(0, zoomed.depth).flat())),
      ...pathsOf(rows.slice(zoomed.depth).flat()),
      // Wider than they should be, and therefore low.
      element(SVG, "path", { class: "matches", d: specks.map((box) => shapeOf(box, boxHeight / 4)).join("") }),
    );
    for (const box of rows.flat()) {
      const label = labelOf(box);
      if (label) plot.append(label);
    }
    resetButton.hidden = zoomed === root;
    locationText.textContent = zoomed === root ? summaryText : fullName(zoomed);
    locationText.classList.toggle("zoomed", zoomed !== root);
    showMatched();
    locationText.scrollLeft = zoomed === root ? 0 : locationText.scrollWidth;
    hideTooltip();
  }

  // Search

  /** Case matters only if the search has a capital. Null if it is not a regular expression. */
  function searchPattern() {
    const hasCapital = /\p{Lu}/u.test(searchField.value.replace(/\\./g, ""));
    try {
      return new RegExp(searchField.value, hasCapital ? "" : "i");
    } catch {
      return null;
    }
  }

  function markMatches() {
    const pattern = searchField.value ? searchPattern() : null;
    for (const frame of frames) {
      frame.holdsMatch = frame.matches = frame !== root && pattern !== null && pattern.test(frame.name);
    }
    for (let at = frames.length - 1; at > 0; at--) {
      const { holdsMatch, parent } = frames[at];
      if (holdsMatch && parent) parent.holdsMatch = true;
    }
  }

  /** In the zoomed subtree. A match inside a match counts once. */
  function describeMatches() {
    let [matched, unsearched] = [0n, 0n];
    const pending = [zoomed];
    for (let frame = pending.pop(); frame; frame = pending.pop()) {
      if (frame.matches) {
        matched += frame.count;
      } else {
        unsearched += frame.leftOut;
        for (const child of frame.children) pending.push(child);
      }
    }
    const share = percent(matched, zoomed.count) + (zoomed === root ? "" : " of this zoom");
    const caveat = unsearched > 0n ? `; frames too small for this file hold ${inFull(unsearched)[0]}` : "";
    return {
      text: `Matched: ${caveat && "at least "}${inFull(matched)[0]} (${share})`,
      hint: inFull(matched).join(", ") + caveat,
    };
  }

  function showMatched() {
    const isInvalid = searchPattern() === null;
    const { text, hint } =
      searchField.value && !isInvalid
        ? describeMatches()
        : { text: isInvalid ? "Not a regular expression" : "", hint: "" };
    searchField.setAttribute("aria-invalid", String(isInvalid));
    matchedText.textContent = text;
    matchedText.title = hint;
  }

  // The tooltip

  /** From the window's pixels to the picture's. @param {number} x @param {number} y */
  const inPicture = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()?.inverse());

  /** @param {MouseEvent} event */
  function boxUnder(event) {
    const { x, y } = inPicture(event.clientX, event.clientY);
    const row = Math.floor((y - plotTop) / rowHeight);
    const boxes = rows[isInverted ? row : rowCount - 1 - row] ?? [];
    // The pointer moves by whole pixels, and would step over most slivers.
    /** @param {number} reach */
    const within = (reach) => boxes.find((box) => box.x - reach <= x && x < box.x + box.width + reach);
    return within(0) ?? within(1);
  }

  /** @param {Frame} frame */
  function headingOf(frame) {
    if (frame === root) return frame.name;
    const isPath = isDirectory(frame.name);
    const name = isPath ? fullName(frame) : frame.name;
    const half = LONGEST_HEADING / 2;
    const shown = name.length > LONGEST_HEADING ? `${name.slice(0, half)}…${name.slice(-half)}` : name;
    const nameType = settings.nameType ?? (isPath ? "" : "Function:");
    return nameType ? `${nameType} ${shown}` : shown;
  }

  /** @param {Frame} frame */
  function factsOf(frame) {
    const { count, oldCount } = frame;
    const own = frame.children.reduce((rest, child) => rest - child.count, count - frame.leftOut);
    /** @param {string} label @param {bigint} amount */
    const fact = (label, amount) => [label, ...inFull(amount), percent(amount, root.count)];
    const facts = [fact(isDifferential ? "New" : "Total", count)];
    if (zoomed !== root && frame.depth > zoomed.depth) {
      facts[0].push(`${percent(count, zoomed.count)} of this zoom`);
    }
    if (isDifferential) {
      const { sign, amount } = changeOf(frame);
      facts.unshift(["Old", ...inFull(oldCount)]);
      facts.push(["Change", ...inFull(amount, sign), oldCount > 0n ? sign + percent(amount, oldCount) : "new"]);
    }
    facts.push(fact("Own", own));
    if (frame.leftOut > 0n) facts.push(fact("Too small to show", frame.leftOut));
    return facts;
  }

  function hideTooltip() {
    tooltip.hidden = true;
    outline.removeAttribute("d");
    svg.style.cursor = "";
  }

  /** @param {MouseEvent} event */
  function showTooltip(event) {
    const box = boxUnder(event);
    if (!box) return hideTooltip();
    /** @param {string[]} cells */
    const tableRow = (cells) => element(HTML, "tr", {}, ...cells.map((cell) => element(HTML, "td", {}, cell)));
    tooltip.replaceChildren(
      element(HTML, "h1", {}, headingOf(box.frame)),
      element(HTML, "table", {}, ...factsOf(box.frame).map(tableRow)),
    );
    tooltip.hidden = false;
    outline.setAttribute("d", shapeOf(box));
    svg.style.cursor = "pointer";

    const pointer = inPicture(event.clientX, event.clientY);
    const windowEnd = inPicture(innerWidth, innerHeight);
    const right = Math.min(windowEnd.x, plotWidth + margin) - tooltip.offsetWidth;
    const bottom = Math.min(windowEnd.y, svg.height.baseVal.value) - tooltip.offsetHeight;
    const top = pointer.y + 20 <= bottom ? pointer.y + 20 : pointer.y - 12 - tooltip.offsetHeight;
    tooltip.style.marginLeft = `${Math.max(0, Math.min(pointer.x + 12, right))}px`;
    tooltip.style.marginTop = `${Math.max(0, top)}px`;
  }

  // The URL's fragment. It names the zoom by its stack, so that a link outlives a new scan.

  function fragment() {
    /** @param {string} text */
    const encoded = (text) => encodeURIComponent(text).replaceAll("%2F", "/").replaceAll("%3B", ";");
    const stack = stackOf(zoomed);
    const nth = framesAt(stack).indexOf(zoomed);
    const parts = [];
    if (zoomed !== root) parts.push(`zoom=${encoded(stack.join(";"))}`);
    if (nth > 0) parts.push(`nth=${nth}`);
    if (searchField.value) parts.push(`search=${encoded(searchField.value)}`);
    return parts.length > 0 ? `#${parts.join("&")}` : "";
  }

  function followFragment() {
    const parts = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
    const found = framesAt(parts.get("zoom")?.split(";") ?? []);
    zoomed = found[Number(parts.get("nth"))] ?? found[0];
    searchField.value = parts.get("search") ?? "";
    markMatches();
    draw();
  }

  /** The browser's Back undoes a zoom, but not each letter of a search. @param {Frame} frame */
  function show(frame) {
    const record = frame === zoomed ? "replaceState" : "pushState";
    zoomed = frame;
    draw();
    history[record](null, "", location.href.split("#")[0] + fragment());
  }

  svg.addEventListener("mousemove", showTooltip);
  svg.addEventListener("mouseleave", hideTooltip);
  svg.addEventListener("click", (event) => {
    const box = boxUnder(event);
    if (box) show(box.frame);
  });
  resetButton.addEventListener("click", () => show(root));
  searchField.addEventListener("input", () => {
    markMatches();
    show(zoomed);
  });
  addEventListener("keydown", (event) => {
    const isTyping = event.target === searchField;
    if (event.key === "Escape") {
      searchField.value = "";
      searchField.blur();
      markMatches();
      show(root);
    } else if (event.ctrlKey || event.metaKey ? event.key === "f" : event.key === "/" && !isTyping) {
      event.preventDefault();
      searchField.focus();
      searchField.select();
    }
  });
  addEventListener("hashchange", followFragment);
  followFragment();
})();
