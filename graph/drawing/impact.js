// The impact of a change: one diagram, and the whole report beside it.

const { boxes, arrows, left_out: leftOut } = data.diagram;
byId("legend").textContent = [
  "Arrows lead from a user to what it uses. Yellow: changed. Green: added. Red: broken.",
  leftOut && `(${leftOut}.)`,
].join(" ");
draw(
  boxes.map((box) => ({ id: box.id, lines: [box.label, box.detail], classes: box.style })),
  arrows.map((arrow) => ({ ...arrow, width: 1.5, classes: arrow.alarm ? "alarm" : "" })),
);
cy.on("mouseover tap", "node", (event) => lightAround(event.target));
cy.on("mouseout", "node", () => light());

const textRow = (text) => make("div", { className: "row" }, make("span", {}, text));
byId("panel").replaceChildren(...data.sections.map(([title, ...rows]) => section(title, rows, textRow)));
