// The map: one folder at a time. A folder's path ends in a slash, and the root is "".

const MOST_BOXES = 32;
const FEW_ARROWS = 24; // up to this many are all drawn
const files = data.files.map(([path, test]) => ({ path, test }));
const levels = new Map(data.levels);
const symbols = data.symbols.map(([file, line, name, kind, dependents, tests]) => (
  { file: files[file], line, name, kind, dependents, tests }
));

const isFolder = (path) => path === "" || path.endsWith("/");
const parentOf = (path) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
const holds = (path, file) => (isFolder(path) ? file.path.startsWith(path) : file.path === path);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const nodeOf = (path) => cy.nodes().filter((node) => node.data("key") === path)[0];
const heaviestFirst = (tally) => [...tally].sort((a, b) => b[1] - a[1]);
const add = (tally, key, n) => tally.set(key, (tally.get(key) ?? 0) + n);

const withTests = make("input", { type: "checkbox", id: "tests", checked: files.every((f) => f.test) });
const allArrows = make("input", { type: "checkbox", id: "arrows" });
const search = make("input", {
  type: "search", id: "search", placeholder: "Search folders, files and symbols  /", ariaLabel: "Search",
});
byId("controls").append(
  make("label", {}, withTests, " Tests"), make("label", {}, allArrows, " All arrows"), search,
);
const counts = (file) => withTests.checked || !file.test;
let [folder, chosen] = [null, null];

/** What `folder` holds directly, on the way to that path. */
function partOf(path, folder) {
  const end = path.indexOf("/", folder.length);
  return end < 0 ? path : path.slice(0, end + 1);
}

function partsOf(folder) {
  const sizes = new Map();
  for (const file of files) {
    if (counts(file) && holds(folder, file)) add(sizes, partOf(file.path, folder), 1);
  }
  return sizes;
}

function flowsIn(folder) {
  return (levels.get(folder) ?? [])
    .map(([source, target, uses, testUses, cycle]) => (
      { source, target, cycle, uses: uses + (withTests.checked ? testUses : 0) }
    ))
    .filter((flow) => flow.uses)
    .sort((a, b) => b.uses - a.uses);
}

function drawFolder(needed) {
  const sizes = partsOf(folder);
  const weights = new Map([...sizes.keys()].map((path) => [path, needed.includes(path) ? Infinity : 0]));
  const all = flowsIn(folder);
  for (const { source, target, uses } of all) [source, target].forEach((end) => add(weights, end, uses));
  const drawn = new Set(heaviestFirst(weights).slice(0, MOST_BOXES).map(([path]) => path));
  const flows = all.filter((flow) => drawn.has(flow.source) && drawn.has(flow.target));
  // Each box keeps its two heaviest arrows out and its heaviest in, and three cycles are closed.
  let closing = 0;
  const [out, into] = [new Map(), new Map()];
  const arrows = flows.map(({ source, target, uses, cycle }) => {
    const isMain = cycle.length
      ? ++closing <= 3
      : Math.min(add(out, source, 1).get(source) - 1, add(into, target, 1).get(target)) <= 1;
    const isShown = isMain || allArrows.checked || flows.length <= FEW_ARROWS;
    return {
      source, target, label: uses.toLocaleString("en"), width: 1 + 3 * Math.sqrt(uses / flows[0].uses),
      classes: `${isShown ? "" : "minor"} ${cycle.length ? "alarm backward" : ""}`,
    };
  });
  const shown = arrows.filter((arrow) => !arrow.classes.includes("minor")).length;
  byId("legend").textContent = [
    sizes.size ? "Arrows lead from a user to what it uses; red closes a cycle." : "No source files.",
    shown < all.length ? `The main ${shown} of ${all.length} are drawn: point at a box for all of its own.` : "",
    drawn.size < sizes.size ? `The ${drawn.size} busiest of ${sizes.size} boxes are drawn.` : "",
    [...drawn].some(isFolder) ? "Double-click a folder to open it." : "",
  ].join(" ");
  draw([...drawn].sort().map((path) => ({
    id: path,
    lines: [path.slice(folder.length), ...(isFolder(path) ? [count(sizes.get(path), "file")] : [])],
    classes: isFolder(path) ? "folder" : "",
  })), arrows);
}

function drawTrail() {
  const crumbs = [];
  for (let path = folder; path; path = parentOf(path)) {
    const name = path.slice(parentOf(path).length, -1);
    crumbs.unshift("/", make("button", { onclick: () => go(path) }, name));
  }
  byId("trail").replaceChildren(make("button", { onclick: () => go("") }, data.repo), ...crumbs);
}

function row(title, detail, figure, onclick) {
  const text = make("span", {}, title, detail ? faint(detail, "small") : "");
  return make("button", { className: "row", onclick }, text, faint(figure));
}

const pathRow = ([path, n]) => row(path, "", n?.toLocaleString("en") ?? "", () => go(parentOf(path), path));

function symbolRow({ file, line, name, kind, dependents, tests }) {
  const users = dependents + (withTests.checked ? tests : 0);
  const show = () => go(parentOf(file.path), file.path);
  return row(name, `${kind} · ${file.path}:${line}`, users ? `${users}` : "", show);
}

function cycleRow({ cycle, uses }) {
  const names = cycle.map((path) => path.slice(folder.length));
  const detail = `closed by ${count(uses, "use")} of ${names[1]} in ${names[0]}`;
  return row(names.join(" → "), detail, "", () => {
    if (!cycle.every(nodeOf)) drawFolder(cycle);
    const nodes = cycle.map(nodeOf).filter(Boolean);
    const edges = nodes.slice(1).map((node, at) => nodes[at].edgesTo(node)[0]).filter(Boolean);
    light(cy.collection([...nodes, ...edges]));
  });
}

/** What a path uses and is used by, each named from where the two paths part. */
function neighbours(path) {
  const [uses, users] = [new Map(), new Map()];
  const named = (other) => {
    let shared = parentOf(path);
    while (!other.path.startsWith(shared)) shared = parentOf(shared);
    return partOf(other.path, shared);
  };
  for (const [from, to, n] of data.dependencies) {
    const [user, used] = [files[from], files[to]];
    if (!counts(user) || !counts(used) || holds(path, user) === holds(path, used)) continue;
    if (holds(path, user)) add(uses, named(used), n);
    else add(users, named(user), n);
  }
  return [heaviestFirst(uses), heaviestFirst(users)];
}

function describe(path) {
  const own = symbols.filter((symbol) => counts(symbol.file) && holds(path, symbol.file));
  if (withTests.checked) own.sort((a, b) => b.dependents + b.tests - a.dependents - a.tests);
  const size = files.filter((file) => counts(file) && holds(path, file)).length;
  const cycles = flowsIn(folder).filter(({ cycle }) => cycle.length && (!chosen || cycle.includes(path)));
  const [uses, users] = neighbours(path);
  const open = make("button", { className: "link", onclick: () => go(path) }, "Open this folder");
  return [
    make("h1", {}, path || data.repo),
    faint(`${count(size, "file")}, ${count(own.length, "symbol")} `),
    chosen && isFolder(path) ? open : "",
    section("Most depended on, by files that use it", own, symbolRow, 6),
    section(`Cycles (${cycles.length})`, cycles, cycleRow, 4),
    section("Uses", uses, pathRow),
    section("Used by", users, pathRow),
    isFolder(path) ? section("Holds, with the number of files", heaviestFirst(partsOf(path)), pathRow) : "",
  ];
}

const paths = new Set();
for (const file of files) for (let path = file.path; path; path = parentOf(path)) paths.add(path);

function found(word) {
  const named = symbols.filter(({ name }) => name.toLowerCase().includes(word));
  const isWhole = ({ name }) => `.${name}`.toLowerCase().endsWith(`.${word}`);
  const places = [...paths].filter((path) => path.toLowerCase().includes(word));
  return [
    section("Symbols", named.sort((a, b) => isWhole(b) - isWhole(a)), symbolRow, 10),
    section("Folders and files", places.sort((a, b) => a.length - b.length), (path) => pathRow([path])),
    named.length || places.length ? "" : faint("Nothing matches.", "p"),
    data.symbolsLeftOut ? faint(`The ${count(data.symbolsLeftOut, "least used symbol")} are not here.`, "p") : "",
  ];
}

function fillPanel() {
  const word = search.value.trim().toLowerCase();
  byId("panel").replaceChildren(...(word ? found(word) : describe(chosen ?? folder)));
  byId("panel").scrollTop = 0;
}

function show([wanted, selected], afresh = false) {
  const inside = files.filter((file) => holds(selected ?? wanted, file));
  if (!afresh && !inside.some(counts) && inside.length) afresh = withTests.checked = true;
  const isDrawn = !afresh && wanted === folder && (!selected || nodeOf(selected));
  [folder, chosen, search.value] = [wanted, selected, ""];
  if (!isDrawn) drawFolder([chosen]);
  drawTrail();
  lightAround(nodeOf(chosen));
  fillPanel();
}

function go(wanted, selected = null) {
  // Going down, pass through folders that hold one folder and nothing else.
  while (!selected && wanted.length > folder.length) {
    const [only, ...others] = partsOf(wanted).keys();
    if (others.length || !only || !isFolder(only)) break;
    wanted = only;
  }
  history[wanted === folder ? "replaceState" : "pushState"]([wanted, selected], "");
  show([wanted, selected]);
}

cy.on("tap", ({ target }) => go(folder, target === cy ? null : target.data("key")));
cy.on("dbltap", "node.folder", ({ target }) => go(target.data("key")));
cy.on("mouseover", "node", ({ target }) => lightAround(target));
cy.on("mouseout", "node", () => lightAround(nodeOf(chosen)));
search.oninput = fillPanel;
search.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && search.value.trim()) byId("panel").querySelector("button")?.click();
});
withTests.onchange = allArrows.onchange = () => show([folder, null], true);
addEventListener("popstate", ({ state }) => show(state ?? [data.start, null]));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || document.activeElement === search) return;
  event.preventDefault();
  search.focus();
});
show([data.start, null]);
