// What waits for approval, and the view of a plan from the command line or MCP.

import { get, remove, starter } from "./api.js";
import {
  badge,
  bullets,
  counted,
  dotted,
  empty,
  folded,
  h,
  heading,
  lead,
  link,
  named,
  notice,
  sentence,
  siteOf,
  when,
} from "./dom.js";
import { alertBox, button, field } from "./forms.js";
import { liveList, rows } from "./paging.js";
import { planCard, programOfPlan } from "./plan.js";
import { inBrief } from "./writes.js";

const ELSEWHERE = "from the command line or MCP";

export const addressOf = (item) => (item.run ? `#/runs/${item.run}` : `#/inbox/${item.plan}`);

function kindOf(item) {
  if (item.is_batch) return `batch of ${counted(item.size, "row")}`;
  return item.reads.length > 0 ? "read" : counted(item.size, "change");
}

function gistOf(item) {
  if (item.reads.length > 0) return h("code", {}, item.reads.join(", "));
  if (item.is_batch) return null;
  const { record } = item.write;
  return [record && h("strong", {}, record), inBrief(item.write), item.size > 1 && "and more"];
}

function itemRow(item) {
  const parts = [
    h("span", { class: "what" }, item.is_batch ? sentence(item.task) : item.task),
    h(
      "span",
      { class: "badges" },
      item.doubts.length > 0 && badge("failed", "take care"),
      badge("waiting", kindOf(item)),
    ),
    h("span", { class: "gist" }, gistOf(item)),
    h("small", {}, dotted(siteOf(item.url), when(item.created), !item.run && ELSEWHERE)),
  ];
  return h("li", {}, link(addressOf(item), parts));
}

export async function inboxView({ signal, query }) {
  const none = empty(
    "Nothing waits for you",
    "A change is listed here until you approve or cancel it.",
  );
  const list = await liveList(signal, { path: "inbox", query, render: rows(itemRow), none });
  return [heading("Inbox"), lead("What waits for your approval, the oldest first."), list.nodes];
}

export async function planView({ signal, id }) {
  const path = `plans/${id}`;
  const waiting = await get(path, signal);
  const error = alertBox();
  const start = starter(`${path}/approve`);
  const inputs = waiting.secrets.map((name) => [
    name,
    h("input", { type: "password", autocomplete: "off" }),
  ]);

  function approve() {
    const given = inputs.filter(([, input]) => input.value);
    return start({
      secrets: Object.fromEntries(given.map(([name, input]) => [name, input.value])),
    });
  }

  async function discard() {
    await remove(path);
    location.hash = "#/inbox";
  }

  const otherAccess =
    "It was planned with another sign-in or site file. The service will use its own.";
  const hint = "It was not stored with the plan. Leave it empty to use the service's own.";
  const notes = [
    waiting.has_other_access && notice("unsure", otherAccess),
    inputs.map(([name, input]) => field(named(name), input, hint)),
    error,
  ];
  const actions = [
    button("Approve", error, approve, { class: "primary" }),
    button("Discard", error, discard),
  ];
  const { plan } = waiting;
  return [
    heading(waiting.task),
    lead(badge("waiting"), " ", dotted(waiting.url, when(waiting.created), ELSEWHERE)),
    planCard(plan, waiting.url, notes, actions),
    programOfPlan(waiting.program),
    plan.reads.length === 0 && folded("Steps", plan.further.length === 0, bullets(plan.steps)),
  ];
}
