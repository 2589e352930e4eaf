// The map: one folder at a time.

const MOST_BOXES = 32;
const MOST_BOXES_ASKED_FOR = 120;
const MOST_ARROWS_ASKED_FOR = 250; // The layout of more would take many seconds.
const FEW_ARROWS = 24; // up to this many are all drawn
const DOUBLE_CLICK = 500; // ms

const withTests = make("input", { type: "checkbox", id: "tests" });
const showAll = make("input", { type: "checkbox", id: "all" });
const search = make("input", {
  type: "search", id: "search", placeholder: "Search folders, files and symbols  /", ariaLabel: "Search",
});
byId("controls").append(make("label", {}, withTests, " Tests"), make("label", {}, showAll, " Show all"), search);
let [drawnAs, flows, cycle] = [null, [], []];

function arrowsOf(among) {
  // Each box keeps its heaviest arrow out and in. Remote calls all stay, and three cycles are closed.
  const mainCycles = new Set(among.filter((flow) => flow.cycle.length).slice(0, 3));
  const lightestFirst = among.filter((flow) => !flow.cycle.length).reverse(); // In a Map, the last wins.
  const [out, into] = ["source", "target"].map((end) => new Map(lightestFirst.map((flow) => [flow[end], flow])));
  return among.map((flow, at) => {
    const { source, target, uses, cycle: closed, remote } = flow;
    const isMain = mainCycles.has(flow) || out.get(source) === flow || into.get(target) === flow;
    const isAskedFor = view.all && at < MOST_ARROWS_ASKED_FOR;
    return {
      source, target, label: remote || uses.toLocaleString("en"), width: 1 + 2 * Math.sqrt(uses / among[0].uses),
      classes: closed.length ? "alarm" : remote && "remote",
      isMinor: !(isMain || remote || isAskedFor || among.length <= FEW_ARROWS),
      isLabelled: Boolean(remote),
      isBackward: closed.length > 0,
    };
  });
}

function drawFolder(needed) {
  const sizes = partsOf(view.in);
  const ranked = busiestFirst(view.in, flows, needed);
  const pictureOf = (n) => {
    const drawn = new Set(ranked.slice(0, Math.max(n, needed.length)));
    const arrows = arrowsOf(flows.filter(({ source, target }) => drawn.has(source) && drawn.has(target)));
    const shown = arrows.filter((arrow) => !arrow.isMinor);
    const boxes = [...drawn].sort().map((path) => ({
      id: path,
      lines: [path.slice(view.in.length), isFolder(path) && count(sizes.get(path), "file")],
      classes: isFolder(path) ? "folder" : "",
    }));
    const legend = [
      sizes.size ? "Arrows lead from a user to what it uses." : "No source files in a language that revgraph reads.",
      shown.some((arrow) => arrow.isBackward) && "Red closes a cycle.",
      shown.some((arrow) => arrow.isLabelled) && "Green calls routes or RPCs.",
      drawn.size < sizes.size && `The ${drawn.size} busiest of ${sizes.size} boxes are drawn.`,
      shown.length < arrows.length && "Choose a box to see all its arrows.",
      [...drawn].some(isFolder) && "Click a folder twice to open it.",
    ];
    return { boxes, arrows, legend };
  };
  draw(Math.min(ranked.length, view.all ? MOST_BOXES_ASKED_FOR : MOST_BOXES), pictureOf, Boolean(view.all));
}

function drawTrail() {
  const crumbs = [];
  for (let path = view.in; path; path = parentOf(path)) {
    crumbs.unshift("/", anchor(path.slice(parentOf(path).length, -1), linkTo({ in: path })));
  }
  byId("trail").replaceChildren(anchor(data.repo, linkTo({ in: "" })), ...crumbs);
}

/** The view that the address names, as far as this map has its paths. */
function wantedView() {
  const wanted = viewInAddress();
  if (!paths.has(wanted.in) || !isFolder(wanted.in)) wanted.in = data.start;
  const isInside = (path) => paths.has(path) && path !== wanted.in && path.startsWith(wanted.in);
  if (!isInside(wanted.at)) delete wanted.at;
  if (!isInside(wanted.from) || !isInside(wanted.to)) delete wanted.from;
  const inside = files.filter((file) => holds(wanted.at ?? wanted.from ?? wanted.in, file));
  if (inside.length && inside.every((file) => file.test)) wanted.tests = "1";
  return wanted;
}

/** The boxes that the view is about. Each uses the next. */
function chosenBoxes() {
  if (cycle.length) return cycle;
  return (view.from ? [view.from, view.to] : [view.at]).filter(Boolean).map((path) => partOf(path, view.in));
}

function relight() {
  const nodes = chosenBoxes().map(nodeOf).filter(Boolean);
  if (nodes.length < 2) return lightAround(nodes[0]);
  const edges = nodes.slice(1).flatMap((node, at) => nodes[at].edgesTo(node).toArray());
  light(cy.collection([...nodes, ...edges]));
}

function fillPanel() {
  byId("panel").replaceChildren(...describeView(flows, cycle));
  byId("panel").scrollTop = 0;
}

function show(afresh) {
  view = wantedView();
  [withTests.checked, showAll.checked, search.value] = [Boolean(view.tests), Boolean(view.all), view.q ?? ""];
  flows = flowsIn(view.in);
  cycle = flows.find(({ source, target }) => source === view.from && target === view.to)?.cycle ?? [];
  drawTrail();
  const picture = linkTo({ in: view.in });
  if (afresh || picture !== drawnAs || !chosenBoxes().every(nodeOf)) drawFolder(chosenBoxes());
  drawnAs = picture;
  relight();
  bringIntoView(nodeOf(chosenBoxes()[0]));
  fillPanel();
}

// A click on the chosen folder opens it, so a double-click works at any speed.
let openedAt = -Infinity;
cy.on("tap", ({ target }) => {
  if (performance.now() - openedAt < DOUBLE_CLICK) return; // It was meant for the last picture.
  if (target === cy) location.hash = linkTo({ in: view.in });
  else if (target.isEdge()) location.hash = usesLink(target.source().data("key"), target.target().data("key"));
  else if (target.hasClass("folder") && target.data("key") === viewInAddress().at) {
    openedAt = performance.now();
    location.hash = folderLink(target.data("key"));
  } else location.hash = pathLink(target.data("key"));
});
search.oninput = () => {
  view.q = search.value || null;
  history.replaceState(null, "", addressOf(view));
  fillPanel();
};
search.onkeydown = ({ key }) => {
  const best = search.value.trim() && byId("panel").querySelector("a");
  if (key !== "Enter" || !best) return;
  search.blur();
  best.click();
};
withTests.onchange = showAll.onchange = () => {
  const kept = withTests.checked || !view.tests ? view : { in: view.in };
  location.hash = addressOf({ ...kept, tests: withTests.checked ? 1 : null, all: showAll.checked ? 1 : null });
};
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
start(show, relight);
