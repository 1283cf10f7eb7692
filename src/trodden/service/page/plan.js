// What an approval is for.

import { bullets, buttons, counted, h, muted, notice, scrolling, siteOf } from "./dom.js";
import { allWrites } from "./writes.js";

const BEGUN =
  "A part of this list has been made. An approval goes on with the rest, and repeats nothing.";

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function proposedReads(plan) {
  function rule(text) {
    const effect = plan.ignored.includes(text)
      ? " would be answered with success, and not sent."
      : " would be sent to the site whenever a page makes it.";
    return [h("code", {}, text), effect];
  }
  return [
    h("p", {}, "The task needs these requests, which are held because they might change data:"),
    bullets(plan.reads.map(rule)),
    h(
      "p",
      {},
      "Approve only if they change nothing. Your approval holds for every later run on this site. ",
      "A change that the task then comes to will wait for its own approval.",
    ),
  ];
}

export function planContent(plan) {
  if (plan.reads.length > 0) return proposedReads(plan);
  const rest =
    "Your approval also covers the rest of the task, which shows only after this write: ";
  return [
    allWrites([plan.write, ...plan.further]),
    plan.further.length === 0 && bullets(plan.later),
    plan.outstanding && h("p", {}, rest, plan.outstanding),
  ];
}

function titleOf(plan) {
  if (plan.reads.length > 0) return "A read waits for you";
  if (plan.further.length === 0) return "This change waits for you";
  return `${counted(plan.further.length + 1, "change")} wait for you`;
}

export function planCard(plan, url, notes, ...actions) {
  const warning = (doubt) =>
    notice("unsure", h("strong", {}, "Take care. "), `${capitalised(doubt)}.`);
  return h(
    "section",
    { class: "card plan" },
    h("h2", {}, titleOf(plan)),
    plan.is_begun
      ? notice("unsure", BEGUN)
      : muted(`Nothing has been changed yet on ${siteOf(url)}.`),
    plan.doubts.map(warning),
    planContent(plan),
    notes,
    buttons(actions),
  );
}

// `lines` have a `text`, and may have a `number` and a `mark`.
export function listing(label, lines) {
  const line = ({ number, text, mark }) =>
    h("span", { "data-number": number, "data-mark": mark }, `${text}\n`);
  return scrolling(label, "code", h("pre", {}, lines.map(line)));
}

export function programOfPlan(lines) {
  if (lines.length === 0) return null;
  const marked = lines.flatMap((line, place) => {
    const followsGap = place > 0 && line.number > lines[place - 1].number + 1;
    const shown = { ...line, mark: line.commits && "commit" };
    return followsGap ? [{ text: "" }, shown] : [shown];
  });
  return h(
    "section",
    {},
    h("h2", {}, "The lines that will run"),
    lines.some((line) => line.commits) && muted("The marked lines are a commit, which may write."),
    listing("The program", marked),
  );
}
