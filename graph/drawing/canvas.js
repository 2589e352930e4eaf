// What both pages share. Names reach the page only as text nodes and canvas labels.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const FONT = "system-ui, sans-serif";
const LONGEST_LABEL = 44;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const faint = (text, tag = "span") => make(tag, { className: "faint" }, text);

/** A heading and the first few rows, with a button for more. */
function section(title, items, row, few = 8) {
  if (!items.length) return "";
  const element = make("section", {}, make("h2", {}, title));
  const list = (start, end) => {
    element.append(...items.slice(start, end).map(row));
    if (end >= items.length) return;
    const more = make("button", { className: "row link" }, `${(items.length - end).toLocaleString("en")} more`);
    more.onclick = () => (more.remove(), list(end, end + 100));
    element.append(more);
  };
  list(0, few);
  return element;
}

function styles() {
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const outline = (name) => ({ "border-color": colour(name), "border-width": 2 });
  return Object.entries({
    node: {
      shape: "round-rectangle", width: "data(width)", height: "data(height)", label: "data(label)",
      "text-valign": "center", "text-wrap": "wrap", "font-size": 14, "font-family": FONT,
      "line-height": 1.25, color: colour("ink"), "background-color": colour("panel"),
      "border-width": 1, "border-color": colour("arrow"),
    },
    edge: {
      width: "data(width)", "curve-style": "bezier", "target-arrow-shape": "triangle",
      "font-size": 12, "font-family": FONT, color: colour("ink"), events: "no", ...line("arrow"),
      "text-background-color": colour("paper"), "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    "edge[bends]": {
      "curve-style": "unbundled-bezier", "edge-distances": "node-position",
      "control-point-distances": "data(bends)", "control-point-weights": "data(stops)",
    },
    ".folder": { "background-color": colour("folder") },
    ".changed": outline("changed"),
    ".added": outline("added"),
    ".removed": { ...outline("faint"), "border-style": "dashed" },
    ".broken": outline("broken"),
    ".test": { "border-style": "dashed" },
    ".minor": { display: "none" },
    ".faded": { opacity: 0.15 },
    "node.faded": { opacity: 0.4 },
    ".chosen": outline("accent"),
    ".outward": line("accent"),
    ".inward": line("user"),
    ".alarm": { ...line("broken"), "line-style": "dashed" },
    "edge.lit": { display: "element", label: "data(label)" },
  }).map(([selector, style]) => ({ selector, style }));
}

const cy = cytoscape({
  container: byId("canvas"), style: styles(), minZoom: 0.1, maxZoom: 3,
  boxSelectionEnabled: false, autounselectify: true,
});
matchMedia("(prefers-color-scheme: dark)").onchange = () => cy.style(styles());
const ruler = Object.assign(make("canvas").getContext("2d"), { font: `14px ${FONT}` });

/** Boxes have id, lines and classes; arrows source, target, label, width and classes. */
function draw(boxes, arrows) {
  cy.elements().remove();
  const ids = new Map(boxes.map((box, at) => [box.id, `n${at}`]));
  cy.add(boxes.map(({ id, lines, classes }) => {
    const shown = lines.map((t) => (t.length > LONGEST_LABEL ? `…${t.slice(-LONGEST_LABEL)}` : t));
    const width = Math.max(...shown.map((text) => ruler.measureText(text).width)) + 24;
    const size = { width, height: 14 + 18 * lines.length };
    return { data: { id: ids.get(id), key: id, label: shown.join("\n"), ...size }, classes };
  }));
  cy.add(arrows.map(({ source, target, label, width, classes }) => (
    { data: { source: ids.get(source), target: ids.get(target), label, width }, classes }
  )));
  const shaping = cy.edges().not(".minor, .backward");
  const [best] = ["TB", "LR"].map((way) => layOut(shaping, way)).sort((a, b) => b.zoom - a.zoom);
  cy.nodes().positions((node) => best.places.get(node.id()));
  shaping.forEach((edge) => bend(edge, best.graph.edge(edge.data("source"), edge.data("target"))));
  fit();
}

/** Layers for the boxes that have arrows, and rows below for the rest. */
function layOut(edges, rankdir) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir, nodesep: 16, ranksep: 40, edgesep: 8 });
  const joined = edges.connectedNodes();
  const size = (node) => ({ width: node.data("width"), height: node.data("height") });
  joined.forEach((node) => void graph.setNode(node.id(), size(node)));
  edges.forEach((edge) => void graph.setEdge(edge.data("source"), edge.data("target"), {}));
  if (joined.length) dagre.layout(graph);
  const places = new Map(graph.nodes().map((id) => [id, { x: graph.node(id).x, y: graph.node(id).y }]));
  const width = Math.max(graph.graph().width ?? 0, 800);
  let [x, y] = [0, (graph.graph().height ?? 0) + 60];
  cy.nodes().not(joined).forEach((node) => {
    if (x && x + node.data("width") > width) [x, y] = [0, y + 64];
    places.set(node.id(), { x: x + node.data("width") / 2, y });
    x += node.data("width") + 16;
  });
  return { graph, places, zoom: Math.min(cy.width() / width, cy.height() / y) };
}

/** Follow the way that the layout left free between the boxes. */
function bend(edge, { points }) {
  if (points.length <= 3) return;
  const [from, to] = [edge.source().position(), edge.target().position()];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const inner = points.slice(1, -1).map(({ x, y }) => [x - from.x, y - from.y]);
  edge.data({
    stops: inner.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    bends: inner.map(([x, y]) => (y * dx - x * dy) / length),
  });
}

function fit() {
  cy.resize().fit(cy.nodes(), 28);
  if (cy.zoom() > 1.2) cy.zoom(1.2).center(cy.nodes());
}
addEventListener("resize", fit);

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
