// Reports what a person does, with the page as it was just before. It runs only while recording.

(() => {
  function report(kind, event) {
    if (!event.isTrusted || !document.body) return;
    const page = __trodden.snapshot(LIMITS);
    const path = event.composedPath().flatMap((el) => [el, el.control]);
    const secret = path[0].type === "password" ? path[0].value : "";
    const refs = path.map(__trodden.knownRef).filter(Boolean).map((ref) => LIMITS.prefix + ref);
    __troddenSaw({ kind, page, refs, secret, document: performance.timeOrigin, selected: String(getSelection()).slice(0, 500) });
  }
  const on = (name, kind, wanted = () => true) => addEventListener(name, (event) => wanted(event) && report(kind, event), true);
  on("pointerdown", "press", (event) => event.button === 0);
  on("keydown", "enter", (event) => event.key === "Enter" && !event.isComposing);
  on("focusin", "touch");
  on("change", "touch");
  on("pointerup", "look", () => String(getSelection()).trim());
  on("pageshow", "look", () => window === top);
})();
