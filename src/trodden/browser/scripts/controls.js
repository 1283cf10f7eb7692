// Everything that a person can work, with its value and options.

const CODE_EDITORS = ".CodeMirror, .ace_editor, .monaco-editor";
const CURRENT = /(^|[\s_-])(active|selected|current)($|\s)/;

const isTiny = (node) => {
  const box = node.el.getBoundingClientRect();
  return !node.shown || box.width <= 2 || box.height <= 2;
};

// The column in which a value was last clicked. The box that then takes the focus edits that value.
let clickedColumn = "";
addEventListener("click", ({ target }) => { clickedColumn = columns.get(target.closest?.("td, [role$=cell]")) ?? ""; }, true);

// What scripts listen to. No style or markup need say that an element can be clicked.
const listeners = { click: new WeakSet(), scroll: new WeakSet() };
EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(native, self, given) {
    if (Object.hasOwn(listeners, given[0])) listeners[given[0]].add(self ?? window);
    return Reflect.apply(native, self, given);
  },
});

// Sets `control` to the role of each node that is one.
function markControls(tree) {
  for (const node of tree.all) {
    if (node.absorbed) continue;
    let role = roleOf(node);
    const isDecoy = node.tag === "input" && attr(node.el, "tabindex") === "-1" && node.el.type !== "file" && attr(node.parent.el, "aria-hidden") === "true";
    const muted = (isDecoy || attr(node.el, "aria-hidden") === "true") && node.tag === "input" && !/checkbox|radio/.test(role);
    if (muted || (role === "combobox" && node.tag !== "input" && node.el.querySelector("input:not([type=hidden], [aria-hidden=true])"))) role = "";
    if (node.tag === "select" && isTiny(node) && !node.parent.gone) {
      // A widget that stands in for a hidden select is part of it.
      const next = node.parent.kids.slice(node.parent.kids.indexOf(node) + 1).find((kid) => kid.shown);
      node.proxy = next && !next.el.matches("select, label, input, button") ? next : null;
      node.backsWidget = Boolean(node.proxy) || labelsOf(tree, node.el).some((label) => label.shown);
      if (node.proxy?.el.querySelector("input, [role=combobox]")) for (const each of [node.proxy, ...tree.under(node.proxy)]) each.absorbed = true;
    }
    if (role === "textbox" && node.tag !== "input") for (const each of tree.under(node)) each.absorbed = true;
    node.control = role;
  }
  for (const node of tree.all) markDropdown(tree, node);
  for (const node of tree.all) markStars(tree, node);
  for (const node of tree.all) markChooser(tree, node);
  const invites = (node) => node.shown && (node.el.onclick || (node.style.cursor === "pointer" && node.parent.style.cursor !== "pointer"));
  const cards = [];
  for (const node of tree.all) {
    if (node.control || node.absorbed || !node.parent || /^(label|option|body)$/.test(node.tag) || !invites(node)) continue;
    if (closest(node.parent, (each) => each.control || each.tag === "label")) continue;
    const inside = tree.under(node);
    const worded = [node, ...inside].filter((each) => each.shown && hasWords(each.own));
    const items = new Set(worded.map((each) => closest(each, (up) => up === node || invites(up))));
    if (isRow(node) || !(inside.some((each) => each.control) || (items.size > 1 && !items.has(node)))) node.control = "clickable";
    else if (items.has(node) && node.text.length < 900 && node.parent.kids.length > 2 && looksLikeCard(node)) cards.push(node);
  }
  for (const node of cards) node.control = "clickable";  // last, so that what they hold is marked too
  // The innermost first: a listener on what holds other controls is there for their sake. An icon in a card is its own control.
  for (const node of tree.all.filter((each) => listeners.click.has(each.el)).reverse()) {
    if (node.control || node.absorbed || !node.parent || isTiny(node) || node.text.length > 80 || /^(label|option|th|svg|canvas)$/.test(node.tag)) continue;
    const holder = closest(node.parent, (each) => each.control || each.tag === "label");
    if (!tree.under(node).some((each) => each.control) && (!holder || holder.control === "clickable")) node.control = "clickable";
  }
}

// A plain element that takes the focus or a click, and holds a closed list. With a caption, in the content, it is a field.
function markDropdown(tree, node) {
  if (node.control || node.absorbed || !node.shown || !node.parent || !node.el.hasAttribute("tabindex") || node.text.length > 80 || isRow(node)) return;
  const inside = tree.under(node);
  const isItem = (each) => !each.shown && (/^(link|option|menuitem)/.test(each.control ?? "") || /(^|\s)item(\s|$)/.test(each.classes));
  const items = inside.filter((each) => isItem(each) && hasWords(each.all) && !closest(each.parent, (up) => up.index > node.index && isItem(up)));
  if (!items.length || inside.some((each) => each.shown && each.control)) return;
  node.items = items;
  node.control = hasWords(node.text) && /^(dialog|complementary|)$/.test(node.region) ? "combobox" : "clickable";
}

// A row of stars that sets a hidden input.
function markStars(tree, node) {
  const stars = node.shown && node.kids.length > 2 ? node.kids.filter((kid) => /star/.test(kid.classes) && !hasWords(kid.all)) : [];
  const input = stars.length > 2 && [...node.parent.el.querySelectorAll("input[type=hidden], input[type=number]")].find((each) => !each.checkVisibility());
  if (!input) return;
  Object.assign(node, { control: "combobox", stars, rating: input.value });
  for (const each of [...tree.under(node), tree.of.get(input)]) Object.assign(each, { absorbed: true, control: "" });
}

// A button that opens a dialog in which a record is picked for the hidden input beside it.
function markChooser(tree, node) {
  if (node.control !== "button" || !node.shown || node.el.type === "submit" || !/^(choose|select|pick)\b/i.test(line(node.text)) || !node.el.form) return;
  const hasInput = (each) => each.el.querySelector("input[type=hidden][name], input[type=text][hidden]");
  const holder = [node.parent, node.parent.parent, node.parent.parent?.parent, node.parent.parent?.parent?.parent].find((each) => each && hasInput(each));
  if (!holder || holder.tag === "form" || tree.under(holder).some((each) => each.shown && FIELD_ROLES.has(each.control))) return;
  Object.assign(node, { control: "combobox", chooser: holder });
}

function formOf(tree, node, ref) {
  if (node.items && !node.el.querySelector("input[type=hidden]")?.form) return ref(node.el);
  const owner = closest(node, (each) => each.tag === "form" || attr(each.el, "form"));
  const form = owner && (owner.tag === "form" ? owner.el : owner.el.getRootNode().getElementById(attr(owner.el, "form")));
  if (form) return ref(form);
  const scope = closest(node, (each) => !each.parent || each.region !== each.parent.region || (isRow(each) && each.record === each));
  return ref(scope.el);
}

function radioCaption(tree, node) {
  const group = closest(node, (each) => each.tag === "fieldset" || each.role === "radiogroup");
  const legend = group && tree.under(group).find((each) => each.tag === "legend");
  const own = legend ? line(legend.all) : group && nameOf(tree, group, "listbox");
  const before = () => captionOf(tree, node, (each) => FIELD_ROLES.has(each.control), labelsOf(tree, node.el).find((label) => label.index < node.index));
  const isShared = group && tree.under(group).some((each) => FIELD_ROLES.has(each.control) && (each.control !== "radio" || each.el.name !== node.el.name));
  return (!node.record && (!own || isShared) && before()) || own || "";
}

const isChecked = (el) => (el.localName === "input" ? el.checked : attr(el, "aria-checked") === "true");

function textAfter(node) {
  const next = node.parent.parts.slice(node.parent.parts.indexOf(node) + 1).find((part) => hasWords(part.all ?? part));
  const text = !next ? "" : line((node.shown ? next.text : next.all) ?? next);
  return text.length > 100 && next.el?.querySelector("a ~ a, button") ? "" : text.slice(0, 100);
}

// What a custom dropdown shows as chosen: its input's text, or else the text around the input.
function chosenText(tree, node) {
  if (node.tag !== "input") return line(node.text);
  for (let at = node.parent, depth = 0; !node.el.value && at && depth < 3; at = at.parent, depth++) {
    if (at.tag === "label" || at.el.querySelector("label") || tree.under(at).some((each) => each !== node && (FIELD_ROLES.has(each.control) || each.control === "link"))) break;
    const shown = tree.under(at).filter((each) => each.shown && !closest(each, (up) => /^(listbox|option)$/.test(up.role) || /placeholder/i.test(up.classes + attr(up.el, "id"))));
    const text = line(shown.filter((each) => hasWords(each.own) && !isTiny(each)).map((each) => each.own).join(" "));
    if (text) return text;
  }
  return node.el.value;
}

function editorText(el) {
  const code = el.closest(CODE_EDITORS) ?? el;
  if (code.CodeMirror) return code.CodeMirror.getValue();
  const rows = code.querySelectorAll(".cm-line, .ace_line, .view-line");
  return rows.length ? [...rows].map((row) => row.textContent).join("\n") : el.innerText.replace(/\n$/, "");
}

// A plain box that offers names as one types. In a form that saves, a box that says "Search" looks its value up.
const suggests = ({ el, classes }) => /^(list|both)$/.test(attr(el, "aria-autocomplete")) || /autocomplete|typeahead/i.test(classes)
  || (/^(search|find)\b/i.test(el.placeholder) && /post/i.test(el.form ? attr(el.form, "method") : ""));

function fieldState(tree, node, ref, radios) {
  const { el, tag, control: role } = node;
  if (tag === "select") {
    const options = [...el.options].filter((option) => !option.disabled || option.selected)
      .map((option) => ({ label: line(option.label), value: option.value, selected: option.selected }));
    const value = options.filter((option) => option.selected && option.value).map((option) => option.label).join(", ");
    return { options, value, multiple: el.multiple, open_ended: Boolean(node.proxy?.absorbed) && options.filter((option) => option.value).length < 2 };
  }
  if (node.stars) {
    const options = node.stars.map((star, at) => ({ label: String(at + 1), value: String(at + 1), ref: ref(star.el), selected: at + 1 === Number(node.rating) }));
    return { options, value: node.rating, label: "Rating" };
  }
  if (node.chooser) {
    const label = labelsOf(tree, el)[0]?.text ?? captionOf(tree, node, (each) => FIELD_ROLES.has(each.control) && !each.gone, node.chooser);
    return { type: "chooser", open_ended: true, label: line(label || withoutButtons(node.chooser).split("\n").find(hasWords) || node.text).replace(/[\s*:：]+$/, "") };
  }
  if (node.items) {
    const firstLine = (item) => lines(item.all).split("\n").find(hasWords);
    return { type: "picker", options: node.items.map((item) => ({ label: line(firstLine(item)), selected: /(^|\s)(checked|selected)(\s|$)/.test(item.classes) })) };
  }
  if (role === "radio") {
    const key = el.name ? `${formOf(tree, node, ref)} ${el.name}` : closest(node, (each) => each.role === "radiogroup") ?? node.parent;
    const first = !radios.has(key);
    if (first) radios.set(key, { options: [], value: "" });
    const group = radios.get(key);
    const [title, help = ""] = lines(labelsOf(tree, el)[0]?.text ?? "").split("\n");  // a title, with a sentence under it
    const option = { label: (help.split(" ").length > 3 && hasWords(title) && title) || node.name || textAfter(node), value: String(el.value ?? ""), selected: isChecked(el), ref: ref(el) };
    group.options.push(option);
    node.group = group;
    if (option.selected) group.value = option.label;
    return { checked: option.selected, ...(first && { options: group.options }) };
  }
  if (/checkbox|switch/.test(role)) return { checked: isChecked(el), value: String(el.value ?? "") };
  if (role === "combobox") {
    const listed = el.list ? [...el.list.options].map((option) => ({ label: option.value })) : [];
    const popup = [...referred(tree, el, "aria-controls"), ...referred(tree, el, "aria-owns")].flatMap(tree.under);
    const options = popup.filter((each) => each.role === "option").map((each) => ({ label: line(contentName(each)) }));
    const types = tag === "input" && !el.readOnly;
    return { options: types ? listed : options, value: chosenText(tree, node), open_ended: types || !options.length };
  }
  if (el.isContentEditable || el.closest(CODE_EDITORS)) return { value: editorText(el), type: "editor" };
  if (tag === "input" && el.type === "text" && !el.value && suggests(node)) return { value: "", open_ended: true };
  if (el.type === "file") return { value: [...el.files].map((file) => file.name).join(", ") };
  return { value: el.type === "password" ? "•".repeat(el.value.length) : String(el.value ?? attr(el, "aria-valuenow")) };
}

// The control that most likely shows a hidden one: its dropdown, one that names its block, or the last before that block.
function openerOf(tree, node) {
  const block = closest(node, (each) => each.parent?.shown);
  if (!block) return null;
  if (block.opener === undefined) {
    const id = attr(block.el, "id");
    const names = (each) => [...each.el.attributes].some(({ name, value }) => value === (name === "aria-controls" ? id : `#${id}`)
      || (name === "onclick" && /show|toggle|open/i.test(value) && value.split(/["'#]/).includes(id)));
    const stays = (each) => each.shown && /^(button|clickable|tab|link)$/.test(each.control) && /^(#|javascript|$)/.test(attr(each.el, "href"));
    const isNear = (each) => stays(each) && !(each.el.form && each.el.type === "submit");
    const detached = /(^|[\s_-])(modal|dialog)($|\s)/.test(`${block.classes} ${block.role} ${block.tag}`) && block.parent.kids.length > 3;
    tree.controls ??= tree.all.filter((each) => each.control);
    const named = id ? tree.controls.filter(names) : [];
    block.opener = closest(block, (each) => each.items) ?? named.find((each) => each.shown) ?? named[0]
      ?? (!detached || !id ? tree.all.slice(block.parent.index, block.index).findLast(isNear) : null) ?? null;
  }
  return block.opener?.control ? block.opener : null;
}

function readControls(tree, ref) {
  const unstated = new Map();  // by form, as it is asked for each of its controls
  const defaultMethod = (form) => {
    if (!unstated.has(form)) unstated.set(form, form.hasAttribute("action") && !form.querySelector("textarea, [type=password]") ? "get" : "");
    return unstated.get(form);
  };
  const radios = new Map();
  const isField = (node) => FIELD_ROLES.has(node.control) && !node.gone;
  const nodes = tree.all.filter((node) => node.control && !node.covered && !(node.control === "option" && !node.shown));
  const handles = tree.all.filter((node) => node.handle && node.record && !node.covered)
    .map((node) => ({ ref: ref(node.el), role: "handle", record: ref(node.record.el), region: node.region, path: pathOf(node) }));
  const elements = nodes.map((node) => {
    const { el, tag, control: role } = node;
    const name = (node.name = nameOf(tree, node, role));
    const field = FIELD_ROLES.has(role);
    const box = (node.proxy ?? node).el.getBoundingClientRect();
    const labelShows = field && /checkbox|radio|file/.test(el.type) && labelsOf(tree, el).some((label) => label.shown);
    const hidden = !node.backsWidget && !labelShows && (!node.shown || (!box.width && !box.height && !hasWords(node.text)));
    const onlyButtons = labelsOf(tree, el).some((label) => label.el.querySelector("button") && !hasWords(withoutButtons(label)));
    const labelled = field && name && !onlyButtons && name !== line(attr(el, "placeholder")) && name !== line(attr(el, "title"));
    const toggles = /checkbox|switch/.test(role);
    const editsCell = clickedColumn && el === document.activeElement && !labelled && !toggles;
    const label = !field ? "" : editsCell ? clickedColumn : node.items ? line(node.text) : role === "radio" ? radioCaption(tree, node) : labelled ? name
      : (toggles && !node.record && textAfter(node)) || (!attr(el, "placeholder") || tag !== "input" || closest(node, (each) => each.header) ? captionOf(tree, node, isField) : "") || (onlyButtons ? line(attr(el, "placeholder")) : name);
    const form = el.form instanceof HTMLFormElement ? el.form : closest(node, (each) => each.tag === "form")?.el;
    const submits = Boolean(form) && /^(submit|image)$/.test(el.type) && tag !== "a";
    const marked = attr(el, "data-method") || attr(el, "data-turbo-method") || ["post", "put", "patch", "delete"].find((verb) => el.hasAttribute(`hx-${verb}`));
    const sentBy = form && (attr(el, "formmethod") || attr(form, "method") || defaultMethod(form));
    const opener = hidden && openerOf(tree, node);
    return {
      ref: ref(el), role, name, label: label.replace(/[\s*:：]+$/, ""), hint: hintOf(tree, node, name), tag, hidden, submits,
      box: [box.x + scrollX, box.y + scrollY, box.width, box.height].map(Math.round), font_size: parseFloat(node.style?.fontSize) || 0,
      record: node.record ? ref(node.record.el) : "", form: formOf(tree, node, ref), region: node.region,
      type: tag === "input" ? el.type : "", field: attr(el, "name"), id: attr(el, "id"), path: pathOf(node),
      href: tag === "a" && typeof el.href === "string" ? el.href : "", method: (marked || (tag !== "a" && sentBy) || "").toUpperCase(),
      action: form ? URL.parse(attr(el, "formaction") || attr(form, "action"), document.baseURI)?.pathname ?? "" : "",
      in_prose: role === "link" && line(closest(node.parent, (each) => each.block)?.own ?? "").length > 25,
      entitles: Boolean(node.entitles), opener: opener ? ref(opener.el) : "", sorts: !field && !submits && Boolean(closest(node, isRow)?.heads),
      disabled: el.matches(":disabled") || attr(el, "aria-disabled") === "true", readonly: el.readOnly === true,
      required: el.required === true || attr(el, "aria-required") === "true",
      current: attr(el, "aria-selected") === "true" || !/^(false)?$/.test(attr(el, "aria-current")) || (!field && CURRENT.test(`${node.classes} ${node.parent?.classes}`)),
      ...(role === "option" && { value: attr(el, "value") || attr(el, "data-value") }),
      ...((field || role === "menuitemcheckbox") && fieldState(tree, node, ref, radios)),
    };
  });
  nodes.forEach((node, at) => node.group && (elements[at].value = node.group.value));
  return [...elements, ...handles.filter((handle) => !elements.some((each) => each.ref === handle.ref))];
}
