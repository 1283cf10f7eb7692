// Landmarks, and the layers that float over a page: modals and cookie banners.

const LANDMARKS = { nav: "navigation", aside: "complementary", dialog: "dialog", search: "search" };
const LANDMARK_ROLES = /^(navigation|banner|contentinfo|complementary|search|dialog|alertdialog)$/;
const COOKIES = /cookie|consent/i;

function markRegions(tree) {
  for (const node of tree.all) {
    const { tag, role, parent } = node;
    node.sectioned = parent?.sectioned || /^(main|article|section|form|li|dialog)$/.test(tag) || /^(main|dialog)$/.test(role);
    let own = LANDMARK_ROLES.test(role) ? role.replace("alert", "") : LANDMARKS[tag];
    if (!own && !node.sectioned) own = { header: "banner", footer: "contentinfo" }[tag];
    const floats = node.shown && (own === "dialog" || /fixed|sticky/.test(node.style.position));
    if (floats && node.text.length < 1500 && /cookies/i.test(node.text) && (COOKIES.test(node.classes + attr(node.el, "id")) || !node.el.querySelector("input:not([type=checkbox]), textarea, table, nav"))) {
      own = "consent";
    }
    const titles = parent?.region === "dialog" || /modal|drawer|dialog/i.test(parent?.classes ?? "");
    if (titles && !role && !/^h\d$/.test(tag) && /(modal|drawer|dialog)[-_]*title(\s|$)/i.test(node.classes) && !node.el.querySelector("h1, h2, h3, h4, h5")) node.role = "heading";
    node.region = parent?.region === "consent" || (parent?.region === "dialog" && own !== "consent") ? parent.region : own ?? parent?.region ?? "";
  }
}

function topmostAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; (inner = el?.shadowRoot?.elementFromPoint(x, y)) && inner !== el; ) el = inner;
  return el;
}

// Marks what a modal covers, and returns whether there is one.
function markCovered(tree) {
  const declared = tree.all.filter((node) => node.shown && (attr(node.el, "aria-modal") === "true" || (node.tag === "dialog" && node.el.matches(":modal"))));
  const onTop = (node) => {
    const box = node.el.getBoundingClientRect();
    const hit = box.width && box.height && tree.of.get(topmostAt(box.x + box.width / 2, Math.min(box.y + box.height / 2, innerHeight - 2)));
    return hit && contains(node, hit);
  };
  const [right, bottom] = [document.documentElement.clientWidth - 2, Math.min(innerHeight, document.documentElement.clientHeight) - 2];
  const corners = [[2, 2], [right, 2], [2, bottom], [right, bottom]].map(([x, y]) => tree.of.get(topmostAt(x, y)));
  const backdrop = corners.every((corner) => corner === corners[0]) && corners[0]?.parent && closest(corners[0], (node) => node.style?.position === "fixed");
  const modals = declared.filter(onTop);
  if (!modals.length && !backdrop) return false;
  const floating = tree.all.filter((node) => node.shown && /fixed|absolute/.test(node.style.position) && onTop(node));
  const isPopup = (node) => node.el.matches("[role=listbox], [role=menu]") || node.el.querySelector("[role=listbox], [role=menu], [role=grid]");
  const above = modals.length ? [...modals, ...floating.filter((node) => node.index > modals[0].last && isPopup(node))] : [backdrop, ...floating];
  const covered = tree.all.filter((node) => !above.some((layer) => contains(layer, node)));
  if (!modals.length && !covered.some((node) => node.shown && hasWords(node.own))) return false;  // a fixed frame around the whole app
  for (const node of covered) node.covered = true;
  for (const node of tree.all) if (!node.covered && node.region !== "consent") node.region = "dialog";
  return true;
}
