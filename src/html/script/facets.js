// The lists of owners, ages, kinds and storage states. A click on a row filters the page.

const FACET_TITLES = { age: LAST_USE, owner: "Owners", kind: "Kinds of file", state: "Disk and tape" };
/** Whether the largest gain or the largest loss comes first. */
const RANKINGS = new Map(Object.entries({ change: 1, "-change": -1 }));

/** @param {Facet} facet @param {number} index */
function facetColour(facet, index) {
  if (facet === "age") return `age${index}`;
  return (colouring() === facet && categoryColours.get(index)) || "";
}

/** @param {Facet} facet @param {Share} share @param {number} largest @param {number} measure */
function facetButton(facet, { index, sums }, largest, measure) {
  const isChosen = view.filters[facet].includes(index);
  return button(
    { class: "facet", "data-focus": `${facet}-${index}`, "aria-pressed": String(isChosen) },
    () => toggleFilter(facet, index),
    htmlElement(
      "span",
      { class: "label", "data-months": facet === "age" && report.ageMonths[index] },
      valueLabel(facet, index),
    ),
    bar(sums[measure], largest, facetColour(facet, index)),
  );
}

/** @param {Facet} facet */
function facetCard(facet) {
  // What is on tape takes no room on disk, so only its apparent size shows how much there is.
  const measure = facet === "state" && view.measure === KB ? BYTES : view.measure;
  const comparesOld = showsChange() && report.oldFacets.includes(facet);
  const shares = sharesOf(view.directory, facet).filter(
    ({ sums }) => comparesOld || sums[KB] + sums[FILES] + sums[BYTES] > 0,
  );
  const whole = shares.reduce((sum, { sums }) => sum + sums[measure], 0);
  const largest = shares.reduce((most, { sums }) => Math.max(most, sums[measure]), 0);
  const changeIn = (/** @type {Share} */ { sums }) => sums[view.measure] - sums[OLD + view.measure];
  // Files move between ages just by being read, so a change there says nothing about growth.
  const hasChange = comparesOld && (facet === "owner" || facet === "kind");
  const isRanked = facet === "owner" || facet === "kind";
  const direction = hasChange ? RANKINGS.get(view.ranking) : undefined;
  const rankOf = (/** @type {Share} */ share) => (direction ? direction * changeIn(share) : share.sums[measure]);
  /** @type {Column<Share>} */
  const size = {
    name: "size",
    heading: MEASURE_NAMES[measure],
    cell: ({ sums }) => amountText(sums[measure], measure),
  };
  /** @type {Column<Share>} */
  const change = { name: "change", heading: "Change", cell: (share) => changeCell(share.sums) };
  const changeOrder = direction ? (direction > 0 ? "descending" : "ascending") : undefined;
  const lead = report.facetLeads[facet];
  const card = drawCard({
    id: `by-${facet}`,
    title: FACET_TITLES[facet],
    lead: lead ? [lead] : undefined,
    items: isRanked ? largestFirst(shares, rankOf) : shares,
    columns: [
      { name: "value", heading: "Click to filter", cell: (share) => facetButton(facet, share, largest, measure) },
      hasChange ? sortingColumn(size, facet, { ranking: "" }, direction ? undefined : "descending") : size,
      facet === "state" && { name: "on-disk", heading: "On disk", cell: ({ sums }) => amountText(sums[KB], KB) },
      facet !== "state" && { name: "percent", heading: "Share", cell: ({ sums }) => shareText(sums[measure], whole) },
      hasChange && sortingColumn(change, facet, { ranking: direction === 1 ? "-change" : "change" }, changeOrder),
    ],
    record: (share) => ({
      [facet]: facet === "owner" ? ownerField(share.index) : valueLabel(facet, share.index),
      ...(facet === "age" && { months: report.ageMonths[share.index] }),
      ...sumFields(share.sums),
      ...(hasChange && { [`${MEASURE_KEYS[view.measure]}_change`]: changeIn(share), ...tapeFields(share.sums) }),
    }),
    firstRows: 7,
    empty: "Nothing here.",
  });
  card.classList.toggle("filtering", view.filters[facet].length > 0);
  return card;
}

function facetCards() {
  const facets = /** @type {Facet[]} */ (["age", "owner", "kind", "state"]).filter(hasFacet);
  return isOutline(view.directory) && facets.length > 0 ? [outlineCard()] : facets.map(facetCard);
}
