// Where the page ends: what it says of the directories that it lacks or has in outline, and how to see them.

/** Whether the page has some directories only as a sum. */
const HAS_MERGED = nodes.some((node) => node.role === MERGED && !hasOutline(node));

/** The commands that show a directory in full. @param {string} path @returns {(Node | string)[]} */
function howToSee(path) {
  const word = /^[\w/.,:+@-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const command = htmlElement("code", {}, path ? `dir2html --under ${word}` : "dir2html --under PATH");
  return [
    "To see more, ask the sender for ",
    command,
    ", or open the scan in ",
    htmlElement("code", {}, "dirbrowse"),
    ".",
  ];
}

/** How many of a directory's subdirectories the page holds only as a sum. @param {TreeNode} directory */
function countUnnamed(directory) {
  const merged = directory.children.find(({ role }) => role === MERGED);
  return merged ? merged.merged - merged.children.filter(({ role }) => role === DIRECTORY).length : 0;
}

/**
 * A path that the page lacks must not pass for one that the file system lacks.
 * @param {string} path
 * @param {TreeNode} nearest The deepest directory of the page that is on the path.
 */
function whyNotOnPage(path, nearest) {
  const unnamed = countUnnamed(nearest);
  if (unnamed === 0) return [`This page has no files in ${path}.`];
  const directories = counted(unnamed, "smaller directory", "smaller directories");
  return [
    `The page ends above ${path}, which may well exist: ${fullLabel(nearest)} has ${directories} that it does not name. `,
    ...howToSee(path),
  ];
}

/** For a row or box that stands for smaller directories. @param {TreeNode} merged */
function whyMerged(merged) {
  const path = pathOf(merged);
  if (hasOutline(merged))
    return ["Remove the filters to list the smaller directories: the page has only their totals. ", ...howToSee(path)];
  const subject = merged.merged === 1 ? "The smaller directory exists" : "The smaller directories exist";
  return [
    `${subject}, and count${merged.merged === 1 ? "s" : ""} in every total, but the page ends here. `,
    ...howToSee(path),
  ];
}

/** It stands in for the lists of owners, ages and kinds. */
function outlineCard() {
  const text =
    "To stay small, the page has only the totals of this directory, so it cannot split them up or filter them. ";
  return htmlElement(
    "section",
    { id: "outline", class: "card" },
    htmlElement("header", {}, htmlElement("h2", {}, "Owners, ages and kinds")),
    htmlElement("p", { class: "empty" }, text, ...howToSee(pathOf(view.directory))),
  );
}

/** Opens the directory of a MERGED node, and says why it goes no further. @param {TreeNode} merged */
function explainEnd(merged) {
  const directory = directoryOf(merged, isFiltered());
  if (directory !== view.directory) go({ directory });
  linkProblems = [whyMerged(merged)];
  renderWarnings();
  byId("warnings").scrollIntoView({ block: "nearest" });
}
