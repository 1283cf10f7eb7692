// Lists that show more as one scrolls, and rows that can be dragged.

const SHORTEST_SCROLLED = 10;
let observesIntersection = false;
let scrolled = null;  // the rows of the last snapshot's longest list, and what scrolls them

IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
  apply: (native, self, given) => ((observesIntersection ||= given[0]?.localName !== "img"), Reflect.apply(native, self, given)),
});

// Whether scrolling may bring other rows: there is room below, and a script is watching.
function listScrolls(tree) {
  const lists = Map.groupBy(tree.all.filter((node) => node.record === node && /^(dialog|)$/.test(node.region)), (node) => node.table ?? node.parent);
  const rows = [...lists.values()].reduce((longest, list) => (list.length > longest.length ? list : longest), []);
  if (rows.length < SHORTEST_SCROLLED) return false;
  const inner = closest(rows[0], ({ el, style, parent }) => parent && /auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 4)?.el;
  const scroller = inner ?? document.scrollingElement;
  const watchers = inner ? [inner] : [window, document];
  scrolled = { rows: rows.map((node) => node.el), scroller, inner };
  const watched = observesIntersection || watchers.some((each) => listeners.scroll.has(each) || each.onscroll);
  return watched && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight > 4;
}

// Brings the last row to the top, so that a virtual list skips none.
function scrollList() {
  if (!scrolled) return;
  const { rows, scroller, inner } = scrolled;
  scrollInside(scroller, Math.max(...rows.map((el) => el.getBoundingClientRect().top)) - (inner?.getBoundingClientRect().top ?? 0));
}

// What a row is dragged by: the row itself, or a handle in it.
function markHandles(tree) {
  for (const node of tree.all) {
    if (!node.shown || !node.parent || (node.control && node.control !== "clickable") || /^(a|img)$/.test(node.tag)) continue;
    const grabs = /^(move|grab)$/.test(node.style.cursor) && node.parent.style.cursor !== node.style.cursor;
    const grip = node.control ? node.kids.find((kid) => kid.shown && !kid.control) : node;  // a card that is clicked is dragged by its face
    if (grip && (grabs || attr(node.el, "draggable") === "true" || /(drag|sortable)-handle/.test(node.classes))) grip.handle = true;
  }
}
