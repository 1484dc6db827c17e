// The two lists of what to clean up first: wholly cold directories, and the largest files.

/**
 * The topmost cold directories at or below the current one. Rust has judged each directory on all of its
 * files; the filters only pick what is summed.
 */
function coldDirectories() {
  const found = [];
  let isPartial = false;
  for (let id = view.directory.id; id < view.directory.end;) {
    const node = nodes[id];
    const isCold = node.coldness > view.coldAge;
    if (isCold && holdsAnything(node)) {
      if (node.role === MERGED) isPartial = true;
      else found.push(node);
    }
    id = isCold ? node.end : id + 1;
  }
  return { found: largestFirst(found, (node) => amountOf(node)), isPartial };
}

function coldAgeChooser() {
  const options = report.coldAges.map(([key, label]) => htmlElement("option", { value: key }, label));
  const chooser = htmlElement(
    "select",
    { id: "cold-age", "data-focus": "cold-age", "aria-label": "Unused for" },
    ...options,
  );
  chooser.selectedIndex = view.coldAge;
  chooser.addEventListener("change", () => go({ coldAge: chooser.selectedIndex }));
  return chooser;
}

/** Like coldness, it is of all files, whatever the filters. @param {TreeNode} node */
const coldSince = (node) => node.coldSince || unfiltered.lastUse[node.id];

function coldCard() {
  const { found, isPartial } = report.coldRefusal ? { found: [], isPartial: false } : coldDirectories();
  const amount = found.reduce((sum, node) => sum + amountOf(node), 0);
  const total = `${amountWithUnit(amount)} in ${counted(found.length, "directory", "directories")}`;
  /** @type {(Node | string)[]} */
  const lead = ["No file in these has been read or written for ", coldAgeChooser()];
  if (found.length > 0) lead.push(span("total", isPartial ? `at least ${total}` : total));
  const card = drawCard({
    id: "cold",
    title: "Cold directories",
    lead: report.coldRefusal ? undefined : lead,
    items: found,
    columns: [
      { name: "name", heading: "Directory", cell: (node) => pathLink(node) },
      amountColumn(sizeMeasure()),
      amountColumn(FILES),
      ownerColumn(),
      lastUseColumn(coldSince),
    ],
    record: (node) => ({ ...nodeRecord(node), last_used: monthText(coldSince(node)) }),
    firstRows: 8,
    empty:
      report.coldRefusal ?? (isPartial ? "None among the directories that this page holds." : "There are none here."),
    notes: [
      isPartial && "There may be more among the smaller directories, which the page holds only as a sum.",
      found.length > 0 && "These are candidates. Look before you delete: a link from elsewhere may still lead here.",
    ],
  });
  if (report.coldWarning)
    card.querySelector("header")?.after(htmlElement("p", { class: "warning" }, report.coldWarning));
  return card;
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
    notes: [isPartial && "The scan names more files here. The page holds only the largest of the whole report."],
  });
}
