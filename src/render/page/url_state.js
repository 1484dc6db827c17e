// The state of the view, kept in the URL's fragment as `#name=value&name=value`. A link then shows what
// its sender saw, and the browser's Back and Forward step through the views.

/** The state in the URL. A "+" stands for itself, since people type names such as "c++" into links. */
const readUrlState = () => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));

/**
 * The fragment for a state, with its "#", or "" for an empty state. Empty and undefined values are left out.
 * @param {Record<string, string | number | undefined>} state
 */
function urlFragment(state) {
  const parts = Object.entries(state)
    .filter(([, value]) => value !== undefined && value !== "")
    // Half of a surrogate pair cannot be encoded. Slashes and semicolons stay, to keep paths readable.
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value).replace(/\p{Surrogate}/gu, "\ufffd"))}`)
    .map((part) => part.replaceAll("%2F", "/").replaceAll("%3B", ";"));
  return parts.length > 0 ? `#${parts.join("&")}` : "";
}

/**
 * Records the state in the URL. This does not call the listener of `followUrlState`.
 * @param {Record<string, string | number | undefined>} state
 * @param {"push" | "replace"} step "push" makes a step that Back undoes, as for a click. "replace" suits
 *   what changes continuously, such as typing or dragging.
 */
function writeUrlState(state, step) {
  const url = location.href.split("#")[0] + urlFragment(state);
  if (url === location.href) return;
  try {
    history[step === "push" ? "pushState" : "replaceState"](null, "", url);
  } catch (error) {
    // A sandboxed preview has no history, and Safari limits the rate of changes. The page works without.
    if (!(error instanceof DOMException)) throw error;
  }
}

/**
 * Calls `show` now, and again after each Back, Forward, followed link or edit of the URL.
 * @param {(state: URLSearchParams) => void} show
 */
function followUrlState(show) {
  addEventListener("hashchange", () => show(readUrlState()));
  show(readUrlState());
}
