// One run: its progress as it goes, the plan that waits, and what became of it.

import { get, post, readEvents, service } from "./api.js";
import { batchViewer } from "./batch.js";
import { candidates } from "./candidates.js";
import {
  buttons,
  counted,
  dotted,
  fill,
  folded,
  h,
  heading,
  link,
  notice,
  refill,
  scrolling,
  when,
} from "./dom.js";
import { alertBox, button } from "./forms.js";
import { addressOf } from "./inbox.js";
import { ignoreRefusal, watch } from "./live.js";
import { taskletForm } from "./parameters.js";
import { planCard, programOfPlan } from "./plan.js";
import { result } from "./result.js";
import { runBadge, taskOf } from "./runs.js";
import { stepViewer } from "./steps.js";
import { taskForm } from "./task.js";

const TOO_LATE = "Too late to cancel: the write had begun, so the run goes on to its end.";

const isActive = (run) => run.state === "queued" || run.state === "running";
const isOver = (run) => run.state === "ended" || run.state === "cancelled";
const noticesOf = (run) => [...run.notices, ...(run.cancelled_too_late ? [TOO_LATE] : [])];

function stateLine(run) {
  const { outcome } = run;
  const cost = outcome?.tier && [`by ${outcome.tier}`, `${outcome.seconds.toFixed(1)}\u00a0s`];
  if (outcome?.model_calls) cost?.push(counted(outcome.model_calls, "model call"));
  const isStored = run.tasklet && run.kind !== "undo" && run.state !== "cancelled";
  const tasklet = isStored && link(`#/library/${run.tasklet}`, run.tasklet);
  return [runBadge(run), " ", dotted(run.url, when(run.created), cost?.join(", "), tasklet)];
}

function progressLog(path, signal, heard) {
  const list = h("ol");
  const node = scrolling("Progress", "log", list);
  const latest = h("p", { class: "latest" });
  let seen = 0;
  let isFollowing = false;

  function add(event) {
    seen = event.number;
    list.append(h("li", { class: event.kind }, event.text));
    node.scrollTop = node.scrollHeight;
    latest.textContent = event.kind === "progress" ? event.text : "";
    heard(event);
  }

  async function follow() {
    if (isFollowing) return;
    isFollowing = true;
    await readEvents(`${path}/events`, seen, signal, add).catch(ignoreRefusal);
    isFollowing = false;
  }
  return { node: folded("Progress", false, node), latest, follow };
}

async function againForm(run, signal) {
  const { origins } = await get("setup", signal);
  if (run.kind === "task") return taskForm(origins, "Run again", run);
  const tasklet = await get(`tasklets/${run.tasklet}`, signal);
  return taskletForm(tasklet, origins, "Run again", run);
}

// What goes with a run in its present state. Each part may be missing.
async function extrasOf(run, signal) {
  const optional = (loading) => loading.catch(ignoreRefusal);
  const canRepeat = isOver(run) && (run.kind === "task" || run.kind === "replay");
  const [program, again, inbox] = await Promise.all([
    run.plan && optional(get(`runs/${run.id}/program`, signal)),
    canRepeat && optional(againForm(run, signal)),
    !run.plan && optional(get("inbox?limit=2", signal)),
  ]);
  const next = inbox?.items?.find((item) => item.run !== run.id);
  const isUndone = run.status !== "done" && !run.can_pick;
  return [
    next && h("p", {}, link(addressOf(next), `Next in the inbox: ${next.task}`)),
    again && folded("Edit and run again", isUndone, again),
    program && programOfPlan(program),
  ];
}

export async function runView({ signal, id }) {
  const path = `runs/${id}`;
  const title = heading();
  const state = h("p", { class: "lead", role: "status" });
  const error = alertBox();
  const notices = h("div", { role: "alert" });
  const [body, choices, before, after] = [h("div"), h("div"), h("div"), h("div")];
  const steps = stepViewer(path, signal);
  const stepsBox = folded("Steps", true, steps.node);
  let shown = null;
  let refresh = () => {};
  let batch = null;
  const log = progressLog(path, signal, () => isActive(shown) && refresh());

  function action(label, verb, sent, attributes) {
    async function work() {
      title.focus({ preventScroll: true });
      try {
        await post(`${path}/${verb}`, typeof sent === "function" ? sent() : sent);
      } finally {
        refresh();
      }
    }
    return button(label, error, work, attributes);
  }

  function activity(run) {
    const words = run.state === "queued" ? "Waiting for a free worker" : "Working";
    return h(
      "section",
      { class: "card result", "data-state": "running" },
      h("h2", {}, words),
      log.latest,
      buttons(action("Cancel", "cancel")),
    );
  }

  function bodyOf(run) {
    if (batch) return batch.summary(run, action);
    if (isActive(run)) return activity(run);
    if (!run.plan) return result(run);
    const approve = action("Approve", "approve", { plan: run.plan.id }, { class: "primary" });
    const fault = run.status !== "needs_approval" && notice(run.status, run.outcome.message);
    return planCard(run.plan, run.url, fault, approve, action("Cancel", "cancel"));
  }

  async function drawExtras(run) {
    fill(before);
    fill(after);
    if (isActive(run)) return;
    const [next, again, program] = await extrasOf(run, signal);
    if (run.state !== shown.state) return;
    fill(before, next, again);
    fill(after, program);
  }

  function draw(run) {
    const hasMoved = run.state !== shown?.state || run.plan?.id !== shown?.plan?.id;
    const hasNews = String(noticesOf(run)) !== String(shown ? noticesOf(shown) : "");
    const pick = (number) =>
      action("Pick", "pick", { candidate: number }, { "aria-label": `Pick candidate ${number}` });
    shown = run;
    fill(title, taskOf(run));
    if (hasNews)
      fill(
        notices,
        noticesOf(run).map((text) => notice("unsure", text)),
      );
    if (hasMoved || batch || !isActive(run)) refill(body, bodyOf(run));
    steps.show(run.steps, run.state === "waiting" || run.state === "cancelled");
    stepsBox.hidden = run.steps.length === 0;
    if (!hasMoved) return;
    refill(state, stateLine(run));
    refill(choices, !isActive(run) && candidates(run, pick));
    stepsBox.open = run.state !== "cancelled";
    log.node.open = isActive(run) && !batch;
    drawExtras(run);
    service.dispatchEvent(new Event("changed"));
    log.follow();
  }

  async function load() {
    const run = await get(path, signal);
    if (run.batch) batch ??= await batchViewer(run, signal);
    if (shown && isActive(run)) log.follow();
    return run;
  }

  refresh = await watch(signal, load, draw, (run) => isOver(run) && !run.can_pick);

  return [
    title,
    state,
    notices,
    error,
    body,
    choices,
    before,
    batch?.rows,
    stepsBox,
    after,
    log.node,
  ];
}
