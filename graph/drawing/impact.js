// The impact of a change: a summary, a diagram, and the whole report beside it.

const MOST_BOXES = 20;
const MOST_NEIGHBOURS = 8;
const { boxes, arrows } = data.diagram;
const known = new Set(boxes.map((box) => box.id));
let chosen = null;

const badge = (text, state) => make("span", { className: `badge ${state.replace(" ", "-")}` }, text);
const shortPath = (path) => path.split("/").slice(-2).join("/");
const neighboursOf = (id) => arrows.filter(({ source, target }) => source === id || target === id)
  .map(({ source, target }) => (source === id ? target : source));

/** The first boxes are the most important. Those that are `needed` go before them. */
function drawDiagram(needed) {
  const ranked = [...new Set([...needed, ...known])];
  draw(Math.min(ranked.length, MOST_BOXES), (n) => {
    const drawn = new Set(ranked.slice(0, n));
    return {
      boxes: boxes.filter((box) => drawn.has(box.id)).map((box) => (
        { id: box.id, lines: [box.label, shortPath(box.detail), ...(isNarrow() ? box.note.split(", ") : [box.note])], classes: box.style }
      )),
      arrows: arrows.filter(({ source, target }) => drawn.has(source) && drawn.has(target)).map((arrow) => (
        { ...arrow, width: 1.5, classes: arrow.alarm ? "alarm" : "" }
      )),
      legend: [
        boxes.length ? "Arrows lead from a user to what it uses. Yellow: changed. Green: added. Red: broken. Dashed: a test, or removed." : "The change touches no symbol.",
        drawn.size < boxes.length && `${drawn.size} of ${boxes.length.toLocaleString("en")} boxes are drawn: choose a row to see its own.`,
      ],
    };
  });
}

/** A changed symbol that is chosen, or whose user is, lists its users. */
function rowsOf({ text, detail, state, depth, box, users = [], moreUsers }) {
  const element = row(text, detail, state ? badge(state, state) : "", known.has(box) && addressOf({ at: box }));
  element.classList.toggle("inner", depth > 0);
  if (box !== chosen) return [element];
  element.ariaCurrent = "true";
  const more = moreUsers ? [{ text: `and ${count(moreUsers, "more use")}`, depth: 1 }] : [];
  return [element, ...[...users, ...more].flatMap(rowsOf)];
}

function fillPanel() {
  const isListed = data.sections.some(([, rows]) => rows.some(({ box }) => box === chosen));
  const sections = data.sections.map(([title, rows]) => {
    // A user that has no row of its own is shown under what it uses.
    const shown = isListed ? rows : rows.flatMap((each) => [each, ...(each.users ?? []).filter(({ box }) => box === chosen)]);
    return section(title, shown, rowsOf, Math.max(8, shown.findIndex(({ box }) => box === chosen) + 1));
  });
  const { scrollTop } = byId("panel");
  byId("panel").replaceChildren(...sections, section("Notes", data.notes, (note) => row(note, "", "")));
  byId("panel").scrollTop = scrollTop;
  const marked = [...byId("panel").querySelectorAll("[aria-current]")];
  const { top, bottom } = byId("panel").getBoundingClientRect();
  const offsets = marked.map((each) => each.getBoundingClientRect().top);
  if (marked.length && !offsets.some((at) => top <= at && at < bottom - 20)) byId("panel").scrollTop += offsets[0] - top - 40;
}

const relight = () => lightAround(nodeOf(chosen));

function show(afresh) {
  const { at } = viewInAddress();
  chosen = known.has(at) ? at : "";
  if (afresh || (chosen && !nodeOf(chosen))) drawDiagram(chosen ? [chosen, ...neighboursOf(chosen).slice(0, MOST_NEIGHBOURS)] : []);
  relight();
  bringIntoView(nodeOf(chosen));
  fillPanel();
}

byId("summary").append(...data.summary.map(([text, state]) => badge(text, state)));
cy.on("tap", ({ target }) => (location.hash = addressOf({ at: target.data("key") })));
start(show, relight);
