// The list of runs, the newest first.

import { get } from "./api.js";
import { badge, dotted, empty, h, heading, link, number, sentence, siteOf, when } from "./dom.js";
import { select } from "./forms.js";
import { watch } from "./live.js";
import { liveList, rows } from "./paging.js";

const STATES = {
  waiting: "Needs approval",
  running: "Running",
  queued: "Queued",
  cancelled: "Cancelled",
};
const STATUSES = { done: "Done", unsure: "Unsure", partial: "Partial", failed: "Failed" };

export const runBadge = (run) => badge(run.state === "ended" ? run.status : run.state);
export const taskOf = (run) => (run.kind === "batch" ? sentence(run.task) : run.task);

export function runRow(run) {
  const parts = [
    h("span", { class: "what" }, taskOf(run)),
    runBadge(run),
    h("small", {}, dotted(siteOf(run.url), when(run.created))),
  ];
  return h("li", {}, link(`#/runs/${run.id}`, parts));
}

async function stateFilter(signal, query, narrow) {
  const names = { "": "All runs", ...STATES, ...STATUSES };
  function onchange({ target: { value } }) {
    narrow(value in STATUSES ? { state: "ended", status: value } : { state: value, status: "" });
  }
  const chosen = query.get("status") ?? query.get("state");
  const filter = select(Object.entries(names), chosen, { "aria-label": "Show", onchange });

  function draw(counts) {
    const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
    for (const option of filter.options) {
      const count = option.value ? (counts[option.value] ?? 0) : all;
      option.text = `${names[option.value]} (${number(count)})`;
    }
  }
  await watch(signal, () => get("counts", signal), draw);
  return filter;
}

export async function runsView({ signal, query }) {
  const none = empty(
    "No runs yet",
    link("#/", "Give it a task"),
    ", or run a tasklet from the library.",
  );
  const labels = ["Show newer", "Show older"];
  const list = await liveList(signal, { path: "runs", query, render: rows(runRow), none, labels });
  const filter = await stateFilter(signal, query, list.narrow);
  return [
    heading("Runs"),
    h("div", { class: "tools" }, list.searchBox("Search the runs"), filter),
    list.nodes,
  ];
}
