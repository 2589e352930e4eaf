// The panel beside the map. Each of its rows is a link to another view.

const linkTo = (place) => addressOf({ ...place, tests: view.tests, all: view.all });
const pathLink = (path, more) => linkTo({ in: parentOf(path), at: path, ...more });
const usesLink = (from, to) => linkTo({ in: sharedFolder(from, to), from, to });
const anchor = (text, href) => make("a", { href }, text);

/** On the way down, it passes through folders that hold one folder and nothing else. */
function folderLink(folder) {
  const [only, ...others] = partsOf(folder).keys();
  return only && isFolder(only) && !others.length ? folderLink(only) : linkTo({ in: folder });
}

const pathRow = ([path, n]) => row(path, "", n?.toLocaleString("en") ?? "", pathLink(path));

function symbolRow({ file, line, name, kind, dependents, tests }) {
  const users = dependents + (view.tests ? tests : 0);
  return row(name, `${kind} · ${file.path}:${line}`, users ? `${users}` : "", pathLink(file.path, { symbol: name, line }));
}

function useRow({ link, line, user }, what = "") {
  const href = pathLink(link.from.path, { symbol: user || null });
  return row(`${user || "top level"}${what && ` → ${what}`}`, `${link.from.path}:${line}`, "", href);
}

function cycleRow({ source, target, cycle, uses }) {
  const names = cycle.map((path) => path.slice(view.in.length));
  return row(names.join(" → "), `closed by ${count(uses, "use")} of ${names[1]} in ${names[0]}`, "", usesLink(source, target));
}

function remoteRow({ source, target, remote }) {
  return row([source, target].map((path) => path.slice(view.in.length)).join(" → "), "", remote, usesLink(source, target));
}

const usesLeftOut = () => (data.filesLeftOut ? faint(`The uses in ${count(data.filesLeftOut, "file")} did not fit this page.`, "p") : "");

function describePath(path, flows) {
  const own = symbols.filter((symbol) => counts(symbol.file) && holds(path, symbol.file));
  if (view.tests) own.sort((a, b) => b.dependents + b.tests - a.dependents - a.tests);
  const size = files.filter((file) => counts(file) && holds(path, file)).length;
  const cycles = flows.filter(({ cycle }) => cycle.length && (!view.at || cycle.includes(path)));
  const remote = flows.filter((flow) => flow.remote && (!view.at || [flow.source, flow.target].includes(path)));
  const [uses, users] = neighbours(path);
  return [
    make("h1", {}, path || data.repo),
    faint(`${count(size, "file")}, ${count(own.length, "symbol")} `),
    view.at && isFolder(path) ? anchor("Open this folder", folderLink(path)) : "",
    section(`Routes and RPCs (${remote.length})`, remote, remoteRow, 6),
    section("Most depended on, by files that use it", own, symbolRow, isFolder(path) ? 6 : 12),
    section(`Cycles (${cycles.length})`, cycles, cycleRow, 4),
    section("Uses", uses, ([other, n]) => row(other, "", n.toLocaleString("en"), usesLink(path, other))),
    section("Used by", users, ([other, n]) => row(other, "", n.toLocaleString("en"), usesLink(other, path))),
    isFolder(path) ? section("Holds, with the number of files", heaviestFirst(partsOf(path)), pathRow) : "",
  ];
}

function describeSymbol(symbol) {
  const { file, name, kind, line } = symbol;
  const uses = usesOf(links.filter((link) => link.symbol === symbol));
  const [inCode, inTests] = [false, true].map((test) => uses.filter(({ link }) => link.from.test === test));
  const inside = usesOf(links.filter((link) => link.from === file && link.symbol)).filter(({ user }) => user === name);
  const used = [...new Set(inside.map(({ link }) => link.symbol))];
  const userRow = (use) => useRow(use, use.link.key);
  return [
    make("h1", {}, make("mark", {}, name)),
    faint(`${kind} in `), anchor(`${file.path}:${line}`, pathLink(file.path)),
    uses.length ? "" : faint("No resolved use. `revgraph callers` also lists calls through a base type, and matches by name.", "p"),
    section(`Used by (${inCode.length})`, inCode, userRow, 12),
    section(`Used in tests (${inTests.length})`, inTests, userRow, 4),
    section(`Uses (${used.length})`, used, symbolRow),
    usesLeftOut(),
  ];
}

function describeUses(from, to, cycle) {
  const uses = usesOf(linksBetween(from, to));
  const [remote, direct] = [true, false].map((is) => uses.filter(({ link }) => Boolean(link.remote) === is));
  const named = (use) => useRow(use, use.link.key ?? use.link.symbol?.name ?? use.link.to.path);
  return [
    make("h1", {}, anchor(from, pathLink(from)), " uses ", anchor(to, pathLink(to))),
    cycle.length ? faint(`This closes the cycle ${cycle.map((path) => path.slice(view.in.length)).join(" → ")}.`) : "",
    section(`${count(remote.length, "call")} of ${remoteLabel(remote.map(({ link }) => link))}`, remote, named, 20),
    section(count(direct.length, "use"), direct, named, 20),
    usesLeftOut(),
  ];
}

function describeMatches(text) {
  const found = matches(text);
  return [
    section(`Found (${found.length.toLocaleString("en")})`, found, ({ symbol, path }) => (symbol ? symbolRow(symbol) : pathRow([path])), 20),
    found.length ? "" : faint("No folder, file or symbol has that in its name.", "p"),
    data.symbolsLeftOut ? faint(`The ${count(data.symbolsLeftOut, "least used symbol")} are not here.`, "p") : "",
  ];
}

function describeView(flows, cycle) {
  if (view.q?.trim()) return describeMatches(view.q.trim());
  if (view.from) return describeUses(view.from, view.to, cycle);
  const named = symbols.filter(({ file, name }) => name === view.symbol && file.path === view.at);
  const symbol = named.find(({ line }) => `${line}` === view.line) ?? named[0];
  return symbol ? describeSymbol(symbol) : describePath(view.at ?? view.in, flows);
}
