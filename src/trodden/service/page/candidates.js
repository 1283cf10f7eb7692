// What the search took the sentence to mean, with the parts of each score.

import { bullets, folded, h } from "./dom.js";

function scoreParts(parts) {
  const largest = Math.max(1, ...Object.values(parts).map(Math.abs));
  function part([name, value]) {
    const size = Math.abs(value);
    const meter = h("meter", {
      max: largest,
      value: size,
      class: value < 0 && "against",
      "aria-hidden": "true",
    });
    return h(
      "div",
      {},
      h("dt", {}, name),
      h("dd", {}, meter, `${value < 0 ? "−" : "+"}${size.toFixed(2)}`),
    );
  }
  return h("dl", { class: "parts" }, Object.entries(parts).map(part));
}

// `pickButton` makes the button for a candidate's number.
export function candidates(run, pickButton) {
  if (run.candidates.length === 0) return null;
  const card = (candidate, place) =>
    h(
      "li",
      { class: "card" },
      h(
        "p",
        {},
        h("strong", { class: "score" }, candidate.score.toFixed(2)),
        h("span", {}, candidate.reading),
        run.can_pick && pickButton(place + 1),
      ),
      scoreParts(candidate.parts),
      bullets(candidate.doubts, "doubts"),
    );
  return folded(
    "Candidates",
    run.can_pick,
    h("ol", { class: "candidates" }, run.candidates.map(card)),
  );
}
