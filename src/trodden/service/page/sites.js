// Each site's map: a drawing, and a card for each kind of page.

import { get } from "./api.js";
import { badge, bullets, counted, empty, folded, h, heading, muted, section } from "./dom.js";
import { drawing } from "./drawing.js";

export async function sitesView({ signal }) {
  const maps = await get("maps", signal);
  const command = h("code", {}, "trodden explore --url URL");
  const none = empty(
    "No site has a map yet",
    "Each run adds what it saw. ",
    command,
    " maps a whole site.",
  );
  return [heading("Sites"), maps.length > 0 ? maps.map(site) : none];
}

function site(map) {
  const choose = (id) => cards.get(id).focus();
  const cards = new Map(map.states.map((state) => [state.id, card(map, state, choose)]));
  const { picture, boxes } = drawing(map, choose);
  const count = h("p", { class: "muted", role: "status" });

  function oninput({ target }) {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const [id, card] of cards) {
      card.hidden = !words.every((word) => card.textContent.toLowerCase().includes(word));
      boxes.get(id).classList.toggle("dim", card.hidden);
    }
    const shown = [...cards.values()].filter((card) => !card.hidden);
    count.textContent = target.value && `${shown.length} of ${cards.size}`;
  }

  const label = "Search pages, fields and operations";
  const description = `A drawing of ${map.origin}; the cards below say the same`;
  const size = `${counted(map.states.length, "kind")} of page and ${counted(map.actions.length, "action")}`;
  return section(
    map.origin,
    muted(`${size}. Red marks where a write was found.`),
    bullets(map.notes),
    cards.size > 0 && [
      h(
        "div",
        { class: "card drawing", tabindex: 0, role: "img", "aria-label": description },
        picture,
      ),
      h("input", { type: "search", "aria-label": label, placeholder: label, oninput }),
      count,
      h("div", { class: "states" }, [...cards.values()]),
    ],
  );
}

function card(map, state, choose) {
  function way({ description, writes, target }) {
    const title = map.states.find((other) => other.id === target)?.title;
    return [
      description,
      writes && [" ", badge("failed", "writes")],
      target && [" → ", h("button", { class: "link", onclick: () => choose(target) }, title)],
    ];
  }
  const ways = map.actions.filter((action) => action.source === state.id).map(way);
  return h(
    "article",
    { class: "card", tabindex: -1 },
    h("h3", {}, state.title),
    h("code", {}, state.pattern),
    h("p", {}, state.description),
    bullets(state.can),
    ways.length > 0 && folded(counted(ways.length, "action"), false, bullets(ways)),
  );
}
