// Decides which frames a search matches.
//
// JavaScript cannot interrupt a regular expression, and one such as (\w+-?)+\.so$ takes time that doubles
// with each letter of a name. So any expression that can backtrack runs in a worker, which can be stopped.

/** How long a regular expression may run, in milliseconds. */
const SEARCH_TIME_LIMIT = 4000;

/**
 * @typedef {object} Query
 * @property {string} text
 * @property {string[]} names Each frame's name, in the order of `allFrames`.
 * @property {number[]} directories For each frame, the index of the directory that it is in, or -1.
 */

/**
 * Gives 1 for each frame that matches, and 0 for the others. A worker runs this function's source text,
 * so it must use nothing from outside itself.
 * @param {Query} query
 */
function findMatches({ text, names, directories }) {
  // Case matters only if the text has a capital, apart from escapes such as \W.
  const flags = /\p{Lu}/u.test(text.replace(/\\./g, "")) ? "" : "i";
  // The text always matches itself, so that a pasted "Run (2)" is found although it is an expression too.
  const patterns = [new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), flags)];
  try {
    patterns.push(new RegExp(text, flags));
  } catch {
    // Text such as "c++" is no regular expression, and matches only itself.
  }
  /** A directory is tried with and without its slash, so that "^locale$" finds it. @param {string} name */
  const isMatch = (name) =>
    patterns.some((pattern) => pattern.test(name) || (name.endsWith("/") && pattern.test(name.slice(0, -1))));

  if (!text.slice(0, -1).includes("/")) return Uint8Array.from(names, (name) => Number(isMatch(name)));

  /** @type {string[]} */
  const paths = [];
  names.forEach((name, at) => paths.push((paths[directories[at]] ?? "") + name));
  // A whole path means that one directory: "/usr/share/doc" must not count "/usr/share/doc-base" too.
  const isWholePath = paths.map((path) => path.startsWith("/") && (path === text || path === `${text}/`));
  if (isWholePath.includes(true)) return Uint8Array.from(isWholePath, Number);
  // What matches a directory's path mostly matches all paths below it. Only the top one is marked.
  const pathMatches = paths.map(isMatch);
  return Uint8Array.from(names, (name, at) =>
    Number((pathMatches[at] && !pathMatches[directories[at]]) || (directories[at] >= 0 && isMatch(name))),
  );
}

/**
 * Runs `findMatches` without letting it freeze the page.
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Uint8Array | undefined>} Nothing, if it was aborted or took too long.
 */
async function findMatchesInTime(text, signal) {
  const directories = allFrames.map((frame) => (frame.parent && isInDirectory(frame) ? frame.parent.index : -1));
  const query = { text, names: allFrames.map(({ name }) => name), directories };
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
