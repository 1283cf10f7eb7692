// The entry points. The files of this folder are joined into one closure, which runs in every frame before the page does.

function snapshot({ prefix, maxNodes, maxText, outlined }) {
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

Object.defineProperty(window, "__trodden", {
  value: Object.freeze({
    snapshot, readAtRest, quiet, aim, pointOn, selectText, leave, clickAway, scrollInside, scrollList, nearestVisible, isVisible, faceOf, focusedInput, setCode, calendar, drawMarks,
    knownRef: (el) => refs.get(el),
    element: (ref) => byRef.get(ref)?.deref() ?? null,
  }),
});
