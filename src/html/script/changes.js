// What grew and what shrank since the old scan. Each row is a whole subtree, and no two rows overlap.

/** A directory is split into its children if one of them has this part of all the change within it. */
const DOMINANT_PART = 0.25;
/** Nor is it split if it has less than this part of all the change in view. */
const LEAST_PART_TO_SPLIT = 0.01;

/** @param {TreeNode} node */
const gainOf = (node) => Math.max(0, changeOf(node));
/** On disk and on tape. @param {TreeNode} node */
const lossOf = (node) => Math.max(0, -changeOf(node)) + lossOnTape(totals.sums, node.id);

/** For each node, its gains and its losses added together, so that they do not cancel. */
function grossChanges() {
  const gross = new Float64Array(nodes.length);
  const [{ sums }, { measure }] = [totals, view];
  for (let id = view.directory.end - 1; id >= view.directory.id; id--) {
    const change = Math.abs(sums[id * COLUMNS + measure] - sums[id * COLUMNS + OLD + measure]) + lossOnTape(sums, id);
    // Only a MERGED node that opens is split into what is below it.
    const isWhole = gross[id] > 0 && nodes[id].role === MERGED && !opens(nodes[id]);
    gross[id] = isWhole ? change : Math.max(gross[id], change);
    if (id !== TOP) gross[parentIds[id]] += gross[id];
  }
  return gross;
}

/** The places that say best where the change is. Their changes add up to the directory's. */
function changedPlaces() {
  const gross = grossChanges();
  /** @param {TreeNode} node */
  const isSplit = (node) => {
    if (node.role !== DIRECTORY || [NEW, NO_LONGER_HERE].includes(node.fate)) return opens(node);
    if (node.children.every((child) => child.role === OWN)) return false;
    if (node === view.directory) return true;
    if (gross[node.id] < LEAST_PART_TO_SPLIT * gross[view.directory.id]) return false;
    const hasBothSigns = Math.abs(gainOf(node) - lossOf(node)) < gross[node.id] * (1 - LEAST_PART_TO_SPLIT);
    return hasBothSigns || childrenOf(node).some((child) => gross[child.id] >= DOMINANT_PART * gross[node.id]);
  };
  const places = [];
  for (let id = view.directory.id; id < view.directory.end;) {
    const node = nodes[id];
    const goesDown = gross[id] > 0 && isSplit(node);
    if (!goesDown && gross[id] > 0) places.push(node);
    id = goesDown ? id + 1 : node.end;
  }
  return places;
}

/** @param {TreeNode[]} places @param {number} direction 1 for growth, -1 for loss. */
function changeCard(places, direction) {
  const amount = direction > 0 ? gainOf : lossOf;
  const items = places.filter((node) => amount(node) > 0);
  const anyHas = (/** @type {number} */ column) => view.measure === KB && items.some((node) => amountOf(node, column) > 0);
  const knowsWhose = hasFacet("owner") && report.oldFacets.includes("owner");
  const whose = (/** @type {TreeNode} */ node) => leaderOf(node, "owner", direction);
  return drawCard({
    id: direction > 0 ? "grew" : "shrank",
    title: direction > 0 ? "What grew" : "What shrank",
    items: largestFirst(items, amount),
    columns: [
      { name: "name", heading: "Place", cell: (node) => pathLink(node) },
      { name: "change", heading: "Change", cell: nodeChangeCell },
      { name: "now", heading: "Now", cell: (node) => amountText(amountOf(node)) },
      knowsWhose && { name: "owner", heading: "Mostly whose", cell: (node) => ownerButton(whose(node)) },
    ],
    record: (node) => ({
      ...nodeRecord(node),
      ...(knowsWhose && { owner: ownerField(whose(node)) }),
    }),
    firstRows: 6,
    empty: direction > 0 ? "Nothing here grew." : "Nothing here shrank.",
    notes: [
      anyHas(RECALLED) && "What was recalled came back from tape. It is no new data.",
      anyHas(MIGRATED) && "What was migrated went to tape, and still exists.",
      anyHas(GONE_FROM_TAPE) && "What is gone from tape took no room on disk, and is no longer here.",
      items.length > 0 &&
        hasFacet("owner") &&
        !knowsWhose &&
        "The old scan has no owners, so it cannot tell whose this is.",
      items.length > 0 &&
        view.filters.age.length > 0 &&
        "A file that was read since the old scan has moved to another age.",
    ],
  });
}

/** A renamed directory is neither growth nor loss. The card is left out where nothing has moved. */
function movesCard() {
  const { id, end } = view.directory;
  const moved = [...oldPaths.keys()].filter((node) => node.end > id && node.id < end && holdsAnything(node));
  if (moved.length === 0) return [];
  /** @param {TreeNode} node */
  const name = (node) =>
    span("", pathLink(node, node.id > id ? view.directory : nodes[TOP]), span("old-path", `was ${oldPaths.get(node)}`));
  const isPartial = HAS_MERGED || (isFiltered() && inOutline.includes(1));
  const card = drawCard({
    id: "moved",
    title: "What has probably moved",
    items: largestFirst(moved, (node) => amountOf(node)),
    columns: [{ name: "name", heading: "Place", cell: name }, amountColumn(sizeMeasure()), ownerColumn()],
    record: (node) => ({ ...nodeRecord(node), old_path: oldPaths.get(node) ?? "" }),
    firstRows: 6,
    empty: "",
    partial: isPartial && "smaller directories may have moved too",
    notes: [
      "Each is compared with what it held under its old path, so the move counts as no change.",
      isPartial && "Smaller directories may have moved too.",
    ],
  });
  return [card];
}

function changeCards() {
  if (!showsChange()) return [];
  const places = changedPlaces();
  return [changeCard(places, 1), changeCard(places, -1), ...movesCard()];
}
