// Small things that actions need done in the page.

// Scrolls to an element, and returns whether a click at its middle would land on it.
function aim(el) {
  el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const box = el.getClientRects()[0];
  for (let hit = box && topmostAt(box.x + box.width / 2, box.y + box.height / 2); hit; hit = parentOf(hit)) if (hit === el) return true;
  return false;
}

// Where in the window a click lands on the element, if anywhere.
function pointOn(el) {
  const box = window === top && aim(el) && el.getClientRects()[0];
  return box ? [box.x + box.width / 2, box.y + box.height / 2] : null;
}

// Returns whether what is typed next replaces the field's text.
function selectText(el) {
  el.select();
  el.focus();
  return el.getRootNode().activeElement === el;
}

// The page hears of it with the next frame.
function scrollInside(el, pixels) {
  el.scrollBy({ top: pixels, behavior: "instant" });
  stirred = true;
}

const leave = (el) => el.blur();

// A click on nothing, which closes what is open.
function clickAway() {
  document.activeElement?.blur();
  for (const type of ["pointerdown", "mousedown", "mouseup", "click"]) document.body.dispatchEvent(new MouseEvent(type, { bubbles: true }));
}

const isVisible = (el) => el.checkVisibility({ visibilityProperty: true });

// What to hover over so that a hidden element may show.
function nearestVisible(el) {
  while (el && !isVisible(el)) el = parentOf(el);
  return el;
}

// What a person clicks to open a dropdown: the widget that stands in for a hidden select, or the control itself.
function faceOf(el) {
  if (el.localName !== "select") return el;
  let next = el.nextElementSibling;
  while (next && !isVisible(next)) next = next.nextElementSibling;
  return next ?? el;
}

function focusedInput() {
  let el = document.activeElement;
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
  return el?.localName === "input" && !el.readOnly ? el : null;
}

function setCode(el, text) {
  const editor = el.closest(CODE_EDITORS);
  const model = editor?.CodeMirror ?? editor?.env?.editor;
  model?.setValue(text);
  return Boolean(model);
}

// The open calendar: its caption, the days of the month shown, and its buttons for the months on either side.
function calendar() {
  const tree = buildTree(Infinity);
  const isDay = (node) => node.shown && !node.kids.some((kid) => hasWords(kid.all)) && /^\s*\d\d?\s*$/.test(node.all);
  const days = tree.all.filter(isDay);
  const popup = tree.all.findLast((node) => node.shown && (/fixed|absolute/.test(node.style.position) || node.role === "dialog")
    && days.filter((day) => contains(node, day)).length >= 28);
  if (!popup) return null;
  const inside = tree.under(popup).filter((node) => node.shown);
  const cells = days.filter((day) => contains(popup, day));
  const first = cells.findIndex((cell) => Number(cell.all) === 1);
  const month = [];
  for (const cell of cells.slice(first)) if (Number(cell.all) === month.length + 1) month.push(cell);
  const words = inside.filter((node) => node.index < cells[0].index).map((node) => node.tag === "select" ? node.el.selectedOptions[0]?.label : node.tag === "input" ? node.el.value : node.own);
  words.unshift(popup.own);
  const button = (pattern) => inside.find((node) => {
    const marks = `${node.classes} ${attr(node.el, "aria-label")} ${attr(node.el, "title")} ${node.own}`;
    return pattern.test(marks) && !/year|super|decade/i.test(marks) && !isDay(node) && !cells.some((cell) => contains(node, cell));
  });
  const [back, on] = [button(/prev|‹|上个?月/i), button(/next|›|下个?月/i)].map((node) => (node ? refOf(node.el) : ""));
  return { caption: line(words.join(" ")), days: month.map((cell) => refOf(cell.el)), back, on };
}
