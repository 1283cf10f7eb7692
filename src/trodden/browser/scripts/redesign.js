// Changes a page as a redesign would: the order of its fields, the wording of its labels, and its styles.

const FIELDS = "input:not([type=hidden], [type=submit], [type=button]), select, textarea";

// Neighbours that each hold fields, and no button, change places.
function reorder(random) {
  const isRow = (el) => !el.matches(FIELDS) && el.querySelector(FIELDS) && !el.querySelector("button, [type=submit]");
  for (const parent of document.querySelectorAll(`:has(${FIELDS})`)) {
    const rows = [...parent.children].filter(isRow);
    if (rows.length < 2) continue;
    const marks = rows.map((row) => parent.insertBefore(new Comment(), row));
    const shift = 1 + Math.floor(random() * (rows.length - 1));
    marks.forEach((mark, at) => mark.replaceWith(rows[(at + shift) % rows.length]));
  }
}

function reword(labels) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) {
    const words = node.data.trim().replace(/[\s*:：]+$/, "");
    if (Object.hasOwn(labels, words) && !node.parentElement.closest("option, textarea, script")) node.data = node.data.replace(words, () => labels[words]);
  }
}

function restyle(random) {
  const sheet = new CSSStyleSheet();
  const pixels = (least, most) => `${Math.round(least + random() * (most - least))}px`;
  sheet.replaceSync(`body { margin-left: ${pixels(10, 120)} !important; font: ${pixels(12, 20)} ${random() < 0.5 ? "serif" : "monospace"} !important }
    input, select, textarea, button { margin: ${pixels(2, 14)} !important; background: hsl(${random() * 360} 60% 90%) !important }`);
  document.adoptedStyleSheets.push(sheet);
}

let done = false;
window.__troddenRedesign ??= ({ seed, order, styles, labels }) => {
  if (done || !document.body) return;
  done = true;
  const random = () => (seed = (seed * 48271 + 11) % 2147483647) / 2147483647;
  random();
  if (order) reorder(random);
  reword(labels);
  if (styles) restyle(random);
};
