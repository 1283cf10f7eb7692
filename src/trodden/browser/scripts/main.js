// The entry points. The files of this folder are joined into one closure, which runs in every frame before the page does.

let lastPrefix = "";

function snapshot({ prefix, maxNodes, maxText, outlined }) {
  lastPrefix = prefix;
  const tree = buildTree(maxNodes);
  const ref = (el) => prefix + refOf(el);
  markRegions(tree);
  const modal = markCovered(tree);
  markGrids(tree);
  markControls(tree);
  markHandles(tree);
  markTables(tree);
  markLanes(tree);
  const records = readRecords(tree, ref);
  markTitles(tree);
  const tops = modal ? tree.all.filter((node) => !node.covered && node.parent?.covered) : [tree.all[0]];
  const page = {
    url: location.href, title: line(document.title), language: document.documentElement.lang, modal, records, scrolls: listScrolls(tree),
    status: performance.getEntriesByType("navigation")[0]?.responseStatus || 200,
    text: lines(tops.map((node) => node.text).join("\n"), maxText),
    elements: [...readControls(tree, ref), ...readLanes(tree, ref)],
    facts: readFacts(tree, ref), headings: readHeadings(tree, ref), notices: readNotices(tree),
    tree: outlined ? readOutline(tree, tops, ref) : [],
  };
  // Cutting a text may split a character in two, which JSON would keep as half a one.
  return JSON.stringify(page, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}

// Three round trips in one: leaving a field, waiting and reading.
async function readAtRest(leaving, most, limits) {
  byRef.get(leaving)?.deref()?.blur();
  return [await quiet(most, true), snapshot(limits)];
}

// The refs that the last snapshot gave to an element, to the field that it labels, and to what holds it, innermost first.
function refsAround(el) {
  const around = [];
  for (let outer = el; outer; outer = parentOf(outer)) around.push(outer, outer.control);
  return around.filter((each) => refs.has(each)).map((each) => lastPrefix + refs.get(each));
}

// What a form sends without showing it.
const hiddenFields = () => ({
  document: performance.timeOrigin,
  fields: [...document.querySelectorAll("input[type=hidden][name]")].map((el) => [refOf(el), el.name, el.value.toWellFormed()]),
});

const invalidFields = () => [...document.querySelectorAll(":user-invalid")].map((el) => `${el.labels?.[0]?.innerText.trim() || el.name}: ${el.validationMessage}`);

Object.defineProperty(window, "__trodden", {
  value: Object.freeze({
    snapshot, readAtRest, quiet, aim, pointOn, selectText, leave, clickAway, scrollInside, scrollList, nearestVisible, isVisible, faceOf, focusedInput, setCode, calendar, drawMarks,
    refsAround, hiddenFields, invalidFields, soonestTimer,
    knownRef: (el) => refs.get(el),
    element: (ref) => byRef.get(ref)?.deref() ?? null,
  }),
});
