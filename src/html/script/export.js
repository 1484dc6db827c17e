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

/** A comment line. It has no separator and no quote, so a spreadsheet keeps it in one cell. @param {string} text */
const csvComment = (text) => `# ${text.replace(/[,;"]/g, (mark) => `\\x${mark.charCodeAt(0).toString(16)}`)}`;

/** The filters in force, in words. */
const filterLabels = () => FACETS.flatMap((facet) => view.filters[facet].map((index) => filterLabel(facet, index)));

/**
 * A list that travels on must say what it is of, and must not pass for whole.
 * @template Item
 * @param {Card<Item>} card
 */
function csvRemarks({ title, scope = pathOf(view.directory), about, partial, warnings }) {
  const remarks = {
    list: [title, about].filter(Boolean).join(": "),
    page: report.label,
    directory: scope,
    filter: filterLabels().join(" + "),
    part: document.getElementById("part")?.textContent,
    selection: document.getElementById("selection")?.textContent,
    scanned: report.scanDate ?? "the scan does not say when",
    "compared with": showsChange() && (report.oldDate ?? "an undated scan"),
    partial,
    warning: warnings?.join(" ").replace(/[,;]/g, " -"),
    incomplete: document.getElementById("incomplete") && "the scan lacks data",
  };
  return Object.entries(remarks).flatMap(([name, text]) => (text ? csvComment(`${name}: ${text}`) : []));
}

/** The heading comes first, as programs expect. @template Item @param {Card<Item>} card */
function csvText(card) {
  const records = card.items.map(card.record);
  const lines = records.map((record) => Object.values(record).map(csvField).join());
  return [Object.keys(records[0]).join(), ...lines, ...csvRemarks(card), ""].join("\n");
}

/** Such as "cold-1y-fs0-projects-climate-2026-12-25.csv". @template Item @param {Card<Item>} card */
function csvFileName({ id, fileWord }) {
  const place = pathOf(view.directory).split("/").slice(-4);
  const filters = FACETS.flatMap((facet) => view.filters[facet].map((index) => report.values[facet][index][0]));
  const words = [id, fileWord, report.label, ...place, ...filters].map((word) =>
    [...(word ?? "")].slice(0, 40).join(""),
  );
  const stem = [...new Set(words)].join("-").replace(/[^\p{L}\p{N}_]+/gu, "-");
  return `${[...stem].slice(0, 120).join("").replace(/-$/, "")}-${report.scanDate ?? "undated"}.csv`;
}

/** An owner as `dirtop` spells it, which for a bare uid is without the word. @param {number} index */
const ownerField = (index) => valueLabel("owner", index).replace(/^uid (?=\d+$)|^\(no owner\)$/, "");

/** The fields that lists have in common, named as `dirtop` names them. @param {number[] | Float64Array} sums */
const sumFields = ([kb, files, bytes]) => ({ kb, files, bytes });

/** @param {number[] | Float64Array} row */
const tapeFields = (row) =>
  hasFacet("state") && { recalled_kb: row[RECALLED], migrated_kb: row[MIGRATED], gone_from_tape_bytes: row[GONE_FROM_TAPE] };

/** @param {TreeNode} node @returns {Record<string, Field>} */
const nodeRecord = (node) => ({
  path: fullLabel(node),
  ...sumFields(sumsOf(node)),
  ...(hasFacet("owner") && { owner: ownerField(mainOwnerOf(node)) }),
  ...(hasFacet("age") && { last_used: lastUseText(node) }),
  ...(showsChange() && {
    [`${MEASURE_KEYS[view.measure]}_change`]: hidesChange(node) ? "" : changeOf(node),
    fate: fateOf(node),
    ...tapeFields(rowOf(node)),
  }),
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
