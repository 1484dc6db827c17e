// The frames that the file carries, unpacked from the data that script_data.rs describes. They include
// those that are too narrow for the top level. Stacks can be thousands deep, so nothing here recurses.

/**
 * @typedef {object} Settings Lengths are in pixels.
 * @property {string} title
 * @property {string} subtitle
 * @property {string} scope Which scans were compared, and whether they are parts.
 * @property {[id: string, line: string][]} transfers What only moved, and what happened on tape.
 * @property {string | null} banner The warning that the input was incomplete.
 * @property {[colour: string, meaning: string][]} legend
 * @property {string | null} nameType
 * @property {string} unit
 * @property {number | null} unitBytes How many bytes one unit is, if the counts are sizes.
 * @property {number} margin
 * @property {number} padding Between a box's edge and its label.
 * @property {number | null} fixedWidth
 * @property {number} rows How many rows the plain picture has.
 * @property {number} rowHeight
 * @property {boolean} hasFixedRowHeight
 * @property {number} fontSize
 * @property {number} minPixels A narrower frame is not drawn.
 * @property {number} minShare Nor is a frame with less than this share of the zoomed one.
 * @property {boolean} isInverted
 * @property {boolean} isReversed
 * @property {boolean} isDifferential
 * @property {boolean} wasPruned Whether the input lacks small subtrees in places that are not known.
 * @property {string} lossHeading What to call the frames that are gone.
 * @property {boolean} hasEveryLoss Whether every frame that is gone is among the frames.
 */

/**
 * @typedef {object} Frame Its bigint counts are exact, in units of the last decimal place.
 * @property {number} index Its place in `allFrames`. Its subtree follows it there without a gap.
 * @property {number} subtreeEnd The index after the last frame of its subtree.
 * @property {string} name
 * @property {number} methodStart For a Java method, how many characters its package and class take.
 * @property {string} fill
 * @property {number} depth
 * @property {Frame | undefined} parent
 * @property {Frame[]} children From left to right.
 * @property {bigint} count
 * @property {bigint} oldCount
 * @property {bigint} leftOut The sum of its children that the file does not carry.
 * @property {number} listedFrom The least depth of a zoom that lists it among the largest changes.
 * @property {number} listedUntil The least depth of a zoom that no longer does.
 * @property {number} ownFrom The least depth of a zoom that lists its own change, or -1 for none.
 * @property {boolean} isLost Whether it is the top of a subtree that is gone or nearly gone.
 * @property {number} size The count as a float, which is near enough for drawing.
 * @property {number} offset The distance from its parent's start, in the unit of `size`.
 * @property {boolean} matches Whether the search found it.
 * @property {boolean} holdsMatch Whether the search found it or any frame of its subtree.
 */

/** @type {Settings} */
const settings = readData("settings");
/** @type {{decimals: number, frameCount: number, rows: string, fills: string[]}} */
const packedFrames = readData("frames");

/** Makes a function that follows references to `entries`. A 0 means the next unused entry. */
function referenceReader(/** @type {string[]} */ entries) {
  let used = 0;
  return (/** @type {number} */ reference) => entries[reference > 0 ? reference - 1 : used++];
}

function unpackFrames() {
  const [nameAt, fillAt] = [readData("names"), packedFrames.fills].map(referenceReader);
  const { next, nextExact } = packedNumbers(packedFrames.rows);
  let leftInRow = 0;
  const column = () => (leftInRow-- > 0 ? next() : 0);
  const exactColumn = () => (leftInRow-- > 0 ? nextExact() : 0n);
  /** @type {Frame[]} */
  const lastAtDepth = [];
  const unpacked = Array.from({ length: packedFrames.frameCount }, (_, index) => {
    leftInRow = next();
    const [depth, fill, count] = [column(), column(), exactColumn()];
    const parent = depth > 0 ? lastAtDepth[depth - 1] : undefined;
    const sibling = parent?.children.at(-1);
    /** The fields that take a column stand in the order of the columns. @type {Frame} */
    const frame = {
      index,
      subtreeEnd: index + 1,
      depth,
      parent,
      children: [],
      fill: fillAt(fill),
      count,
      size: Number(count),
      leftOut: exactColumn(),
      name: nameAt(column()),
      oldCount: exactColumn(),
      listedFrom: column(),
      listedUntil: column(),
      ownFrom: column() - 1,
      isLost: column() === 1,
      offset: (sibling ? sibling.offset + sibling.size : 0) + column(),
      methodStart: column(),
      matches: false,
      holdsMatch: false,
    };
    parent?.children.push(frame);
    lastAtDepth[depth] = frame;
    return frame;
  });
  for (let at = unpacked.length - 1; at >= 0; at--) {
    unpacked[at].subtreeEnd = unpacked[at].children.at(-1)?.subtreeEnd ?? at + 1;
  }
  return unpacked;
}

const allFrames = unpackFrames();
const root = allFrames[0];

/** Whether `frame` is in the subtree of `top`, which includes `top`. @param {Frame} frame @param {Frame} top */
const isWithin = (frame, top) => top.index <= frame.index && frame.index < top.subtreeEnd;

/** The frames from the root to this one. @param {Frame} frame */
function lineage(frame) {
  const line = [frame];
  for (let next = frame.parent; next; next = next.parent) line.push(next);
  return line.reverse();
}

/** The frame itself or, if its count is 0, its nearest ancestor that can be drawn. @param {Frame} frame */
const nearestWithBox = (frame) => lineage(frame).reduce((deepest, next) => (next.size > 0 ? next : deepest));

/** The names from the root to the frame, without the root's. @param {Frame} frame */
const stackOf = (frame) => lineage(frame).slice(1).map(({ name }) => name);

/** @param {string} name */
const isDirectory = (name) => !settings.isReversed && name.endsWith("/");

/** Whether the frame's name continues its parent's path. @param {Frame} frame */
const isInDirectory = ({ parent }) => parent !== undefined && isDirectory(parent.name);

/** A stack as a path, or for functions, joined by ";". @param {string[]} stack */
const joinedStack = (stack) =>
  stack.map((name, at) => (at === 0 || isDirectory(stack[at - 1]) ? name : `;${name}`)).join("");

/** The frame's name, after those of the directories between `top` and it. @param {Frame} frame */
function pathOf(frame, top = root) {
  let path = frame.name;
  for (let next = frame.parent; next && next !== top && isDirectory(next.name); next = next.parent) {
    path = next.name + path;
  }
  return path;
}

const lostFrames = allFrames
  .filter(({ isLost }) => isLost)
  .sort((one, other) => Number(other.oldCount - other.count - (one.oldCount - one.count)));

/** The frames below this one that are gone or nearly gone, the largest loss first. @param {Frame} top */
const lossesUnder = (top) => lostFrames.filter((frame) => frame !== top && isWithin(frame, top));
