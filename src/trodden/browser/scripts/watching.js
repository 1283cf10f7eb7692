// Reports what a person does, with its frame as it was just before. It runs only while recording.

const DRAG_PIXELS = 8;
const limits = { ...LIMITS, prefix: `${Math.random().toString(36).slice(2)}:` };  // no two documents share a ref
const passwords = new Set();  // a button may turn one into a plain field
let typedIn = null;  // since the last report
let pressedAt = null;

const refOf = (el) => __trodden.knownRef(el) && limits.prefix + __trodden.knownRef(el);
const signal = (kind) => __troddenSaw({ kind, url: location.href });

function report(kind, path = [], more = {}) {
  if (!document.body) return null;
  if (path[0]?.type === "password") passwords.add(path[0]);
  typedIn = null;
  return __troddenSaw({
    kind,
    page: __trodden.snapshot(limits),
    refs: path.flatMap((el) => [el, el.control]).map(refOf).filter(Boolean),
    passwords: Object.fromEntries([...passwords].map((el) => [refOf(el), el.value])),
    ...more,
  });
}

// What is under the pointer, in case that is no control.
function spotOf(path) {
  const cell = path.find((el) => el.matches?.("td, th, [role$=cell]"));
  const text = (path[0].innerText ?? "").trim();
  return { text: text.length > 80 ? "" : text.toWellFormed(), cell: cell ? [...cell.parentNode.children].indexOf(cell) : null };
}

// A key that sends a form or works a control.
function commandOf(event) {
  if (event.isComposing || event.repeat) return "";
  if (event.ctrlKey || event.metaKey) return ["Enter", "s"].includes(event.key) ? `ControlOrMeta+${event.key}` : "";
  if (event.key === " ") return event.composedPath()[0].matches("button, summary, [role=button]") ? "Space" : "";
  return event.key === "Enter" ? "Enter" : "";
}

function on(name, listener) {
  addEventListener(name, (event) => event.isTrusted && listener(event.composedPath(), event), true);
}

on("pointerdown", (path, event) => {
  if (event.button !== 0) return;
  pressedAt = [event.screenX, event.screenY];
  report("press", path, spotOf(path));
});
on("pointermove", (_, event) => {
  if (!pressedAt || !event.buttons || Math.hypot(event.screenX - pressedAt[0], event.screenY - pressedAt[1]) < DRAG_PIXELS) return;
  pressedAt = null;
  signal("drag");
});
on("dragstart", () => signal("drag"));
on("dblclick", (path) => report("double", path, spotOf(path)));
on("keydown", (path, event) => commandOf(event) && report("key", path, { text: commandOf(event) }));
on("focusin", (path) => report("focus", path));
on("pointerup", () => {
  const text = String(getSelection()).trim().slice(0, 500).toWellFormed();
  pressedAt = null;
  if (text) report("mark", [], { text });
});

// The first key is reported, as a field may save itself before it is left.
on("input", (path) => {
  if (typedIn === path[0] || path[0].type === "file") return;
  report("change", path);
  typedIn = path[0];
});

// A program that drives the browser chooses options and files by events of its own making.
addEventListener("change", (event) => {
  const path = event.composedPath();
  if (path[0].type === "file") report("upload", path, { text: path[0].files[0]?.name ?? "" });
  else if (event.isTrusted || path[0].localName === "select") report("change", path);
}, true);
addEventListener("click", (event) => event.composedPath()[0].type === "file" && signal("chooser"), true);

// What happens in a frame is put together with the page around it.
on("pointerover", (path) => path[0].localName === "iframe" && report("look"));
on("blur", (path) => path[0] === window && report("look"));

// A page that was not asked for by the one before it comes from the address bar or the history.
if (window === top) {
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.navigationType !== "traverse" && !event.destination.sameDocument && event.downloadRequest === null) signal("leaves");
  });
  const arrive = () => {
    const { navigationType, from, entry } = window.navigation?.activation ?? {};
    const isBack = navigationType === "traverse" && from?.index > entry?.index;
    signal(isBack ? "back" : navigationType === "reload" ? "reloads" : "arrives");
  };
  arrive();
  on("pageshow", (_, event) => {
    if (event.persisted) arrive();
    report("look");
  });
  window.close = new Proxy(window.close, { apply: (...call) => (signal("closes"), Reflect.apply(...call)) });
}

Object.defineProperty(window, "__troddenLook", { value: () => report("look") });
