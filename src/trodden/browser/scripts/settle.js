// Knows when a page has stopped changing: no short timer is due, no short animation runs, and the DOM is still.

const LONGEST_TIMER = 600;
const STILL = 30;
const [nativeSet, nativeClear] = [window.setTimeout.bind(window), window.clearTimeout.bind(window)];
const timers = new Set();
let timerDepth = 0;

// A debounce is waited for. A timer that sets itself again and again is a clock, and is not.
window.setTimeout = (handler, delay, ...rest) => {
  if (typeof handler !== "function") return nativeSet(handler, delay, ...rest);
  const depth = timerDepth + 1;
  const id = nativeSet(() => {
    timers.delete(id);
    timerDepth = depth;
    try { handler.apply(window, rest); } finally { timerDepth = 0; }
  }, delay);
  if (depth <= 2 && !(delay > LONGEST_TIMER)) timers.add(id);
  return id;
};
window.clearTimeout = (id) => { timers.delete(id); nativeClear(id); };

function quiet(most) {
  if (matchMedia("(scripting: none)").matches) return; // in a sandboxed frame no timer ever fires
  return new Promise((resolve) => {
    const began = performance.now();
    let changed = began;
    const observer = new MutationObserver(() => { changed = performance.now(); });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    const animating = () => document.getAnimations().some((each) => each.playState === "running" && each.effect.getComputedTiming().endTime <= LONGEST_TIMER);
    (function poll() {
      const now = performance.now();
      if (document.readyState === "loading" || timers.size || animating()) changed = now - STILL / 2;
      if (now - changed < STILL && now - began < most) return nativeSet(poll, 5);
      observer.disconnect();
      resolve();
    })();
  });
}
