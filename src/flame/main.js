// Replaces the plain picture with the page, and connects its events. The other files, in the order of loading:
//
//   frames.js      the data, as a tree of frames
//   amounts.js     counts as text
//   labels.js      the text in a box
//   changes.js     the largest gains and losses
//   header.js      the title, the controls and the figures above the boxes
//   plot.js        the boxes
//   details.js     the tooltip
//   matching.js    which frames a search matches
//   search.js      the result of a search
//   navigation.js  zooming, and the URL
//   keyboard.js    the keys
//
// The page is HTML inside the SVG, as large as the window. Only the boxes scroll, so the header stays in view.

function replacePlainPicture() {
  const picture = document.documentElement;
  const page = htmlElement("div", { id: "page" }, header, scroller, announcement);
  byId("plain").replaceWith(svgElement("foreignObject", { width: "100%", height: "100%" }, page));
  picture.removeAttribute("viewBox");
  picture.classList.add("interactive");
  // Without this, a phone lays the page out for a desktop and then shrinks it.
  picture.prepend(htmlElement("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }));
}

function followPointer() {
  plot.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return;
    const box = boxUnder(event);
    plot.style.cursor = box ? "pointer" : "";
    if (box) showDetails(box, pointerAnchor(event));
    else hideDetails();
  });
  plot.addEventListener("pointerleave", hideDetails);
  for (const kind of ["wheel", "touchmove"]) scroller.addEventListener(kind, hideDetails, { passive: true });
  header.addEventListener("pointerdown", hideDetails);
  tooltipBox.addEventListener("click", hideDetails);
  scroller.addEventListener("click", (event) => {
    const box = boxUnder(event);
    selected = box?.frame;
    if (!box) hideDetails();
    // A finger cannot hover, so a tap on the zoomed box shows its details.
    else if (box.frame === view.zoomed) showDetails(box);
    else if (isTouchScreen) keepRowInPlace(box.frame, () => zoomTo(box.frame));
    else zoomTo(box.frame);
  });
}

function followControls() {
  searchField.addEventListener("input", () => {
    startSearch();
    // Back should undo a zoom, but not each letter of a search.
    recordInUrl("replace");
  });
  // Tab selects the path for copying, as a click does.
  locationText.addEventListener("focus", () => getSelection()?.selectAllChildren(locationText));
  changesPanel.addEventListener("toggle", () => {
    header.scrollTop = changesPanel.open ? header.scrollHeight : 0;
    redraw();
  });
  addEventListener("keydown", onKey);
}

function followWindow() {
  addEventListener("resize", redraw);
  // Paper does not scroll, so for printing the picture is made as large as the header and all the rows.
  addEventListener("beforeprint", () => {
    const [width, height] = [scroller.scrollWidth, header.offsetHeight + plot.height.baseVal.value + 1];
    setAttributes(document.documentElement, { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "xMinYMin" });
  });
  addEventListener("afterprint", () => {
    document.documentElement.removeAttribute("viewBox");
    scrollToZoomed();
  });
}

replacePlainPicture();
// In a small window the lists of changes start closed, to leave room for the boxes.
changesPanel.open = !isTouchScreen && innerWidth > 800 && innerHeight > 600;
followPointer();
followControls();
followWindow();
followUrlState(showUrlState);
// This lets Page Up and Page Down scroll at once. An embedded graph must not take the focus from its host.
if (window === parent) scroller.focus({ preventScroll: true });
