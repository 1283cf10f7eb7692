// Builds the page from nodes. A string is always text, so nothing that a site or a user wrote can become markup.

const SVG = new Set(["svg", "g", "rect", "circle", "path", "text"]);
const STATES = { needs_approval: "needs approval", waiting: "needs approval" };

export function h(tag, attributes, ...children) {
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const heading = (text) => h("h1", { tabindex: -1 }, text);
export const badge = (state) => h("span", { class: "badge", "data-state": state }, STATES[state] ?? state);
export const runBadge = (run) => badge(run.state === "ended" ? run.status : run.state);
export const empty = (title, ...advice) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, ...advice));
export const field = (label, input, hint) => h("label", { class: "field" }, h("span", {}, label), input, hint && h("small", {}, hint));
export const when = (time) => h("time", { datetime: time }, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
export const counted = (count, noun) => `${count}\u00a0${noun}${count === 1 ? "" : "s"}`;

// Runs one piece of work at a time, and shows why it failed in `place`.
export function guarded(place, work) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    fill(place);
    try {
      await work(event);
    } catch (error) {
      fill(place, h("p", { class: "notice", "data-state": "failed" }, error.message));
    } finally {
      busy = false;
    }
  };
}

export function form(button, submit, ...fields) {
  const error = h("div", { role: "alert" });
  const onsubmit = guarded(error, (event) => submit(new FormData(event.target)));
  return h("form", { class: "card", onsubmit }, fields, error, h("button", { class: "primary" }, button));
}

// A box that hides the items whose text lacks one of its words.
export function filter(label, items, changed = () => {}) {
  const count = h("p", { class: "muted", role: "status" });
  const oninput = ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const item of items()) item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
    const shown = items().filter((item) => !item.hidden).length;
    count.textContent = !target.value ? "" : shown ? `${shown} of ${items().length}` : "Nothing has these words.";
    changed();
  };
  return [h("input", { type: "search", "aria-label": label, placeholder: label, oninput }), count];
}

export function changes(write) {
  const rows = write.changes.map((change) => h("tr", {},
    h("th", { scope: "row" }, change.field),
    h("td", {}, change.old === null ? h("span", { class: "muted" }, "empty") : h("del", {}, change.old)),
    h("td", {}, change.new === null ? h("span", { class: "muted" }, "removed") : h("ins", {}, change.new))));
  const head = h("tr", {}, ["Field", "Old", "New"].map((name) => h("th", { scope: "col" }, name)));
  return h("div", { class: "write" },
    h("p", {}, write.record && h("strong", {}, write.record), h("code", {}, `${write.method} ${write.url}`), write.state !== "held" && badge(write.state)),
    rows.length > 0 && h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
}
