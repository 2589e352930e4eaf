// Questions about the map's data. A folder's path ends in a slash, and the root is "".

const files = data.files.map(([path, test]) => ({ path, test, traffic: 0, size: 0 }));
const levels = new Map(data.levels);
const symbols = data.symbols.map(([file, line, name, kind, dependents, tests]) => (
  { file: files[file], line, name, kind, dependents, tests }
));
// All the uses that one file makes of one thing. `remote` is "route" or "rpc", and `key` its name.
const links = data.uses.flatMap(([from, users, targets]) => targets.map(([to, symbol, places, remote, key]) => (
  { from: files[from], to: files[to], symbol: symbols[symbol], users, places, remote, key }
)));
const remoteLinks = links.filter((link) => link.remote);
for (const { file } of symbols) file.size += 1;
for (const [from, to, n] of data.dependencies) {
  if (files[from].test === files[to].test) for (const end of [from, to]) files[end].traffic += n;
}

const isFolder = (path) => path === "" || path.endsWith("/");
const parentOf = (path) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
const holds = (path, file) => (isFolder(path) ? file.path.startsWith(path) : file.path === path);
const heaviestFirst = (tally) => [...tally].sort((a, b) => b[1] - a[1]);
const add = (tally, key, n) => tally.set(key, (tally.get(key) ?? 0) + n);

/** The paths of these files, and of the folders around them but for the root. */
function pathsOf(some) {
  const found = new Set();
  for (const file of some) for (let path = file.path; path; path = parentOf(path)) found.add(path);
  return found;
}
const paths = new Set(["", ...pathsOf(files)]);

// What is shown: the folder `in`, and in it the box `at` with its `symbol` on `line`, or the uses
// that lead `from` one path `to` another. `tests` and `all` are the switches, and `q` is the search.
let view = {};
const counts = (file) => Boolean(view.tests) || !file.test;

/** What `folder` holds directly, on the way to that path. */
function partOf(path, folder) {
  const end = path.indexOf("/", folder.length);
  return end < 0 ? path : path.slice(0, end + 1);
}

/** Each thing that a folder holds directly, with the sum of a measure over its files. */
function partsOf(folder, measure = () => 1) {
  const sums = new Map();
  for (const file of files) {
    if (counts(file) && holds(folder, file)) add(sums, partOf(file.path, folder), measure(file));
  }
  return sums;
}

const linksBetween = (from, to, among = links) => among.filter((link) => (
  holds(from, link.from) && holds(to, link.to) && counts(link.from) && counts(link.to)
));

/** As in "3 routes, 1 RPC", or "" if none of the links is remote. */
function remoteLabel(among) {
  const keys = (kind) => new Set(among.filter((link) => link.remote === kind).map((link) => link.key)).size;
  return [[keys("route"), "route"], [keys("rpc"), "RPC"]].filter(([n]) => n).map(([n, noun]) => count(n, noun)).join(", ");
}

function flowsIn(folder) {
  const remote = new Map();
  for (const link of linksBetween(folder, folder, remoteLinks)) {
    const ends = [link.from, link.to].map(({ path }) => partOf(path, folder)).join("\0");
    if (!remote.has(ends)) remote.set(ends, []);
    remote.get(ends).push(link);
  }
  return (levels.get(folder) ?? [])
    .map(([source, target, uses, testUses, cycle]) => ({
      source, target, cycle, uses: uses + (view.tests ? testUses : 0),
      remote: remoteLabel(remote.get(`${source}\0${target}`) ?? []),
    }))
    .filter((flow) => flow.uses)
    .sort((a, b) => b.uses - a.uses);
}

/** Those with remote calls first, then by their uses within the folder, anywhere, and their size. */
function busiestFirst(folder, flows, needed) {
  const [remote, within] = [new Map(), new Map()];
  for (const flow of flows) {
    for (const end of [flow.source, flow.target]) {
      add(within, end, flow.uses);
      if (flow.remote) remote.set(end, 1);
    }
  }
  const [traffic, size] = [partsOf(folder, (file) => file.traffic), partsOf(folder, (file) => file.size)];
  const measures = [new Map(needed.map((path) => [path, 1])), remote, within, traffic, size];
  const compare = (a, b) => measures.map((each) => (each.get(b) ?? 0) - (each.get(a) ?? 0)).find(Boolean) ?? 0;
  return [...size.keys()].sort(compare);
}

/** What a path uses and is used by, each named from where the two paths part. */
function neighbours(path) {
  const [uses, users] = [new Map(), new Map()];
  const named = (other) => partOf(other.path, sharedFolder(path, other.path));
  for (const [from, to, n] of data.dependencies) {
    const [user, used] = [files[from], files[to]];
    if (!counts(user) || !counts(used) || holds(path, user) === holds(path, used)) continue;
    if (holds(path, user)) add(uses, named(used), n);
    else add(users, named(user), n);
  }
  return [heaviestFirst(uses), heaviestFirst(users)];
}

function sharedFolder(one, other) {
  let shared = parentOf(one);
  while (!other.startsWith(shared)) shared = parentOf(shared);
  return shared;
}

/** Each single use of these links, those in tests last. */
function usesOf(among) {
  const found = among.flatMap((link) => Array.from({ length: link.places.length / 2 }, (_, at) => (
    { link, line: link.places[2 * at], user: link.users[link.places[2 * at + 1]] }
  )));
  const order = (one, other) => {
    const [a, b] = [one.link.from, other.link.from];
    if (a === b) return one.line - other.line;
    return a.test - b.test || (a.path < b.path ? -1 : 1);
  };
  return found.sort(order);
}

/** Paths and symbols that hold the text. Whole names come first, and tests after other code. */
function matches(text) {
  const [SAME, SAME_BUT_FOR_CASE, PART] = [0, 1, 2];
  const typed = text.replace(/\/$/, "");
  const word = typed.toLowerCase();
  const fitOf = (name, separator) => {
    const whole = separator + name;
    if (whole.endsWith(separator + typed)) return SAME;
    return whole.toLowerCase().endsWith(separator + word) ? SAME_BUT_FOR_CASE : PART;
  };
  const outsideTests = pathsOf(files.filter((file) => !file.test));
  const places = [...paths].filter((path) => path && path.toLowerCase().includes(word))
    .sort((a, b) => a.split("/").length - b.split("/").length || a.length - b.length)
    .map((path) => ({ path, fit: fitOf(path.replace(/\/$/, ""), "/"), test: !outsideTests.has(path) }));
  const named = symbols.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()))
    .map((symbol) => ({ symbol, fit: fitOf(symbol.name, "."), test: symbol.file.test }));
  const isWhole = ({ fit }) => fit !== PART;
  const found = [...places.filter(isWhole), ...named, ...places.filter((place) => !isWhole(place))];
  return found.sort((a, b) => a.fit - b.fit || a.test - b.test);
}
