// A run's steps, each with the page after it.

import { getBlob } from "./api.js";
import { fill, h, muted, refill } from "./dom.js";
import { ignoreRefusal } from "./live.js";

// It outlives each drawing of its run, so that the picture does not flicker as steps come in.
export function stepViewer(path, signal) {
  const list = h("ol");
  const figure = h("figure");
  let steps = [];
  let isRehearsal = false;
  let latest = 0;
  let source = null;

  async function choose(place) {
    const step = steps[place];
    const turn = ++latest;
    list.querySelectorAll("button").forEach((button, other) => {
      button.ariaCurrent = other === place ? "step" : null;
    });
    const picture =
      step.screenshot &&
      (await getBlob(`${path}/screenshots/${place + 1}`, signal).catch(ignoreRefusal));
    if (turn !== latest) return;
    URL.revokeObjectURL(source);
    source = picture && URL.createObjectURL(picture);
    const image = h("img", { src: source, alt: `The page after step ${place + 1}, ${step.text}` });
    fill(
      figure,
      h("figcaption", {}, isRehearsal && h("strong", {}, "Rehearsal, not saved"), step.url),
      source
        ? h("a", { href: source, target: "_blank" }, image)
        : muted("No screenshot of this step is kept."),
    );
  }

  // A rehearsal opens on the filled form: its last step may show a save that never left.
  function show(newSteps, newIsRehearsal) {
    if (JSON.stringify([steps, isRehearsal]) === JSON.stringify([newSteps, newIsRehearsal])) return;
    steps = newSteps;
    isRehearsal = newIsRehearsal;
    const item = (step, place) =>
      h("li", {}, h("button", { onclick: () => choose(place) }, step.text));
    refill(list, steps.map(item));
    const offered = isRehearsal ? steps.slice(0, -1) : steps;
    const lastPictured = offered.findLastIndex((step) => step.screenshot);
    if (steps.length > 0) choose(Math.max(0, lastPictured));
  }

  signal.addEventListener("abort", () => URL.revokeObjectURL(source));
  return { node: h("div", { class: "steps" }, list, figure), show };
}
