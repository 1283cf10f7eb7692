// One run: its search as it goes, the plan that waits, the steps with their screenshots, and the scores.

import { events, get, picture, post } from "./api.js";
import { changes, counted, fill, guarded, h, heading, runBadge, when } from "./dom.js";

const isActive = (run) => run.state === "queued" || run.state === "running";
const section = (title, ...content) => h("section", {}, h("h2", {}, title), content);
const lines = (texts, kind) => texts.length > 0 && h("ul", { class: kind }, texts.map((text) => h("li", {}, text)));

export async function run(signal, id) {
  const path = `runs/${id}`;
  let now = await get(path, signal), seen = 0;
  const title = heading(now.task), state = h("p", { class: "lead", role: "status" }), error = h("div", { role: "alert" });
  const body = h("div"), log = h("ol", { class: "log", tabindex: 0, "aria-label": "Progress" });
  const progress = h("details", {}, h("summary", {}, "Progress"), log);

  const call = (verb, sent) => guarded(error, async () => {
    title.focus();
    draw(await post(`${path}/${verb}`, sent).catch(async (refusal) => { draw(await get(path, signal)); throw refusal; }));
    follow();
  });

  function draw(latest) {
    const { outcome } = (now = latest);
    const cost = outcome?.tier && ` · by ${outcome.tier}, ${outcome.seconds.toFixed(1)}\u00a0s, ${counted(outcome.pages_loaded, "page")}`;
    title.textContent = now.task;
    fill(state, runBadge(now), " ", now.url, " · ", when(now.created), cost);
    progress.open = isActive(now);
    fill(body,
      isActive(now) && h("p", {}, h("button", { onclick: call("cancel") }, "Cancel")),
      now.plan ? plan(now, call) : outcome && result(outcome),
      now.steps.length > 0 && section("Steps", steps(now, path, signal)),
      now.candidates.length > 0 && section("Readings", h("ol", { class: "readings" }, now.candidates.map((each, at) =>
        reading(each, now.can_pick && call("pick", { candidate: at + 1 }), at + 1)))));
  }

  const follow = () => guarded(error, async () => {
    for await (const event of events(`${path}/events`, signal)) {
      if (event.number <= seen) continue;
      seen = event.number;
      log.append(h("li", { class: event.kind }, event.text));
      log.scrollTop = log.scrollHeight;
      if (event.kind === "state" && isActive(now) && isActive({ state: event.text })) state.firstChild.replaceWith(runBadge({ state: event.text }));
    }
    if (!isActive(now)) return;
    draw(await get(path, signal));
    if (isActive(now)) follow();
  })();

  draw(now);
  follow();
  return [title, state, error, body, progress];
}

function plan({ plan, outcome }, call) {
  return h("section", { class: "card plan" },
    h("h2", {}, "This change waits for you"),
    h("p", { class: "muted" }, outcome.message),
    changes(plan.write),
    plan.later.length > 0 && [h("p", {}, "Your approval also covers what follows:"), lines(plan.later, "plain")],
    plan.outstanding && h("p", {}, `Your approval also covers the rest of the task, which shows only after this write: ${plan.outstanding}`),
    lines(plan.doubts.map((doubt) => `Take care: ${doubt}.`), "doubts"),
    h("p", { class: "buttons" },
      h("button", { class: "primary", onclick: call("approve", { plan: plan.id }) }, "Approve"),
      h("button", { onclick: call("cancel") }, "Cancel")));
}

function result(outcome) {
  return [
    h("p", { class: "notice", "data-state": outcome.status }, outcome.message),
    outcome.writes.length > 0 && h("div", { class: "card" }, outcome.writes.map(changes)),
    outcome.status === "done" && outcome.tasklet && h("p", {}, h("a", { href: `#/library/${outcome.tasklet}` }, "Run it again with other values")),
  ];
}

function steps(run, path, signal) {
  const figure = h("figure"), pictures = new Map();
  const buttons = run.steps.map((step, at) => h("button", { onclick: () => choose(at) }, step.text));
  async function choose(at) {
    const step = run.steps[at];
    buttons.forEach((button, other) => { button.ariaCurrent = other === at ? "step" : null; });
    if (step.screenshot && !pictures.has(at)) pictures.set(at, picture(`${path}/screenshots/${at + 1}`, signal).catch(() => null));
    const src = await pictures.get(at);
    if (!buttons[at].ariaCurrent) return;
    fill(figure, h("figcaption", {}, step.url), src
      ? h("a", { href: src, target: "_blank" }, h("img", { src, alt: `The page after step ${at + 1}, ${step.text}` }))
      : h("p", { class: "muted" }, "No screenshot of this step is kept."));
  }
  signal.addEventListener("abort", () => pictures.forEach(async (src) => URL.revokeObjectURL(await src)));
  choose(run.steps.length - 1);
  return h("div", { class: "steps" }, h("ol", {}, buttons.map((button) => h("li", {}, button))), figure);
}

function reading({ reading, score, parts, doubts }, pick, number) {
  const largest = Math.max(1, ...Object.values(parts).map(Math.abs));
  const part = ([name, value]) => h("div", {}, h("dt", {}, name),
    h("dd", {}, h("meter", { max: largest, value: Math.abs(value), class: value < 0 && "against", "aria-hidden": "true" }), `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`));
  return h("li", { class: "card" },
    h("p", {}, h("strong", { class: "score" }, score.toFixed(2)), h("span", {}, reading),
      pick && h("button", { onclick: pick, "aria-label": `Pick reading ${number}` }, "Pick")),
    h("dl", {}, Object.entries(parts).map(part)),
    lines(doubts, "doubts"));
}
