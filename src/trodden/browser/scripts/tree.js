// The composed tree (open shadow roots and slots included) as plain nodes, each with its text and whether it shows.

const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "link", "meta"]);
const OPAQUE = new Set(["select", "textarea", "svg", "iframe", "canvas", "video", "audio", "object"]);
const HIGHLIGHT = /mark|highlight|hit|match|search|\bhl/i;

const refs = new WeakMap();
const byRef = new Map();
let nextRef = 0;

function refOf(el) {
  if (!refs.has(el)) {
    refs.set(el, String(++nextRef));
    byRef.set(refs.get(el), new WeakRef(el));
  }
  return refs.get(el);
}

const attr = (el, name) => Element.prototype.getAttribute.call(el, name) ?? "";
const line = (text, most = 300) => text.replace(/\s+/g, " ").trim().slice(0, most);
const lines = (text, most = 600) => text.replace(/[^\S\n]+/g, " ").replace(/ ?\n\s*/g, "\n").trim().slice(0, most);
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

function childrenOf(el) {
  if (el.shadowRoot) return el.shadowRoot.childNodes;
  const assigned = el.localName === "slot" ? el.assignedNodes() : [];
  return assigned.length ? assigned : el.childNodes;
}

function parentOf(el) {
  return el.assignedSlot ?? el.parentElement ?? el.getRootNode().host ?? null;
}

// In `text`, a line break stands between pieces that a person reads apart: blocks, links and styled spans.
function buildTree(limit) {
  const all = [];
  const of = new Map();
  function build(el, parent) {
    if (all.length >= limit) throw new RangeError("trodden: page too large");
    const tag = el.localName;
    const folded = parent?.tag === "details" && !parent.el.open && tag !== "summary";
    const style = parent?.gone ? null : getComputedStyle(el);
    const gone = !style || folded || style.display === "none";
    const display = gone ? (/^(span|a|b|i|em|strong|small|mark)$/.test(tag) ? "inline" : "block") : style.display;
    const node = {
      el, tag, parent, style, gone, index: all.length, kids: [], parts: [], text: "", all: "", own: "",
      shown: !gone && style.visibility === "visible",
      block: !display.startsWith("inline") && display !== "contents",
      classes: attr(el, "class"), role: attr(el, "role").split(" ")[0],
    };
    all.push(node);
    of.set(el, node);
    for (const child of OPAQUE.has(tag) ? [] : childrenOf(el)) {
      if (child.nodeType === Node.TEXT_NODE) {
        const text = style?.whiteSpace.startsWith("pre") ? child.data : child.data.replace(/\s+/g, " ");
        node.parts.push(text);
        node.all += text;
        node.own += text;
        if (node.shown) node.text += text;
      } else if (child.nodeType === Node.ELEMENT_NODE && !SKIPPED.has(child.localName)) {
        const kid = build(child, node);
        const apart = kid.block || kid.tag === "br" || kid.tag === "a" || kid.tag === "button" || (kid.classes && !HIGHLIGHT.test(kid.classes));
        node.kids.push(kid);
        node.parts.push(kid);
        node.all += apart ? `\n${kid.all}\n` : kid.all;
        if (!kid.gone) node.text += apart ? `\n${kid.text}\n` : kid.text;
      }
    }
    node.last = all.length - 1;
    return node;
  }
  build(document.body ?? document.documentElement, null);
  return { all, of, under: (node) => all.slice(node.index + 1, node.last + 1) };
}

// What a heading or label says itself: a button inside it is something else.
function withoutButtons(node) {
  if (!node.el.querySelector("button")) return node.text;
  return node.parts.map((part) => (typeof part === "string" ? part : part.gone || part.tag === "button" ? "\n" : withoutButtons(part))).join("");
}

const contains = (outer, inner) => outer.index <= inner.index && inner.index <= outer.last;

function closest(node, test) {
  while (node && !test(node)) node = node.parent;
  return node;
}

function pathOf(node) {
  if (!node.parent) return "";
  if (node.path === undefined) {
    const seen = {};
    for (const kid of node.parent.kids) kid.path = `${pathOf(node.parent)}/${kid.tag}${(seen[kid.tag] = (seen[kid.tag] ?? 0) + 1)}`;
  }
  return node.path;
}
