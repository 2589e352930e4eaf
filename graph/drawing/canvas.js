// The picture and its controls. Names reach it only as labels.

const READABLE = 0.8; // the least zoom at which a picture is first shown
const FEWEST_BOXES = 4;
const MARGIN = 12;

function styles() {
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name), "source-arrow-color": colour(name) });
  const outline = (name) => ({ "border-color": colour(name), "border-width": 2 });
  const text = { "font-size": FONT_SIZE, "font-family": FONT, color: colour("ink") };
  return Object.entries({
    node: {
      shape: "round-rectangle", width: "data(width)", height: "data(height)", label: "data(label)",
      "text-valign": "center", "text-wrap": "wrap", "line-height": 1.2, ...text,
      "background-color": colour("panel"), "border-width": 1, "border-color": colour("arrow"),
    },
    edge: {
      width: "data(width)", "curve-style": "bezier", "target-arrow-shape": "triangle", ...text, ...line("arrow"),
      "text-background-color": colour("paper"), "text-background-opacity": 1, "text-background-padding": 1,
    },
    "edge[bends]": {
      "curve-style": "round-segments", "segment-radii": 16, "edge-distances": "node-position",
      "segment-distances": "data(bends)", "segment-weights": "data(stops)",
      "source-endpoint": "data(start)", "target-endpoint": "data(end)",
    },
    ".folder": { "background-color": colour("folder") },
    ".changed": outline("changed"),
    ".added": outline("added"),
    ".removed": { ...outline("faint"), "border-style": "dashed" },
    ".broken": outline("broken"),
    ".test": { "border-style": "dashed" },
    // These have no lane. They run over the boxes, and a dot shows where each starts.
    ".minor": { display: "none", "z-compound-depth": "top", "source-arrow-shape": "circle", events: "no" },
    ".remote": line("remote"),
    ".labelled": { label: "data(label)" },
    ".faded": { opacity: 0.15 },
    "node.faded": { opacity: 0.45 },
    ".chosen": { ...outline("accent"), "border-width": 3 },
    ".outward": line("accent"),
    ".inward": line("user"),
    ".alarm": { ...line("broken"), "line-style": "dashed" },
    "edge.lit": { display: "element", label: "data(label)" },
  }).map(([selector, style]) => ({ selector, style }));
}

const cy = cytoscape({
  container: byId("canvas"), style: styles(), minZoom: 0.05, maxZoom: 3,
  boxSelectionEnabled: false, autounselectify: true, autoungrabify: true,
});
matchMedia("(prefers-color-scheme: dark)").onchange = () => cy.style(styles());
const isNarrow = () => byId("canvas").clientWidth < 600;
const nodeOf = (id) => cy.nodes().filter((node) => node.data("key") === id)[0];

/**
 * Draws as many boxes as stay readable, or with `isForced` the most. `pictureOf(n)` gives `boxes`
 * (id, lines, classes), `arrows` (source, target, label, width, classes) and a `legend`.
 */
function draw(most, pictureOf, isForced = false) {
  for (let n = most; ; n = Math.max(FEWEST_BOXES, Math.floor(n * 0.88))) {
    const picture = pictureOf(n);
    byId("legend").textContent = picture.legend.filter(Boolean).join(" "); // It takes room too.
    const { clientWidth, clientHeight } = byId("canvas");
    const room = { width: clientWidth - 2 * MARGIN, height: clientHeight - 2 * MARGIN };
    const boxes = picture.boxes.map((box) => measured(box, isNarrow() ? 24 : 36));
    const laid = picture.arrows.filter((arrow) => !arrow.isMinor);
    const [best] = ["TB", "LR"].map((way) => layOut(boxes, laid, way, room)).sort((a, b) => b.zoom - a.zoom);
    if (best.zoom >= READABLE || n <= FEWEST_BOXES || isForced) return place(boxes, picture.arrows, best);
  }
}

function place(boxes, arrows, { places, paths }) {
  const nodes = new Map(boxes.map(({ id, label, width, height, classes }, at) => {
    return [id, { data: { id: `n${at}`, key: id, label, width, height }, position: places.get(id), classes }];
  }));
  const edges = arrows.map((arrow) => {
    const [from, to] = [nodes.get(arrow.source), nodes.get(arrow.target)];
    const course = paths.has(arrow) ? bends(paths.get(arrow), from, to) : {};
    return {
      data: { source: from.data.id, target: to.data.id, label: arrow.label, width: arrow.width, ...course },
      classes: [arrow.classes, arrow.isMinor && "minor", arrow.isLabelled && "labelled"].filter(Boolean),
    };
  });
  cy.elements().remove();
  cy.add([...nodes.values(), ...edges]);
  fit(READABLE);
}

/** Cytoscape takes each point as a distance along the line between two centres, and one across it. */
function bends(points, from, to) {
  const [dx, dy] = [to.position.x - from.position.x, to.position.y - from.position.y];
  const length = Math.hypot(dx, dy);
  const offset = ({ x, y }, { position }) => [x - position.x, y - position.y];
  const offsets = points.map((point) => offset(point, from));
  const onBorder = (point, node) => {
    const [x, y] = offset(point, node);
    const within = (value, size) => Math.max(-size / 2, Math.min(size / 2, value));
    return `${within(x, node.data.width).toFixed(1)}px ${within(y, node.data.height).toFixed(1)}px`;
  };
  return {
    stops: offsets.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    bends: offsets.map(([x, y]) => (y * dx - x * dy) / length),
    start: onBorder(points[0], from),
    end: onBorder(points.at(-1), to),
  };
}

function fit(least = 0) {
  const shown = cy.elements().not(".minor");
  cy.resize().fit(shown, MARGIN / 2);
  cy.zoom(Math.max(least, Math.min(cy.zoom(), 1.15))).center(shown);
}

/** Bring these forward, or all if there are none. */
function light(elements) {
  cy.elements().removeClass("faded lit chosen outward inward");
  if (!elements?.length) return;
  cy.elements().not(elements).addClass("faded");
  elements.addClass("lit");
}

function lightAround(node) {
  light(node?.closedNeighborhood());
  node?.addClass("chosen").outgoers("edge").addClass("outward");
  node?.incomers("edge").addClass("inward");
}

function bringIntoView(node) {
  if (!node) return;
  const { x1, y1, x2, y2 } = node.renderedBoundingBox();
  if (x1 < 0 || y1 < 0 || x2 > cy.width() || y2 > cy.height()) cy.center(node);
}

/** `show(true)` must draw afresh, and `relight` restores what the pointer dimmed. */
function start(show, relight) {
  let width = innerWidth;
  addEventListener("hashchange", () => show(false));
  // A phone changes its height as one scrolls or types, which must not move the boxes.
  addEventListener("resize", () => {
    if (width === innerWidth) return fit(READABLE);
    width = innerWidth;
    show(true);
  });
  cy.on("mouseover", "node", ({ target }) => lightAround(target));
  cy.on("mouseout", "node", relight);
  byId("canvas").addEventListener("mouseleave", relight);
  show(true);
}

const zoomBy = (factor) => cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
const ZOOMS = { "+": () => zoomBy(1.25), "=": () => zoomBy(1.25), "-": () => zoomBy(0.8), 0: () => fit() };
const PANS = { ArrowLeft: { x: 60 }, ArrowRight: { x: -60 }, ArrowUp: { y: 60 }, ArrowDown: { y: -60 } };
for (const button of byId("zoom").children) button.onclick = ZOOMS[button.dataset.key];
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "search") return;
  ZOOMS[event.key]?.();
  if (PANS[event.key] && event.target.closest("main")) {
    event.preventDefault();
    cy.panBy(PANS[event.key]);
  }
});
