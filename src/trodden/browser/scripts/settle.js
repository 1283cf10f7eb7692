// Knows when a page has stopped changing: no short timer is due, no short animation runs, and the DOM is still.

const LONGEST_TIMER = 600;
const STILL = 30;
const [nativeSet, nativeClear] = [window.setTimeout.bind(window), window.clearTimeout.bind(window)];
const timers = new Set();
const longTimers = new Map();  // when each is due
let timerDepth = 0;

// A debounce is waited for. A timer that sets itself again and again is a clock, and is not.
window.setTimeout = (handler, delay, ...rest) => {
  if (typeof handler !== "function") return nativeSet(handler, delay, ...rest);
  const depth = timerDepth + 1;
  const id = nativeSet(() => {
    timers.delete(id);
    longTimers.delete(id);
    timerDepth = depth;
    try { handler.apply(window, rest); } finally { timerDepth = 0; }
  }, delay);
  if (depth <= 2 && !(delay > LONGEST_TIMER)) timers.add(id);
  else if (depth <= 2) longTimers.set(id, performance.now() + Number(delay));
  return id;
};
window.clearTimeout = (id) => { timers.delete(id); longTimers.delete(id); nativeClear(id); };

// The milliseconds until the next long timer, behind which an app may have queued a save.
const soonestTimer = () => Math.min(1e9, ...[...longTimers.values()].map((due) => due - performance.now()));

// Since it was last still, the page has begun something whose end no timer shows.
let stirred = true;

function stirs(owner, name, wanted = () => true) {
  owner[name] = new Proxy(owner[name], { apply: (native, self, given) => ((stirred ||= wanted(...given)), Reflect.apply(native, self, given)) });
}
stirs(window, "requestAnimationFrame");
stirs(window, "setInterval", (_, delay) => !(delay > LONGEST_TIMER));
stirs(window, "open");
stirs(WebSocket.prototype, "send");
stirs(Worker.prototype, "postMessage");
window.navigation?.addEventListener("navigate", () => { stirred = true; });
addEventListener("submit", () => { stirred = true; }, true);
addEventListener("click", (event) => { stirred ||= event.composedPath().some((el) => el.href); }, true);

const nextTask = () => new Promise((resolve) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => { port1.close(); resolve(); };
  port2.postMessage(0);
});
const animating = () => document.getAnimations().some((each) => each.playState === "running" && each.effect.getComputedTiming().endTime <= LONGEST_TIMER);
const isBusy = () => document.readyState === "loading" || timers.size > 0 || animating();

// With `brisk`, a page that has begun nothing, and that its queued tasks leave alone, is not watched any longer.
// Returns the size of the heap, which saves a round trip.
async function quiet(most, brisk = false) {
  if (matchMedia("(scripting: none)").matches) return; // in a sandboxed frame no timer ever fires
  const began = performance.now();
  let changed = began;
  const observer = new MutationObserver(() => { changed = performance.now(); stirred = true; });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  if (brisk) await nextTask().then(nextTask);
  for (let watch = !brisk || stirred || isBusy(); watch; ) {
    const now = performance.now();
    if (isBusy()) changed = now - STILL / 2;
    watch = now - changed < STILL && now - began < most;
    if (watch) await new Promise((resolve) => nativeSet(resolve, 5));
  }
  observer.disconnect();
  stirred = false;
  return performance.memory?.usedJSHeapSize;
}
