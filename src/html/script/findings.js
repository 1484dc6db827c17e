// The two lists of what to clean up first: wholly cold directories, and the largest files.

/**
 * The topmost cold directories at or below the current one. Rust has judged each directory on all of its
 * files; the filters only pick what is summed. Of a directory in outline the page knows only the main owner, so
 * it passes a filter of owners by that, and no other filter.
 */
function coldDirectories() {
  const isByOwner = String(filteredFacets()) === "owner";
  /** @param {TreeNode} node */
  const passes = (node) =>
    isByOwner && isOutline(node) ? view.filters.owner.includes(mainOwnerOf(node)) : holdsAnything(node);
  const found = [];
  let isPartial = false;
  for (let id = view.directory.id; id < view.directory.end;) {
    const node = nodes[id];
    const isCold = node.coldness > view.coldAge && !opens(node) && passes(node);
    if (isCold && node.role === MERGED) isPartial = true;
    else if (isCold) found.push(node);
    const goesDown = node.role === MERGED ? opens(node) || (isByOwner && holdsAnything(node)) : !isCold;
    id = goesDown ? id + 1 : node.end;
  }
  return { found: largestFirst(found, (node) => amountOf(node)), isPartial };
}

function coldAgeChooser() {
  const options = report.coldAges.map(([key, label]) => htmlElement("option", { value: key }, label));
  const chooser = htmlElement(
    "select",
    { id: "cold-age", "data-focus": "cold-age", "aria-label": `${UNUSED} for` },
    ...options,
  );
  chooser.selectedIndex = view.coldAge;
  chooser.addEventListener("change", () => go({ coldAge: chooser.selectedIndex }));
  return chooser;
}

/** A cold directory goes whole, so its row says if it holds more than its figures. @param {TreeNode} node */
const coldName = (node) => span("", pathLink(node), badge("shared", alsoHolds(node)));

/** Stubs take next to no disk, and must not pass for a few KiB of junk. @type {Column<TreeNode>} */
const TAPE_COLUMN = {
  name: "tape",
  heading: "On tape only",
  cell: (node) => (onTapeOf(node) > 0 ? humanSize(onTapeOf(node)) : ""),
};

/** @param {boolean} isPartial */
function coldNotes(isPartial) {
  const isFirstView = view.directory === startNode && view.coldAge === report.usualColdAge && !isFiltered();
  if (isFirstView) return [isPartial && report.coldBeyondPage, report.coldExplanation];
  const held = isFiltered() ? "cannot filter one by one" : "holds only as a sum";
  return [isPartial && `There may be more among the smaller directories, which the page ${held}.`];
}

function coldCard() {
  const { found, isPartial } = report.coldRefusal ? { found: [], isPartial: false } : coldDirectories();
  const amount = found.reduce((sum, node) => sum + amountOf(node), 0);
  const total = `${amountWithUnit(amount)} in ${counted(found.length, "directory", "directories")}`;
  const [ageKey, age, firstWarm] = report.coldAges[view.coldAge];
  const months = `(last ${USED} before ${monthText(firstWarm)})`;
  /** @type {(Node | string)[]} */
  const lead = [`No file in these has been ${READ_OR_WRITTEN} for `, coldAgeChooser(), ` ${months}. `];
  if (found.some(mayCountTooMuch)) lead.push(span("total", total), " (what may hold others’ data is counted whole)");
  else if (found.length > 0) lead.push(span("total", isPartial ? `at least ${total}` : total));
  const noneOnPage = `None among the directories that this page ${isFiltered() ? "can filter" : "holds"}.`;
  const hasTape = found.some((node) => onTapeOf(node) > 0);
  return drawCard({
    id: "cold",
    title: "Cold directories",
    lead: report.coldRefusal ? undefined : lead,
    items: found,
    columns: [
      { name: "name", heading: "Directory", cell: coldName },
      amountColumn(sizeMeasure()),
      hasTape && TAPE_COLUMN,
      amountColumn(FILES),
      ownerColumn(),
      lastUseColumn(),
    ],
    record: (node) => ({
      ...nodeRecord(node),
      ...(hasFacet("state") && { bytes_on_tape: onTapeOf(node) }),
      caution: alsoHolds(node),
    }),
    firstRows: 8,
    empty: report.coldRefusal ?? (isPartial ? noneOnPage : "There are none here."),
    notes: report.coldRefusal ? [] : [found.length > 0 && report.coldCaution, ...coldNotes(isPartial), report.coldNote],
    about: `${UNUSED} for ${age} ${months}`,
    warnings: report.coldRefusal ? [] : report.coldWarnings,
    partial: isPartial && "smaller directories are cold too and the page does not list them",
    fileWord: ageKey,
  });
}

const NAMED_FILES = nodes.filter((node) => node.role === FILE);
const FILE_HIDERS = nodes.filter((node) => node.hidesFiles);

function largestFilesCard() {
  /** @param {TreeNode} node */
  const isInView = (node) => node.id > view.directory.id && node.id < view.directory.end && holdsAnything(node);
  const [files, isPartial] = [NAMED_FILES.filter(isInView), FILE_HIDERS.some(isInView)];
  return drawCard({
    id: "largest-files",
    title: "Largest files",
    items: largestFirst(files, (node) => amountOf(node, sizeMeasure())),
    columns: [
      { name: "name", heading: "File", cell: (node) => pathLink(node) },
      amountColumn(sizeMeasure()),
      ownerColumn("Owner"),
      lastUseColumn(),
    ],
    record: nodeRecord,
    firstRows: 8,
    empty: isPartial
      ? "None among the files that this page holds."
      : "The scan names no file here. It names only large ones.",
    partial: isPartial && "the scan names more files here than the page holds",
    notes: [isPartial && "The scan names more files here. The page holds only the largest of the whole report."],
  });
}
