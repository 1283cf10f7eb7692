// Keeps what is shown in step with the service.

import { Refused } from "./api.js";

const INTERVAL_MS = 2000;

// The next look will try again, and the banner tells of a lost connection meanwhile.
export function ignoreRefusal(error) {
  if (!(error instanceof Refused) && error.name !== "AbortError") throw error;
}

// Loads now and then, and draws what differs from the last time, until `isFinal` holds of it.
// Returns a function that loads at once. Only a fault of the first load is thrown.
export async function watch(signal, load, draw, isFinal = () => false) {
  let shown = null;
  let timer = null;
  let isResting = false;
  let isLoading = false;
  let isStale = false;

  async function look() {
    const latest = await load();
    const text = JSON.stringify(latest);
    isResting = isFinal(latest);
    if (text !== shown && !signal.aborted) draw(latest);
    shown = text;
  }

  function lookLater() {
    clearTimeout(timer);
    if (!isResting && !signal.aborted) timer = setTimeout(refresh, INTERVAL_MS);
  }

  async function refresh() {
    isStale = true;
    if (isLoading) return;
    isLoading = true;
    isResting = false;
    while (isStale && !signal.aborted) {
      isStale = false;
      await look().catch(ignoreRefusal);
    }
    isLoading = false;
    lookLater();
  }

  await look();
  lookLater();
  return refresh;
}
