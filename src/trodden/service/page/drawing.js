// Draws a site's map, with a column for each number of steps from the first page.

import { h } from "./dom.js";

const [WIDTH, HEIGHT, COLUMN, ROW, BEND] = [190, 46, 250, 60, 30];

const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function placesOf({ states, actions }) {
  const places = new Map();
  const heights = [];

  function place(id, depth) {
    const row = heights[depth] ?? 0;
    heights[depth] = row + 1;
    places.set(id, { depth, x: 2 + depth * COLUMN, y: 2 + row * ROW });
  }

  for (const root of states) {
    if (places.has(root.id)) continue;
    place(root.id, 0);
    const reached = [root.id];
    for (const here of reached) {
      for (const { source, target } of actions) {
        if (source !== here || !target || places.has(target)) continue;
        place(target, places.get(here).depth + 1);
        reached.push(target);
      }
    }
  }
  return places;
}

// A way back is drawn only if it writes.
function line(from, to, writes) {
  const isOnward = to.depth > from.depth;
  if (!isOnward && (!writes || from === to)) return null;
  const x1 = isOnward ? from.x + WIDTH : from.x;
  const x2 = to.depth < from.depth ? to.x + WIDTH : to.x;
  const [y1, y2] = [from.y, to.y].map((y) => y + HEIGHT / 2 + (writes ? 8 : 0));
  const leaving = isOnward ? x1 + BEND : x1 - BEND;
  const arriving = to.depth < from.depth ? x2 + BEND : x2 - BEND;
  return h("path", {
    class: writes && "writes",
    d: `M${x1} ${y1}C${leaving} ${y1} ${arriving} ${y2} ${x2} ${y2}`,
  });
}

export function drawing(map, choose) {
  const places = placesOf(map);

  function box({ id, title, pattern }) {
    const { x, y } = places.get(id);
    const writes = map.actions.some((action) => action.writes && action.source === id);
    return h(
      "g",
      { transform: `translate(${x} ${y})`, onclick: () => choose(id) },
      h("rect", { width: WIDTH, height: HEIGHT, rx: 7 }),
      writes && h("circle", { cx: WIDTH - 10, cy: 10, r: 4 }),
      h("text", { x: 10, y: 19 }, cut(title, 21)),
      h("text", { x: 10, y: 36, class: "small" }, cut(pattern, 27)),
    );
  }

  const boxes = new Map(map.states.map((state) => [state.id, box(state)]));
  const lines = map.actions
    .filter((action) => action.target)
    .map(({ source, target, writes }) => line(places.get(source), places.get(target), writes));
  const most = (axis) => Math.max(0, ...[...places.values()].map((place) => place[axis]));
  const size = { width: most("x") + WIDTH + 2, height: most("y") + HEIGHT + 2 };
  return { boxes, picture: h("svg", size, lines, [...boxes.values()]) };
}
