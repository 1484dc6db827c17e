// Takes text out of the page: lists as CSV, to the clipboard or to a file.

/** @typedef {string | number} Field */

/**
 * A spreadsheet would run a name that starts like a formula. As in `dirtop --format csv`, such a first
 * character is written as an escape that dirs readers and `printf %b` undo.
 * @param {Field} field
 */
function csvField(field) {
  if (typeof field === "number") return BigInt(field).toString();
  const text = field.replace(/^[=+\-@ ]/, (first) => `\\x${first.charCodeAt(0).toString(16)}`);
  return `"${text.replaceAll('"', '""')}"`;
}

/** @param {Record<string, Field>[]} records They all have the same fields. */
function csvText(records) {
  const lines = records.map((record) => Object.values(record).map(csvField).join());
  // A list that travels on must not pass for whole.
  const mark = document.getElementById("incomplete") ? ["# incomplete: the scan lacks data"] : [];
  return [Object.keys(records[0]).join(), ...lines, ...mark, ""].join("\n");
}

/** An owner as `dirtop` spells it, which for a bare uid is without the word. @param {number} index */
const ownerField = (index) => valueLabel("owner", index).replace(/^uid (?=\d+$)|^\(no owner\)$/, "");

/** The fields that lists have in common, named as `dirtop` names them. @param {number[] | Float64Array} sums */
const sumFields = ([kb, files, bytes]) => ({ kb, files, bytes });

/** @param {TreeNode} node @returns {Record<string, Field>} */
const nodeRecord = (node) => ({
  path: fullLabel(node),
  ...sumFields(sumsOf(node)),
  ...(hasFacet("owner") && { owner: ownerField(mainOwnerOf(node)) }),
  ...(hasFacet("age") && { last_used: monthText(lastUseOf(node)) }),
  ...(showsChange() && { [`${MEASURE_KEYS[view.measure]}_change`]: changeOf(node) }),
});

/** Shows a short message at the bottom of the window, which screen readers speak too. @param {string} text */
function announce(text) {
  const message = htmlElement("span", {}, text);
  byId("announcer").replaceChildren(message);
  setTimeout(() => message.remove(), 2500);
}

/** @param {string} text @param {string} what */
async function copyText(text, what) {
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page from plain HTTP, or in a mail program's preview, has only the older way.
    addEventListener("copy", putText);
    isCopied = document.execCommand("copy");
    removeEventListener("copy", putText);
  }
  announce(isCopied ? `Copied ${what}` : "This browser does not let the page copy");

  /** @param {ClipboardEvent} event */
  function putText(event) {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }
}

/** @param {string} text @param {string} fileName */
function saveCsv(text, fileName) {
  // Without the byte order mark, Excel takes UTF-8 for Latin-1.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  htmlElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
