// Rows, cards and list items, each with its cells.

const FORM_ROW = /(^|\s)(field|form-group|form-check|control-group)(\s|$)/;
const isRow = (node) => node.tag === "tr" || node.role === "row";
const isCell = (node) => /^t[dh]$/.test(node.tag) || /cell|header/.test(node.role);
const isHeaderCell = (node) => node.tag === "th" || /^(column|row)header$/.test(node.role);
const isHeading = (node) => /^h[1-6]$/.test(node.tag) || node.role === "heading";
const classHint = (node) => line(`${attr(node.el, "itemprop")} ${attr(node.el, "data-label")} ${node.classes}`, 80);
const firstClass = (node) => node.classes.trim().split(/\s+/)[0].replace(/\d+/g, "");
const signature = (node) => `${node.tag}.${firstClass(node)}`;

function cellsOfRow(row) {
  return row.kids.flatMap((kid) => (isCell(kid) ? [kid] : kid.kids.filter(isCell)));
}

const columns = new WeakMap();  // each cell's header

// Gives each cell its column's header, and marks the rows that hold no record.
function markTables(tree) {
  const headers = new Map();
  for (const row of tree.all.filter(isRow)) {
    const table = closest(row, (node) => node.tag === "table" || /^(table|grid|treegrid)$/.test(node.role)) ?? row.parent;
    const cells = cellsOfRow(row);
    const spread = [];
    for (const cell of cells) {
      const stated = cell.column ?? Math.min(Number(attr(cell.el, "aria-colindex")), 1000);
      if (stated > 0) spread[stated - 1] = cell;
      else for (let n = 0; n < Math.min(cell.el.colSpan ?? 1, 50); n++) spread.push(cell);
    }
    const isForm = cells.some((cell) => cell.tag === "td" && cell.el.querySelector("select, textarea, input:not([type=checkbox], [type=hidden])"));
    const heads = cells.length > 0 && (row.parent.tag === "thead" || !isForm && cells.every((cell) => isHeaderCell(cell) || !hasWords(cell.all)) && cells.filter(isHeaderCell).length > 1);
    if (heads && cells.filter((cell) => hasWords(cell.all)).length > (headers.has(table) ? 1 : 0)) {
      const isPart = cells.some((cell) => attr(cell.el, "aria-colindex"));
      headers.set(table, Object.assign(isPart ? headers.get(table) ?? [] : [], spread.map((cell) => line(cell.text) || line(cell.all))));
    }
    if (!heads || !cells.some(isHeaderCell)) for (const cell of cells) columns.set(cell.el, (cell.header = headers.get(table)?.[spread.indexOf(cell)] ?? ""));
    row.heads = heads;
    row.pairs = !headers.has(table) && cells.some(isHeaderCell) && !isHeaderCell(cells.at(-1)) && cells.length <= 2 * cells.filter(isHeaderCell).length;
    row.pairs ||= !heads && !headers.has(table) && isForm && cells.some(isHeaderCell);
    const captions = cells.length <= 3 && cells.length > 1 && (/[:：]\s*$/.test(cells[0].text) || cells[0].el.querySelector("label[for]"));
    row.pairs ||= !heads && !headers.has(table) && Boolean(captions) && cells[1].el.querySelector("select, textarea, input:not([type=hidden])") !== null;
    row.table = heads || row.pairs || row.parent.tag === "tfoot" ? null : table;
  }
}

function looksLikeCard(node) {
  if (!node.block || !/^(div|section|a|form|label|details)$|-/.test(node.tag) || /^form-|^field/.test(firstClass(node)) || FORM_ROW.test(node.classes)) return false;
  const shape = (each) => `${signature(each)}>${each.kids[0] ? signature(each.kids[0]) : ""}`;
  if (!node.parent.shapes) {
    node.parent.shapes = new Map();
    for (const kid of node.parent.kids) if (!kid.gone) node.parent.shapes.set(shape(kid), (node.parent.shapes.get(shape(kid)) ?? 0) + 1);
  }
  // The chosen item of a list often has a class of its own.
  const build = (each) => `${each.tag} ${each.kids.map((kid) => kid.tag)}`;
  const isLikeNeighbour = (each) => each && node.kids.length > 1 && build(each) === build(node) && node.parent.shapes.get(shape(each)) > 2;
  const repeated = node.parent.shapes.get(shape(node)) > 1 || node.parent.kids.slice(0, 2).some(isLikeNeighbour);
  // A grid's column lays the page out, unless it is one of several tiles.
  const isTile = () => node.parent.kids.every((kid) => kid.gone || kid.classes === node.classes) && node.el.querySelector("img") && node.el.querySelector("a[href]");
  if (/^col/.test(firstClass(node))) return Boolean(isTile()) && !node.el.querySelector("table, h1, form, .card");
  if (!repeated && !/(^|[-_\s])(items?|card|result|entry|record|task|todo)($|\s)/i.test(node.classes)) return false;
  const labels = [...node.el.querySelectorAll("label")];
  const isFormRow = labels.length && node.el.querySelector("select, textarea, input:not([type=checkbox], [type=hidden]), [role=combobox], [role=switch]");
  const sameLabel = (kid) => kid !== node && kid.el.querySelector("label")?.textContent === labels[0].textContent;
  if (isFormRow && node.parent.kids.some((kid) => kid !== node && kid.el.querySelector("label")) && !node.parent.kids.some(sameLabel)) return false;
  const sent = node.el.parentElement?.closest("form") && node.el.querySelector("select[name], textarea[name], input[name]:not([type=checkbox], [type=radio], [type=hidden])");
  if (sent && !/\d|\[\]/.test(sent.name) && sent.form?.elements[sent.name] === sent) return false;  // a section of one record's form
  return !node.el.querySelector("table, h1") && (!isFormRow || node.el.querySelector("h2, h3, h4, h5"));
}

// The only card of a column has no likes beside it.
const isOnABoard = (node) => attr(node.el, "draggable") === "true" && !node.record && Boolean(closest(node, (each) => each.lane));

// A button that comes first in its card, with words that the next card lacks.
function namesCard(button, card) {
  const next = card.parent.kids.find((kid) => kid !== card && signature(kid) === signature(card));
  return hasWords(button.text) && line(card.text).startsWith(line(button.text)) && Boolean(next) && !line(next.text).includes(line(button.text));
}

// The outermost pieces of text in a card, without those of like records nested in it.
function piecesOf(node, record, pieces) {
  if (node !== record && ((node.tag === "li" && record.tag === "li" && signature(node) === signature(record)) || (node.control === "button" && !namesCard(node, record)))) return pieces;
  const whole = hasWords(node.own) || isHeading(node) || (node.control === "link" && !node.kids.some((kid) => kid.block));
  if (whole && node !== record) pieces.push(node);
  else {
    if (hasWords(node.own)) pieces.push({ ...node, kids: [], last: node.index, text: node.own, all: node.own });
    for (const kid of node.kids) if (hasWords(kid.all)) piecesOf(kid, record, pieces);
  }
  return pieces;
}

function cellOf(tree, node, first) {
  const inside = [node, ...tree.under(node)];
  const link = inside.find((each) => each.control === "link" && hasWords(each.all) && !/^(#|javascript)/.test(attr(each.el, "href")));
  const shortened = link && /(…|\.\.\.)\s*$/.test(link.all) && attr(link.el, "title");
  const field = inside.find((each) => /^(textbox|spinbutton|combobox)$/.test(each.control ?? "") && each.shown);
  const picture = inside.find((each) => each.tag === "img" && attr(each.el, "alt"));
  const held = field && (field.tag === "select" ? field.el.selectedOptions[0]?.label : field.el.type !== "password" && field.el.value);
  const text = shortened || lines(node.gone ? node.all : node.text) || held || (picture ? attr(picture.el, "alt") : "");
  const hint = line([node, ...inside.filter((each) => each !== node && hasWords(each.own)).slice(0, 3)].map(classHint).join(" "), 120);
  const buttons = inside.filter((each) => each.control === "button" || (each.control === "link" && /^(#|javascript)/.test(attr(each.el, "href")) && !first));
  const acts = buttons.length > 0 && !first && line(buttons.map((each) => each.text).join(" ")) === line(node.text) && !field;
  const clock = inside.find((each) => attr(each.el, "datetime") && line(each.text) === line(node.text));
  const moment = clock && attr(clock.el, "datetime").slice(0, 19).replace("T", " ");
  return { text, acts, header: node.header ?? "", hint: moment ? "date" : hint, moment, leads: first || isHeading(node) || Boolean(link), hidden: node.gone };
}

// Where the rows begin with a date or a number, a record is known by the column of text that varies most.
function markNames(rows) {
  const isText = (cell) => cell && !cell.acts && /\p{L}{3}/u.test(cell.text) && !/\d{4}|\d[.,]\d\d/.test(cell.text);
  if (!rows[0].cells.slice(0, 2).some((cell) => cell.header) || rows.some((row) => row.cells.some((cell, at) => cell.leads && isText(cell) && at < row.cells.length - 1))) return;
  const variety = rows[0].cells.map((_, at) => new Set(rows.map((row) => row.cells[at]).filter(isText).map((cell) => cell.text)).size);
  const most = Math.max(...variety);
  if (variety.filter((count) => count === most).length > 1 && rows.length > 2) return;
  for (const row of rows) row.cells.forEach((cell, at) => { cell.leads ||= most > 0 && variety[at] === most; });
}

// A link that is its record's title gives no order, whatever verb it begins with. Its likes in other records read otherwise.
function markTitles(tree) {
  const links = tree.all.filter((node) => node.control === "link" && node.record && node.shown && node.el.pathname);
  const likes = Map.groupBy(links, ({ el, record }) => `${signature(record)} ${el.pathname.replace(/\d+.*/, "")} ${el.pathname.split("/").length} ${el.search.replace(/\d+/g, "")} ${el.className}`);
  for (const group of likes.values()) {
    const texts = group.map((node) => line(node.text).replace(/\d+/g, ""));
    const varied = new Set(texts.map((text) => text.split(" ")[0])).size > Math.max(2, group.length / 3) && new Set(group.map((node) => node.record)).size === group.length;
    group.forEach((node, at) => {
      const holder = closest(node, (each) => each.header || isHeading(each));
      const headed = holder && contains(node.record, holder) && (isHeading(holder) || /^(title|subject|summary)$/i.test(holder.header)) && holder.el.querySelector("a") === node.el;
      node.entitles = texts[at].split(" ").length > 2 && Boolean(headed || varied);
    });
  }
}

const justWorks = (parts, controls) => parts.every((part) => controls.some((each) => contains(each, part) || contains(part, each)));

function readRecords(tree, ref) {
  const records = [];
  const split = new Map();  // a grid with pinned columns draws each row in parts, which share its number
  for (const node of tree.all) {
    node.record = node.parent?.record;
    if (!node.parent || node.gone || node.covered || /^(option|menuitem|tablist)$/.test(node.role) || !hasWords(node.text)) continue;
    if (node.lane || node.kids.some((kid) => kid.lane || (kid.role === "row" && !isRow(node)))) continue;
    if (node.record?.control && !isRow(node) && line(node.record.text) === line(node.text)) continue;  // the face of a card that is a link
    let parts = null;
    if (isRow(node)) parts = node.table && !node.el.querySelector(node.parent.kids.length > 2 ? "table" : "table, h1, h2") ? cellsOfRow(node) : null;
    else if (/^(li|article|dt)$/.test(node.tag) || /^(listitem|article)$/.test(node.role) || isOnABoard(node) || (node.text.length < 900 && looksLikeCard(node))) {
      parts = node.text.length < 1500 && !node.el.querySelector("h1") ? piecesOf(node, node, []) : null;
    }
    if (!parts?.length || (!isRow(node) && parts.filter((part) => !part.gone).length > 16)) continue;
    const controls = [node, ...tree.under(node)].filter((each) => each.control);
    if (!isRow(node) && controls.length && controls.every((each) => each.role === "menuitem" && each.shown) && justWorks(parts, controls)) continue;  // a menu
    const justLinks = parts.every((part) => controls.some((each) => each.control === "link" && line(each.all) === line(part.all)));
    const acts = controls.some((each) => each.shown && /^(button|checkbox|clickable)$/.test(each.control)) || node.handle;
    const bare = justLinks ? !acts || node.region === "navigation" : node.tag !== "li" && parts.length < 2 && !acts;
    const isTwin = (each) => each !== node && each.classes === node.classes && each.text === node.text;
    if (!isRow(node) && controls.length > 1 && node.parent.kids.length < 30 && justWorks(parts, controls) && node.parent.kids.some(isTwin)) continue;  // a toolbar, above and below
    if (!isRow(node) && bare && !(justLinks && parts.length > 1 && parts.every((part) => part.shown) && !node.region)) continue;
    const buttons = controls.filter((each) => each.control === "button");
    const explains = !isRow(node) && buttons.length === 1 && !contains(buttons[0], parts[0]) && !contains(parts[0], buttons[0]) && parts[0].text;
    if (explains && line(explains).toLowerCase() === line(buttons[0].text).toLowerCase()) continue;  // a panel about its one button
    const isAvatar = (part) => /^\s*\p{Lu}{1,2}\s*$/u.test(part.text) && part.el.closest("[class*=avatar i], [class*=userpic i]");
    const first = parts.find((part) => !part.gone && hasWords(part.text) && !isAvatar(part));
    const owner = /^\s*\S+@\S+\s*$/.test(first?.text ?? "") && parts[parts.indexOf(first) + 1];  // a name follows its address
    const cells = parts.slice(0, 60).map((part) => cellOf(tree, part, part === first || part === owner));
    const lane = !node.record && (node.handle || tree.under(node).some((each) => each.handle)) && closest(node, (each) => each.lane);
    if (lane) cells.push({ text: lane.lane, header: "Status" });
    const list = node.table ?? node.parent;
    const number = attr(node.el, "aria-rowindex") && `${ref(list.el)} ${attr(node.el, "aria-rowindex")}`;
    if (number && split.has(number)) {
      node.record = split.get(number).node;
      split.get(number).cells.push(...cells.map((cell, at) => ({ ...cell, leads: cell.leads && parts[at] !== first })));
      continue;
    }
    split.set(number, { node, cells });
    records.push({ ref: ref(node.el), group: ref(list.el), parent: node.record ? ref(node.record.el) : "", region: node.region, cells });
    node.record = node;
  }
  for (const rows of Map.groupBy(records, (record) => record.group).values()) markNames(rows);
  return records;
}
