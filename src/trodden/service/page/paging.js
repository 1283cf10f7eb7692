// Long lists, one page at a time.

import { get } from "./api.js";
import { buttons, fill, h, muted, number, refill } from "./dom.js";
import { alertBox, button } from "./forms.js";
import { watch } from "./live.js";

const PAGE = 50;

function pager(place, labels, size, move) {
  const range = h("span", { class: "muted", role: "status" });
  const back = button(labels[0], place, () => move(-size));
  const onward = button(labels[1], place, () => move(size));
  const node = buttons(back, onward, range);

  function show(offset, count, hasMore, total) {
    const hadFocus = node.contains(document.activeElement) && document.activeElement;
    back.hidden = offset === 0;
    onward.hidden = !hasMore;
    node.hidden = back.hidden && onward.hidden;
    const whole = total ? ` of ${number(total)}` : "";
    fill(range, count > 0 && `${number(offset + 1)} to ${number(offset + count)}${whole}`);
    if (hadFocus?.hidden) (hadFocus === back ? onward : back).focus();
  }
  return { node, show };
}

// Items that the page has already. `render` is given those to show.
export function pagedItems(items, render, size = PAGE) {
  const body = h("div");
  const error = alertBox();
  const pages = pager(error, ["Previous", "Next"], size, (step) => show(offset + step));
  let offset = 0;

  function show(start) {
    offset = start;
    const shown = items.slice(offset, offset + size);
    fill(body, render(shown, offset));
    pages.show(offset, shown.length, offset + size < items.length, items.length);
  }
  show(0);
  return [body, error, pages.node];
}

// A list that the service has, kept up to date. Its filters and its place are in `query`, which
// stays in the address if it is the view's own, so that Back returns to it.
export async function liveList(signal, options) {
  const { path, render, none, size = PAGE, labels = ["Previous", "Next"], fixed = {} } = options;
  const body = h("div");
  const error = alertBox();
  const pages = pager(error, labels, size, move);
  let query = Object.fromEntries(options.query ?? []);

  async function load(wanted = query) {
    const parameters = new URLSearchParams({ ...wanted, ...fixed, limit: size + 1 });
    const reply = await get(`${path}?${parameters}`, signal);
    return { wanted, items: reply.items ?? reply, total: reply.count };
  }

  function draw({ wanted, items, total }) {
    if (wanted !== query) return;
    const shown = items.slice(0, size);
    const nothing = Object.keys(query).length > 0 ? muted("Nothing matches.") : none;
    refill(body, shown.length > 0 ? render(shown) : nothing);
    pages.show(Number(query.offset ?? 0), shown.length, items.length > size, total);
  }

  function changed(changes) {
    const entries = Object.entries({ ...query, ...changes });
    return Object.fromEntries(entries.filter(([, value]) => value));
  }

  function adopt(wanted) {
    query = wanted;
    if (!options.query) return;
    const address = `${location.hash.split("?")[0]}?${new URLSearchParams(query)}`;
    history.replaceState(null, "", address.replace(/\?$/, ""));
  }

  async function move(step) {
    const page = await load(changed({ offset: Math.max(0, Number(query.offset ?? 0) + step) }));
    adopt(page.wanted);
    draw(page);
    body.scrollIntoView();
  }

  function narrow(changes) {
    adopt(changed({ ...changes, offset: 0 }));
    refresh();
  }

  function searchBox(label) {
    const oninput = ({ target }) => narrow({ search: target.value.trim() });
    const attributes = { "aria-label": label, placeholder: label, value: query.search, oninput };
    return h("input", { type: "search", maxlength: 200, ...attributes });
  }

  const refresh = await watch(signal, load, draw);
  return { nodes: [body, error, pages.node], narrow, searchBox, refresh };
}

export const rows = (row) => (items) => h("ul", { class: "rows" }, items.map(row));
