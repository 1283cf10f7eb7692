// The page as a tree for a model to read, and the numbers that a screenshot shows on its controls.

const GROUPS = { nav: "navigation", header: "banner", footer: "contentinfo", aside: "complementary", main: "main", form: "form", table: "table", dialog: "dialog" };
const GROUP_ROLES = /^(navigation|banner|contentinfo|complementary|main|form|search|table|grid|dialog|alertdialog|tablist|menu|menubar)$/;

// A heading, a row or a short list item is one line; other blocks each begin one. Wrappers leave no trace.
function readOutline(tree, tops, ref) {
  const out = [];
  let current = null;
  const open = (depth, role = "") => out.push((current = { depth, role, parts: [""] }));
  function write(text, depth) {
    if (!current && !text.trim()) return;
    if (!current) open(depth);
    current.parts[current.parts.length - 1] += text;
  }
  function walk(node, depth, flat, mute) {
    if (node.control) {
      if (!current) open(depth);
      current.parts.push(ref(node.el), "");
      if (!tree.under(node).some((each) => each.control)) return;
    }
    const group = !node.gone && (GROUP_ROLES.test(node.role) ? node.role : GROUPS[node.tag]);
    const short = !flat && node.shown && node.text.length < 500 && !node.el.querySelector("table, ul, ol");
    const role = !short ? "" : isHeading(node) ? "heading" : isRow(node) ? "row" : node.record === node ? "item" : /^(alert|status)$/.test(node.role) ? node.role : "";
    const breaks = !flat && !node.gone && (group || role || (node.block && node.tag !== "li") || node.tag === "br");
    if (breaks && group) out.push({ depth: depth++, role: group });
    if (breaks) current = null;
    if (role) open(depth, role);
    if (!breaks && node.block && node.shown) write("\n", depth);
    mute ||= Boolean(node.control && !isRow(node)) || node.absorbed || (node.tag === "label" && Boolean(tree.of.get(node.el.control)?.shown));
    for (const part of node.parts) {
      if (typeof part !== "string") walk(part, depth, flat || Boolean(role), mute);
      else if (node.shown && !mute) write(part, depth);
    }
    if (breaks) current = null;
  }
  for (const top of tops) walk(top, 0, false, false);
  return out;
}

// Draws a number on each box. The top layer is above any modal.
function drawMarks(marks) {
  const layer = Object.assign(document.createElement("trodden-marks"), { popover: "manual" });
  layer.style.cssText = "all:initial;position:fixed;inset:0;pointer-events:none";
  for (const [number, place] of marks) {
    const box = typeof place !== "string" ? place : place.startsWith(lastPrefix) && byRef.get(place.slice(lastPrefix.length))?.deref()?.getBoundingClientRect();
    if (!box?.width) continue;
    const frame = layer.appendChild(document.createElement("trodden-mark"));
    frame.style.cssText = `all:initial;position:fixed;left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px;outline:1px solid #d0f`;
    const tag = frame.appendChild(Object.assign(document.createElement("trodden-mark"), { textContent: number }));
    tag.style.cssText = `all:initial;position:absolute;left:0;top:${box.y > 10 ? -10 : 0}px;font:bold 11px/11px sans-serif;color:#fff;background:#80a;padding:0 2px`;
  }
  document.documentElement.append(layer);
  layer.showPopover();
  return layer;
}
