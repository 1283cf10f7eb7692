// Each site's map: a drawing, and a card for each kind of page.

import { get } from "./api.js";
import { counted, empty, filter, h, heading } from "./dom.js";

const [WIDTH, HEIGHT, COLUMN, ROW] = [190, 46, 250, 60];
const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export async function sites(signal) {
  const maps = await get("maps", signal);
  const none = empty("No site has a map yet", "Each run adds what it saw. ", h("code", {}, "trodden explore --url URL"), " maps a whole site.");
  return [heading("Sites"), maps.length ? maps.map(site) : none];
}

function site(map) {
  const cards = new Map(map.states.map((state) => [state.id, card(map, state, (id) => cards.get(id).focus())]));
  const { picture, boxes } = drawing(map, (id) => cards.get(id).focus());
  const dim = () => boxes.forEach((box, id) => box.classList.toggle("dim", cards.get(id).hidden));
  return h("section", {},
    h("h2", {}, map.origin),
    h("p", { class: "muted" }, `${counted(map.states.length, "kind")} of page and ${counted(map.actions.length, "action")}. Red marks where a write was found.`),
    h("div", { class: "card drawing", tabindex: 0, role: "img", "aria-label": `A drawing of ${map.origin}; the cards below say the same` }, picture),
    filter("Search pages, fields and operations", () => [...cards.values()], dim),
    h("div", { class: "states" }, [...cards.values()]));
}

// A column for each number of steps from the first page.
function places({ states, actions }) {
  const found = new Map(), rows = [];
  const place = (id, depth) => found.set(id, { depth, x: 2 + depth * COLUMN, y: 2 + ROW * ((rows[depth] = (rows[depth] ?? 0) + 1) - 1) });
  for (const root of states) {
    if (found.has(root.id)) continue;
    place(root.id, 0);
    for (const queue = [root.id]; queue.length; ) {
      const here = queue.shift();
      for (const { source, target } of actions) {
        if (source !== here || !target || found.has(target)) continue;
        place(target, found.get(here).depth + 1);
        queue.push(target);
      }
    }
  }
  return found;
}

function drawing(map, choose) {
  const at = places(map);
  const line = ({ source, target, writes }) => {
    const [from, to] = [at.get(source), at.get(target)], onward = to.depth > from.depth;
    if (!onward && (!writes || from === to)) return null;
    const [x1, x2] = [from.x + WIDTH * onward, to.x + WIDTH * (to.depth < from.depth)];
    const [y1, y2] = [from.y, to.y].map((y) => y + HEIGHT / 2 + 8 * writes), bend = onward ? 30 : -30;
    return h("path", { class: writes && "writes", d: `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - (to.depth === from.depth ? 30 : bend)} ${y2} ${x2} ${y2}` });
  };
  const boxes = new Map(map.states.map(({ id, title, pattern }) => [id, h("g", { transform: `translate(${at.get(id).x} ${at.get(id).y})`, onclick: () => choose(id) },
    h("rect", { width: WIDTH, height: HEIGHT, rx: 7 }),
    map.actions.some((action) => action.writes && action.source === id) && h("circle", { cx: WIDTH - 10, cy: 10, r: 4 }),
    h("text", { x: 10, y: 19 }, cut(title, 21)),
    h("text", { x: 10, y: 36, class: "small" }, cut(pattern, 27)))]));
  const most = (axis) => Math.max(...[...at.values()].map((place) => place[axis]));
  const size = { width: most("x") + WIDTH + 2, height: most("y") + HEIGHT + 2 };
  return { boxes, picture: h("svg", size, map.actions.filter((action) => action.target).map(line), [...boxes.values()]) };
}

function card(map, state, choose) {
  const ways = map.actions.filter((action) => action.source === state.id).map(({ description, writes, target }) => h("li", {},
    description, writes && [" ", h("span", { class: "badge", "data-state": "failed" }, "writes")],
    target && [" → ", h("button", { class: "link", onclick: () => choose(target) }, map.states.find((other) => other.id === target).title)]));
  return h("article", { class: "card", tabindex: -1 },
    h("h3", {}, state.title), h("code", {}, state.pattern), h("p", {}, state.description),
    state.can.length > 0 && h("ul", { class: "plain" }, state.can.map((text) => h("li", {}, text))),
    ways.length > 0 && h("details", {}, h("summary", {}, counted(ways.length, "action")), h("ul", { class: "plain" }, ways)));
}
