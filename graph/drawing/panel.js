// The page's data, its address and the rows of its panel. Names reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const faint = (text, tag = "span") => make(tag, { className: "faint" }, text);

// The address alone says what is shown, so reloading, Back and a copied link all work.
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value != null))}`
  .replaceAll("%2F", "/");
const viewInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** With an `href`, it is a link. */
function row(title, detail, figure, href) {
  const text = make("span", {}, title, detail ? faint(detail, "small") : "");
  return make(href ? "a" : "div", { className: "row", ...(href && { href }) }, text, faint(figure));
}

/** A heading and the first few rows, with a button for more. */
function section(title, items, rowsOf, few = 8) {
  if (!items.length) return "";
  const element = make("section", {}, make("h2", {}, title));
  const list = (start, end) => {
    element.append(...items.slice(start, end).flatMap((item) => rowsOf(item)));
    if (end >= items.length) return;
    const more = make("button", { className: "row link" }, `${(items.length - end).toLocaleString("en")} more`);
    more.onclick = () => {
      more.remove();
      list(end, end + 100);
    };
    element.append(more);
  };
  list(0, few);
  return element;
}
