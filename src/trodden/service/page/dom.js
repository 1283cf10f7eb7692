// Builds the page from nodes. A string is always text, so nothing that a site or a user wrote
// can become markup.

const SVG = new Set(["svg", "g", "rect", "circle", "path", "text"]);
const STATES = { needs_approval: "needs approval", waiting: "needs approval" };

export function h(tag, attributes, ...children) {
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const identityOf = (node) => node.dataset.key ?? node.getAttribute("href") ?? node.textContent;

// As `fill`, but the keyboard's focus stays on the same link or button.
export function refill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement;
  fill(node, ...children);
  if (!focused) return;
  const same = [...node.querySelectorAll(focused.localName)].find(
    (other) => identityOf(other) === identityOf(focused),
  );
  (same ?? document.querySelector("h1")).focus({ preventScroll: true });
}

export const heading = (...text) => h("h1", { tabindex: -1 }, text);
export const lead = (...text) => h("p", { class: "lead" }, text);
export const muted = (...text) => h("p", { class: "muted" }, text);
export const link = (href, ...text) => h("a", { href }, text);
export const buttons = (...items) => h("div", { class: "buttons" }, items);
export const section = (title, ...content) => h("section", {}, h("h2", {}, title), content);
export const notice = (state, ...text) => h("p", { class: "notice", "data-state": state }, text);
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)}\u00a0${noun}${count === 1 ? "" : "s"}`;
export const named = (name) => name.replaceAll("_", " ");
export const siteOf = (url) => (URL.canParse(url) ? new URL(url).host : url);

export function badge(state, text = STATES[state] ?? state) {
  return h("span", { class: "badge", "data-state": state }, text);
}

export function empty(title, ...advice) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice));
}

export function bullets(items, kind = "plain") {
  if (items.length === 0) return null;
  return h(
    "ul",
    { class: kind },
    items.map((item) => h("li", {}, item)),
  );
}

export function folded(title, isOpen, ...content) {
  return h("details", { open: isOpen }, h("summary", {}, title), content);
}

export function when(time) {
  const text = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: time }, text);
}

export function dotted(...parts) {
  return parts.filter(Boolean).flatMap((part, place) => (place ? [" · ", part] : [part]));
}

export function facts(pairs) {
  const rows = pairs
    .filter(Boolean)
    .map(([name, ...value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return rows.length > 0 && h("dl", { class: "facts" }, rows);
}

// A box that scrolls by itself must be within the keyboard's reach.
export function scrolling(label, kind, ...content) {
  return h(
    "div",
    { class: `scrolls ${kind}`, tabindex: 0, role: "group", "aria-label": label },
    content,
  );
}

export function table(header, rows) {
  const head = h(
    "tr",
    {},
    header.map((name) => h("th", { scope: "col" }, name)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", {}, h("thead", {}, head), h("tbody", {}, body));
}

// A template, with its parameters marked.
export function sentence(text) {
  return text.split(/(\{\{|\}\}|\{[^{}]*\})/).map((part, place) => {
    if (place % 2 === 0) return part;
    if (part.length === 2) return part[0];
    return h("var", {}, named(part.slice(1, -1).split("|")[0]));
  });
}
