// Roles and names by the accessibility rules, and the captions that only a person would connect with a field.

const WIDGET_ROLES = new Set([
  "button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option",
  "combobox", "textbox", "searchbox", "spinbutton", "slider", "treeitem",
]);
const INPUT_ROLES = {
  checkbox: "checkbox", radio: "radio", search: "searchbox", number: "spinbutton", range: "slider",
  button: "button", submit: "button", reset: "button", image: "button", hidden: "",
};
const FIELD_ROLES = new Set(["textbox", "searchbox", "spinbutton", "slider", "combobox", "listbox", "radio", "checkbox", "switch"]);

function roleOf({ el, tag, role }) {
  if (WIDGET_ROLES.has(role)) return role;
  // With no address, a script on some ancestor may take the click.
  if (tag === "a") return el.hasAttribute("href") ? "link" : Object.keys(el.dataset).length || el.closest("[class*=menu]") ? "clickable" : "";
  if (tag === "button" || tag === "summary") return "button";
  if (tag === "select") return el.multiple || el.size > 1 ? "listbox" : "combobox";
  if (tag === "textarea") return "textbox";
  if (tag === "input") return el.list ? "combobox" : INPUT_ROLES[el.type] ?? "textbox";
  return el.isContentEditable && !parentOf(el)?.isContentEditable ? "textbox" : "";
}

function contentName(node, hiddenToo = node.gone) {
  let text = "";
  for (const part of node.parts) {
    if (typeof part === "string") text += part;
    else if ((part.gone && !hiddenToo) || attr(part.el, "aria-hidden") === "true" || /^(input|select|textarea)$/.test(part.tag) || part.role === "listbox") continue;
    else if (part.role === "img" && /icon/i.test(part.classes) && hasWords(node.all)) continue;  // it only adorns the words
    else {
      const picture = part.tag === "svg" ? part.el.querySelector("title")?.textContent : part.tag === "img" && attr(part.el, "alt");
      const inner = attr(part.el, "aria-label") || picture || contentName(part, hiddenToo);
      const counts = /badge|count/i.test(part.classes) && /^\s*\d+\s*$/.test(inner) && hasWords(text);  // "Inbox (3)" names the inbox
      text += counts ? ` (${inner.trim()}) ` : part.block || part.tag === "br" ? ` ${inner} ` : inner;
    }
  }
  return text;
}

function referred(tree, el, name) {
  const ids = attr(el, name).split(/\s+/).filter(Boolean);
  return ids.map((id) => tree.of.get(el.getRootNode().getElementById(id))).filter(Boolean);
}

const textOfAll = (nodes) => line(nodes.map((node) => attr(node.el, "aria-label") || contentName(node)).join(" "));
const labelsOf = (tree, el) => [...(el.labels ?? [])].map((label) => tree.of.get(label)).filter(Boolean);

function nameOf(tree, node, role) {
  const { el, tag } = node;
  const given = textOfAll(referred(tree, el, "aria-labelledby")) || line(attr(el, "aria-label")) || textOfAll(labelsOf(tree, el));
  if (given) return given;
  if (tag === "input" && role === "button") {
    return line(attr(el, "alt") || el.value || attr(el, "title") || { submit: "Submit", reset: "Reset" }[el.type] || "");
  }
  const fromContent = tag !== "input" && (!FIELD_ROLES.has(role) || /checkbox|radio|switch/.test(role));
  return (fromContent && line(contentName(node))) || line(attr(el, "title") || attr(el, "placeholder"));
}

// The text just before a field, or before a wrapper that holds no other field.
function captionOf(tree, node, isField, before = node) {
  for (let at = before, depth = 0; at.parent && depth < 6; at = at.parent, depth++) {
    if (at.tag === "td" && at.header) return at.header;
    const parts = at.parent.parts;
    for (let n = parts.indexOf(at) - 1; n >= 0; n--) {
      const part = parts[n];
      if (typeof part !== "string") {
        if (part.gone && !node.gone) continue;
        if ([part, ...tree.under(part)].some(isField) || part.el.control) return "";
        if (/^h[1-3]$/.test(part.tag) || /^(a|button)$/.test(part.tag) || part.role === "toolbar" || /toolbar/.test(part.classes)) continue;
        const worded = tree.under(part).filter((each) => each.shown && hasWords(each.own));
        if (tree.under(part).some(isHeading) && part.el.querySelector("button")) return "";  // a panel's header
        if (worded.length > 1 && !hasWords(part.own) && worded.every((each) => closest(each, (up) => up.control))) continue;  // tabs
      }
      const text = line(typeof part === "string" ? part : contentName(part));
      if (hasWords(text)) return text.length <= 60 ? text : "";
    }
    if (at.parent.tag === "form") break;
  }
  return "";
}

function iconWords(tree, node) {
  const words = [];
  for (const { el, classes, tag } of [node, ...tree.under(node).slice(0, 6)]) {
    for (const found of classes.matchAll(/(?:icon|fa|bi|mdi|glyphicon|octicon|lucide|ti|btn|action)[-_]+([a-z][a-z-]+)/gi)) words.push(found[1]);
    words.push(attr(el, "data-icon"), attr(el, "data-action"), attr(el, "data-testid"), attr(el, "data-tooltip"));
    if (tag === "img") words.push(attr(el, "src").match(/([a-z_-]+)\.\w+$/i)?.[1]);
    if (tag === "svg") words.push(el.querySelector("use")?.href.baseVal.split("#")[1]);
  }
  return words.filter(Boolean).join(" ") || node.classes || (node.control === "clickable" ? attr(node.el, "id") : "");
}

function hintOf(tree, node, name) {
  const { el } = node;
  const autocomplete = attr(el, "autocomplete").replace(/^(on|off)$/, "");
  const placeholder = attr(el, "placeholder") || attr(el, "data-placeholder") || attr(el, "aria-placeholder");
  const icon = !hasWords(name) && !FIELD_ROLES.has(node.control) ? iconWords(tree, node) : "";
  const turns = /right|next|forward/i.test(icon) && !/double|last|disabled/i.test(icon) && el.closest("[class*=pagina i], [class*=pager i]");
  const unnamed = turns ? "next page" : icon;
  const inPlace = hasWords(name) && (node.control === "clickable" || /^(#|javascript)/.test(attr(el, "href")));
  const column = inPlace ? closest(node, (each) => each.header)?.header : "";
  const parts = [placeholder, attr(el, "title"), autocomplete, unnamed, column];
  return line([...new Set(parts)].filter((part) => part && part !== name).join(" · "), 160);
}
