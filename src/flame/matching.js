// Decides which frames a search matches.
//
// JavaScript cannot interrupt a regular expression, and one such as (\w+-?)+\.so$ takes time that doubles
// with each letter of a name. So any expression that can backtrack runs in a worker, which can be stopped.

/** How long a regular expression may run, in milliseconds. */
const SEARCH_TIME_LIMIT = 4000;

/**
 * @typedef {object} Query
 * @property {string} text
 * @property {string} spelled The text as a name would spell it.
 * @property {string[]} names Each frame's name, in the order of `allFrames`.
 * @property {number[]} directories For each frame, the index of the directory that it is in, or -1.
 */

/**
 * @typedef {object} Findings
 * @property {boolean[]} matches For each frame, whether it matches.
 * @property {boolean} isAbsentPath Whether the text starts as a whole path does, and no frame has that path.
 * @property {boolean[]} [endsWay] For a path or its start: whether a frame is on the way to it, and the next
 *   step is missing. Only what was merged into such a frame could hide that path.
 * @property {string} syntaxError Why the text is no regular expression, if it was tried as one and failed.
 */

/**
 * A worker runs this function's source text, so it must use nothing from outside itself.
 * @param {Query} query
 * @returns {Findings}
 */
function findMatches({ text, spelled, names, directories }) {
  /** @type {string[]} */
  const paths = [];
  const triesPaths = text.slice(0, -1).includes("/");
  if (triesPaths) names.forEach((name, at) => paths.push((paths[directories[at]] ?? "") + name));
  // Keys stand before a path, as in "alice:/gpfs/". The reader may type the path with them or without.
  const spellings = (/** @type {string} */ path) => [path, path.replace(/^[^/]*:\//, "/")];
  const tops = paths.filter((path, at) => directories[at] < 0 && path.endsWith("/"));
  const mayBeUnderAnyKey = text.startsWith("/") && tops.some((top) => top.endsWith(":/"));
  const startsAtTop = mayBeUnderAnyKey || tops.some((top) => spelled.startsWith(top));

  // A whole path means that one directory: "/usr/share/doc" must not count "/usr/share/doc-base" too.
  const isWholePath = paths.map(
    (path) => startsAtTop && spellings(path).some((spelling) => spelling === spelled || spelling === `${spelled}/`),
  );
  const isOnWay = paths.map(
    (path) => path.endsWith("/") && spellings(path).some((spelling) => spelled.startsWith(spelling)),
  );
  const endsWay = isOnWay.map((isOn, at) => (at === 0 ? mayBeUnderAnyKey : isOn && !isWholePath[at]));
  directories.forEach((directory, at) => {
    if (directory >= 0 && (isOnWay[at] || isWholePath[at])) endsWay[directory] = false;
  });
  if (isWholePath.includes(true)) return { matches: isWholePath, isAbsentPath: false, endsWay, syntaxError: "" };
  const isAbsentPath = startsAtTop;
  const startsSo = paths.map((path) => startsAtTop && spellings(path).some((spelling) => spelling.startsWith(spelled)));
  if (startsSo.includes(true)) {
    const matches = startsSo.map((isMatch, at) => isMatch && !startsSo[directories[at]]);
    return { matches, isAbsentPath, endsWay, syntaxError: "" };
  }

  // Case matters only if the text has a capital, apart from escapes such as \W.
  const flags = /\p{Lu}/u.test(text.replace(/\\./g, "")) ? "" : "i";
  // The text matches itself, so that a pasted "Run (2)" is found although it is an expression too.
  const patterns = [text, spelled].map((literal) => new RegExp(literal.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), flags));
  let syntaxError = "";
  try {
    // Many names have a dot, so in a path a dot alone does not make an expression.
    if (!isAbsentPath || /[$(*+?[\\^{|]/.test(text)) patterns.push(new RegExp(text, flags));
  } catch (error) {
    // Browsers differ in what they put before the reason.
    syntaxError = String(error).replace(/^.*: /, "").toLowerCase();
  }
  /** A directory is tried with and without its slash, so that "^locale$" finds it. @param {string} name */
  const isMatch = (name) =>
    patterns.some((pattern) => pattern.test(name) || (name.endsWith("/") && pattern.test(name.slice(0, -1))));
  if (!triesPaths) return { matches: names.map(isMatch), isAbsentPath, syntaxError };

  // What matches a directory's path mostly matches all paths below it. Only the top one is marked.
  const pathMatches = paths.map(isMatch);
  const matches = names.map(
    (name, at) => (pathMatches[at] && !pathMatches[directories[at]]) || (directories[at] >= 0 && isMatch(name)),
  );
  // An expression, or a part of a path, could match anywhere in what was merged.
  const isPlainAbsence = isAbsentPath && !matches.includes(true) && !/[$*?[^|]/.test(text);
  return { matches, isAbsentPath, endsWay: isPlainAbsence ? endsWay : undefined, syntaxError };
}

/**
 * Runs `findMatches` without letting it freeze the page.
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Findings | undefined>} Nothing, if it was aborted or took too long.
 */
async function findMatchesInTime(text, signal) {
  const directories = allFrames.map((frame) => (frame.parent && isInDirectory(frame) ? frame.parent.index : -1));
  const query = { text, spelled: withEscapedBackslashes(text), names: allFrames.map(({ name }) => name), directories };
  const canBacktrack = /[(*+?{]/.test(text);
  if (!canBacktrack) return findMatches(query);

  const source = `onmessage = ({ data }) => postMessage((${findMatches})(data));`;
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  /** @type {Worker | undefined} */
  let worker;
  try {
    return await new Promise((resolve, reject) => {
      worker = new Worker(url);
      worker.addEventListener("message", ({ data }) => resolve(data));
      worker.addEventListener("error", reject);
      worker.postMessage(query);
      signal.addEventListener("abort", () => resolve(undefined));
      setTimeout(resolve, SEARCH_TIME_LIMIT);
    });
  } catch {
    // A web server's Content-Security-Policy can forbid workers. A slow search is then better than none.
    return findMatches(query);
  } finally {
    worker?.terminate();
    URL.revokeObjectURL(url);
  }
}
