// The lists of owners, ages, kinds and storage states. A click on a row filters the page.

const FACET_TITLES = { age: "Last use", owner: "Owners", kind: "Kinds of file", state: "Disk and tape" };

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
    span("label", valueLabel(facet, index)),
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
  const card = drawCard({
    id: `by-${facet}`,
    title: FACET_TITLES[facet],
    items: isRanked ? largestFirst(shares, ({ sums }) => sums[measure]) : shares,
    columns: [
      { name: "value", heading: "Click to filter", cell: (share) => facetButton(facet, share, largest, measure) },
      { name: "size", heading: MEASURE_NAMES[measure], cell: ({ sums }) => amountText(sums[measure], measure) },
      facet === "state" && { name: "on-disk", heading: "On disk", cell: ({ sums }) => amountText(sums[KB], KB) },
      facet !== "state" && { name: "percent", heading: "Share", cell: ({ sums }) => shareText(sums[measure], whole) },
      hasChange && { name: "change", heading: "Change", cell: (share) => changeCell(changeIn(share)) },
    ],
    record: (share) => ({
      [facet]: facet === "owner" ? ownerField(share.index) : valueLabel(facet, share.index),
      ...sumFields(share.sums),
      ...(hasChange && { [`${MEASURE_KEYS[view.measure]}_change`]: changeIn(share) }),
    }),
    firstRows: 7,
    empty: "Nothing here.",
  });
  card.classList.toggle("filtering", view.filters[facet].length > 0);
  return card;
}

const facetCards = () => /** @type {Facet[]} */ (["age", "owner", "kind", "state"]).filter(hasFacet).map(facetCard);
