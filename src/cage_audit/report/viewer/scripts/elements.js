// Making elements, and writing numbers.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 9 });
const lost = (points) => `${points > 0 ? "−" : points < 0 ? "+" : ""}${number(Math.abs(points))}`;

/** Text is only ever added as text, so nothing in a trace can become markup. */
function fill(node, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
const svg = (tag, ...rest) => fill(document.createElementNS(byId("curve").namespaceURI, tag), ...rest);
const hint = (text) => html("span", { class: "hint" }, text);

/** A line of a list: a number, and then words. */
const row = (attributes, figure, ...words) =>
  html("button", { class: "row", ...attributes }, html("span", {}, figure), html("span", {}, ...words));

/** If the focus was on one of the old buttons, it stays in that place. */
function setChildren(parent, children) {
  const buttons = () => [...parent.querySelectorAll("button")];
  const [hadFocus, place] = [parent.contains(document.activeElement), buttons().indexOf(document.activeElement)];
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  if (hadFocus) (buttons()[place] ?? fill(parent, { tabindex: -1 })).focus({ preventScroll: true });
}

