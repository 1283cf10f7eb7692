// What only a page's geometry says: plain elements set out as a table, and the columns of a board.

const ALIGNED = 24;  // pixels
const boxOf = (node) => (node.box ??= node.el.getBoundingClientRect());
const shownKids = (node) => node.kids.filter((kid) => kid.shown && boxOf(kid).width > 0);

// Gives the roles of a table to a strip of captions and to the strips that line up under it.
function markGrids(tree) {
  const isStrip = (node) => node.shown && !node.role && node.kids.length > 2 && /flex|grid/.test(node.style.display) && /^(div|li|a|header)$/.test(node.tag);
  const strips = tree.all.filter((node) => isStrip(node) && /^(dialog|)$/.test(node.region) && !node.covered);
  for (const head of strips) {
    const captions = head.kids.filter((kid) => hasWords(kid.text));
    if (head.role || captions.length < 3 || captions.some((kid) => line(kid.text).length > 40 || !/\p{L}|#/u.test(kid.text))) continue;
    const isBold = (kid) => [kid, ...tree.under(kid)].every((each) => !each.shown || !hasWords(each.own) || Number(each.style.fontWeight) >= 600);
    if (!/head/i.test(`${head.classes} ${head.parent.classes} ${head.tag}`) && !captions.every(isBold)) continue;
    const under = (row, caption) => shownKids(row).find((kid) => Math.abs(boxOf(kid).left - boxOf(caption).left) < ALIGNED);
    const linesUp = (row) => new Set(captions.map((caption) => under(row, caption)).filter(Boolean)).size === captions.length;
    const reach = [head.parent, head.parent.parent, head.parent.parent?.parent].findLast(Boolean);
    const below = strips.filter((row) => !row.role && row.index > head.last && contains(reach, row) && linesUp(row));
    const rows = below.filter((row) => signature(row) === signature(below[0]) && row.classes !== head.classes);
    if (!rows.length) continue;
    closest(head.parent, (node) => contains(node, rows.at(-1))).role ||= "table";
    for (const row of [head, ...rows]) {
      row.role = "row";
      captions.forEach((caption, at) => { under(row, caption).column = at + 1; });
      for (const kid of row.kids) Object.assign(kid, { column: kid.column ?? captions.length + 1, role: kid.role || (row === head ? "columnheader" : "cell") });
    }
  }
}

// Sets `lane` to the title of each column among which cards can be dragged.
function markLanes(tree) {
  const beside = (node) => {
    const alike = node.parent.kids.filter((kid) => kid.shown && signature(kid) === signature(node));
    const level = (kid) => Math.abs(boxOf(kid).top - boxOf(node).top) < ALIGNED && Math.abs(boxOf(kid).width - boxOf(node).width) < boxOf(node).width / 2;
    return alike.length > 1 && alike.length < 20 && alike.every(level) ? alike : null;
  };
  const handles = tree.all.filter((node) => node.handle && !node.covered);
  const holders = new Set(handles.map((node) => closest(node.parent, (each) => each.parent && (each.besides ??= beside(each) ?? false))));
  for (const lanes of new Set([...holders].filter(Boolean).map((node) => node.besides))) {
    const isCard = (node, lane) => closest(node, (each) => each === lane || each.handle) !== lane;
    const titles = lanes.map((lane) => {
      const heads = isCell(lane) ? tree.all.slice(0, lane.index).findLast((each) => each.heads) : null;
      const holder = heads ? cellsOfRow(heads)[lanes.indexOf(lane)] : lane;
      const first = holder && tree.under(holder).concat(holder).find((each) => each.shown && hasWords(each.own) && !isTiny(each));
      return first && (isHeading(first) || !isCard(first, holder)) ? line(first.own).replace(/\s*\(?\d+\)?$/, "") : "";
    });
    const isBoard = lanes.length > 2 || lanes.every((lane) => holders.has(lane));
    if (isBoard && new Set(titles.filter(Boolean)).size === lanes.length) lanes.forEach((lane, at) => { lane.lane = titles[at]; });
  }
}

// Each lane as a control on which a card is dropped: its list, where it has one like those that hold cards.
function readLanes(tree, ref) {
  const laneOf = (node) => closest(node, (each) => each.lane);
  const lists = new Set(tree.all.filter((node) => node.record === node && laneOf(node)).map((node) => signature(node.parent)));
  return tree.all.filter((node) => node.lane).map((lane) => {
    const list = tree.under(lane).find((each) => each.shown && !each.record && lists.has(signature(each)) && boxOf(each).height > 0) ?? lane;
    return { ref: ref(list.el), role: "lane", name: lane.lane, region: lane.region, path: pathOf(list) };
  });
}
