// What a page states: headings, labelled values and notices.

const NOTICE = /(^|[\s_-])(alert|notice|notification|toast|flash|snackbar|messagelist|msg|success|error|errors|errorlist|errornote|warning|invalid-feedback|(system|ok|info|status)[-_]message)($|[\s_-])/i;
const FIGURE = /^\p{Sc}? ?\d[\d\s.,]*(%|\p{Sc})?$/u;
const MADE = /^(opened|created|posted|written|reported|submitted|added)$/i;
const BYLINE = /\b(\w{3,}ed|[Ww]ritten)\b.{0,30}? by (\p{Lu}[\p{L}.'-]+(?: \p{Lu}[\p{L}.'-]+){0,2}|[\w.@-]+)(?= [·•|]| on | at | about | \d|$)/u;

function readHeadings(tree, ref) {
  const headings = [];
  for (const node of tree.all) {
    if (!node.shown || node.covered || !hasWords(node.text)) continue;
    const place = { region: node.region, record: node.record ? ref(node.record.el) : "", form: formOf(tree, node, ref) };
    if (isHeading(node) || node.tag === "legend") {
      const level = Number(node.tag[1]) || Number(attr(node.el, "aria-level")) || (node.tag === "legend" ? 7 : 2);
      const linked = tree.under(node).some((each) => each.control === "link" && line(each.text) === line(node.text) && each.el.pathname !== location.pathname);
      const text = withoutButtons(node);
      headings.push({ text: lines(hasWords(text) ? text : node.text, 300), level, linked, ...place });
    } else if (/(^|[\s_-])breadcrumbs?($|\s)/i.test(`${node.classes} ${attr(node.el, "aria-label")}`)) {
      const last = lines(node.text).split(/\n|[›»>]| \/ /).filter(hasWords).at(-1);
      // An item that links elsewhere is a parent, or a page that was visited lately.
      const away = [node, ...tree.under(node)].some((each) => each.tag === "a" && last && line(each.text) === line(last) && each.el.href.split("#")[0] !== location.href.split("#")[0] && attr(each.el, "href"));
      if (last && !away && !/trace|history/i.test(node.el.innerHTML)) headings.push({ text: line(last), level: 0 });
    }
  }
  return headings;
}

function isBoldCaption(tree, node) {
  if (!node.block || node.text.length > 30 || /\d/.test(node.text) || isCell(node)) return false;
  const worded = [node, ...tree.under(node)].filter((each) => each.shown && hasWords(each.own));
  return worded.length === 1 && Number(worded[0].style.fontWeight) >= 600 && !closest(worded[0], (each) => each.control === "link");
}

// The separate values of a fact that has several, as its tags or its people.
function itemsOf(tree, node) {
  const parts = tree.under(node).filter((each) => each.shown && hasWords(each.text) && (each.control || each.tag === "li") && !each.parent.control);
  const texts = [...new Set(parts.map((each) => line(each.text)))];
  return texts.length > 1 && texts.join("").replace(/[\s,]/g, "") === node.text.replace(/[\s,]/g, "") ? texts : [];
}

function readFacts(tree, ref) {
  const facts = [];
  const add = (node, label, value, implied = false, items = []) => {
    [label, value] = [line(label).replace(/\s*[:：]$/, ""), line(value, 400)];
    const record = node.record && node.record !== node ? ref(node.record.el) : "";
    if (hasWords(label) && label.length <= 50 && hasWords(value)) facts.push({ label, value, record, implied, items });
  };
  for (const node of tree.all) {
    if (!node.shown || node.covered || (node.control && !node.items) || !node.parent || /navigation|contentinfo/.test(node.region) || node.text.length > 500) continue;
    const next = tree.all[node.last + 1]?.parent === node.parent ? tree.all[node.last + 1] : null;
    const plainNext = next?.shown && next.text.length < 200 && !isHeading(next) && !next.el.matches("input, select, textarea, label, table, ul, form") && !next.el.querySelector("input, select, textarea");
    const inline = !node.kids.some((kid) => kid.block && hasWords(kid.text));
    const labels = node.tag === "dt" || (isHeaderCell(node) && node.parent.pairs) || (isHeading(node) && node.tag !== "h1") || (node.tag === "label" && !node.el.control)
      || (inline && (/[:：]\s*$/.test(node.text) || /(^|[\s_-])(label|key|term)($|\s)/.test(node.classes)))
      || (next?.block && (node.items || isBoldCaption(tree, node)));
    const isAlike = next && signature(next) === signature(node) && /^[^:：]{1,30}[:：](\s|$)/.test(line(next.text));  // its value is empty
    const isOffer = (each) => each.control === "button" || (each.control === "link" && /(^|[\s_-])(btn|button)/.test(each.classes));
    const offers = isHeading(node) && next && [next, ...tree.under(next)].some((each) => each.shown && hasWords(each.text) && isOffer(each));
    if (labels && plainNext && !isAlike && !offers && !(isHeaderCell(next) && isHeaderCell(node))) add(node, node.text, next.text, false, itemsOf(tree, next));
    const cells = isRow(node) ? cellsOfRow(node).filter((cell) => hasWords(cell.text)) : [];
    if (cells.length === 2 && /^value$/i.test(cells[1].header)) add(node, cells[0].text, cells[1].text);
    const tags = /(^|[\s_-])(tags|chips)($|[\s_-])/.test(node.classes) && !/[:：]/.test(node.text) && !node.el.querySelector("input") ? lines(node.text).split("\n") : [];
    if (tags.length) add(node, "tags", tags.join(", "), false, tags.length > 1 ? tags : []);
    const byline = inline && !node.kids.some((kid) => BYLINE.test(line(kid.text))) && line(node.text).match(BYLINE);
    if (byline) add(node, MADE.test(byline[1]) ? "created by" : `${byline[1]} by`, byline[2]);
    const two = node.text.length < 60 && !isRow(node) && !hasWords(node.own) ? node.kids.filter((kid) => kid.shown && hasWords(kid.text)) : [];
    const [figure, caption] = two.length === 2 && two.every((kid) => kid.block) ? [two.find((kid) => FIGURE.test(line(kid.text))), two.find((kid) => !/\d/.test(kid.text))] : [];
    if (figure && caption && Number.parseFloat(getComputedStyle(figure.el).fontSize) > 19) add(node, caption.text, figure.text.replace(/\n/g, ""));  // a dashboard's tile
    if (!node.block || !inline) continue;
    const pair = line(node.text, 500).match(/^([^:：]{1,40})(?::\s|：)(.+)$/);
    if (pair) add(node, pair[1], pair[2]);
    else if (node.text.length < 60 && /\d/.test(node.text)) add(node, classHint(node).slice(0, 50) || "value", node.text, true);
  }
  return facts;
}

// A record's state, in the colours of a notice.
const isBadge = (node) => /(^|[\s_-])(badge|chip|pill|tag|label-success)($|[\s_-])/i.test(node.classes) && node.text.length < 40 && !/^(alert|status)$/.test(node.role)
  || (/success/i.test(node.classes) && Boolean(closest(node, (each) => each.header)));

function readNotices(tree) {
  const marked = tree.all.filter((node) => node.shown && hasWords(node.text) && node.text.length < 700 && node.region !== "consent" && !node.control && !isBadge(node)
    && (/^(alert|status)$/.test(node.role) || node.tag === "output" || node.el.hasAttribute("aria-live") || NOTICE.test(`${node.classes} ${attr(node.el, "id")}`))
    && !node.el.querySelector("input:not([type=hidden]), select, textarea") && node.el.getBoundingClientRect().height > 2);
  return marked.filter((node) => !marked.some((inner) => inner !== node && contains(node, inner) && line(inner.text) === line(node.text))).map((node) => {
    const marks = [node, ...marked.filter((outer) => contains(outer, node))].map((each) => `${each.classes} ${attr(each.el, "id")}`).join(" ");
    const kind = /error|danger|invalid|fail/i.test(marks) ? "error" : /success|\bok[-_]/i.test(marks) ? "success" : "info";
    return { kind, text: line(node.text) };
  });
}
