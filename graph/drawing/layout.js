// Where boxes and arrows go. Boxes stand in layers, and an arrow crosses a layer only in a lane of
// its own, so it never passes behind a box.

const FONT = "system-ui, sans-serif";
const FONT_SIZE = 14;
const GAP = 14; // between boxes
const STUB = 12; // an arrow runs straight for this long at each end
const ruler = Object.assign(make("canvas").getContext("2d"), { font: `${FONT_SIZE}px ${FONT}` });
const widthOf = (text) => ruler.measureText(text).width;

/** A box with its label and size. A long line loses its middle. */
function measured(box, longest) {
  const cut = (text) => `${text.slice(0, longest / 3)}…${text.slice((-longest * 2) / 3)}`;
  const lines = box.lines.filter(Boolean).map((text) => (text.length > longest + 1 ? cut(text) : text));
  return { ...box, label: lines.join("\n"), width: Math.max(...lines.map(widthOf)) + 18, height: 10 + 17 * lines.length };
}

/** The boxes and arrows of each part that no arrow joins to another, the largest first. */
function components(boxes, arrows) {
  const graph = new dagre.graphlib.Graph();
  const numbers = new Map(boxes.map(({ id }, at) => [id, `${at}`]));
  numbers.forEach((number) => graph.setNode(number));
  for (const { source, target } of arrows) graph.setEdge(numbers.get(source), numbers.get(target));
  return dagre.graphlib.alg.components(graph).sort((a, b) => b.length - a.length).map((part) => {
    const own = part.sort((a, b) => a - b).map((number) => boxes[number]);
    return [own, arrows.filter(({ source }) => own.some(({ id }) => id === source))];
  });
}

/** One component: its size, the place of each box and the points of each arrow. */
function layers(boxes, arrows, rankdir) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: GAP, ranksep: 44, edgesep: 10 });
  const keys = new Map(boxes.map(({ id }, at) => [id, `n${at}`]));
  for (const { id, width, height } of boxes) graph.setNode(keys.get(id), { width, height });
  const edges = arrows.map(({ source, target, label, isLabelled, isBackward }, at) => {
    const ends = (isBackward ? [target, source] : [source, target]).map((id) => keys.get(id));
    const edge = isLabelled ? { width: widthOf(label), height: 16, labelpos: "c" } : {};
    graph.setEdge(...ends, edge, `e${at}`);
    return { edge, ends: ends.map((key) => graph.node(key)), isBackward };
  });
  dagre.layout(graph);
  const { width, height } = graph.graph();
  const places = boxes.map(({ id }) => [id, graph.node(keys.get(id))]);
  return { width, height, places, paths: routes(edges, rankdir).map((points, at) => [arrows[at], points]) };
}

/** The components go side by side in rows. `zoom` is the one at which they all fit the room. */
function layOut(boxes, arrows, rankdir, room) {
  const parts = components(boxes, arrows).map(([own, between]) => layers(own, between, rankdir));
  const widest = Math.max(0, ...parts.map(({ width }) => width));
  const [best] = [1, 1.25].map((stretch) => inRows(parts, Math.max(widest, stretch * room.width)))
    .map((packed) => ({ ...packed, zoom: Math.min(room.width / packed.width, room.height / packed.height) }))
    .sort((a, b) => b.zoom - a.zoom);
  return best;
}

function inRows(parts, rowWidth) {
  const [places, paths] = [new Map(), new Map()];
  let [left, top, width, height] = [0, 0, 0, 0];
  for (const part of parts) {
    if (left && left + part.width > rowWidth) [left, top] = [0, height + GAP];
    const moved = ({ x, y }) => ({ x: left + x, y: top + y });
    for (const [id, centre] of part.places) places.set(id, moved(centre));
    for (const [arrow, points] of part.paths) paths.set(arrow, points.map(moved));
    [width, height] = [Math.max(width, left + part.width), Math.max(height, top + part.height)];
    left += part.width + GAP;
  }
  return { places, paths, width, height };
}

function routes(edges, rankdir) {
  const [along, across, depth, breadth] = rankdir === "TB" ? ["y", "x", "height", "width"] : ["x", "y", "width", "height"];
  const point = (a, b) => ({ [along]: a, [across]: b });
  const reach = new Map(); // half the depth of each layer
  for (const node of edges.flatMap(({ ends }) => ends)) {
    reach.set(node[along], Math.max(reach.get(node[along]) ?? 0, node[depth] / 2 + STUB));
  }
  // Labels stand between the layers. Each arrow then gets two points there, so its label stays central.
  for (const { edge } of edges.some(({ edge }) => edge.labelpos) ? edges : []) {
    for (const at of edge.points.slice(1, -1)) if (!reach.has(at[along])) reach.set(at[along], 1);
    if (edge.labelpos) reach.set(edge[along], Math.max(reach.get(edge[along]) ?? 0, edge[depth] / 2));
  }
  const sides = new Map(); // the arrows' ends on each side of each box
  const paths = edges.map(({ edge, ends: [from, to], isBackward }) => {
    const way = Math.sign(to[along] - from[along]);
    const lanes = edge.points.slice(1, -1).flatMap((at) => (
      reach.has(at[along]) ? [-way, way].map((side) => point(at[along] + side * reach.get(at[along]), at[across])) : [at]
    ));
    const [first, last] = [[from, way, lanes[0]], [to, -way, lanes.at(-1)]].map(([node, side, next]) => {
      const end = point(node[along] + side * reach.get(node[along]), node[across]);
      const key = `${node.x} ${node.y} ${side}`;
      sides.set(key, [...(sides.get(key) ?? []), { end, next, node }]);
      return end;
    });
    const points = [first, ...lanes, last];
    return isBackward ? points.reverse() : points;
  });
  for (const ends of sides.values()) {
    ends.sort((a, b) => a.next[across] - b.next[across]);
    ends.forEach(({ end, node }, at) => (end[across] += node[breadth] * ((at + 1) / (ends.length + 1) - 0.5)));
  }
  return paths;
}
