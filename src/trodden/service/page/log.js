// The write log, the newest first.

import { starter } from "./api.js";
import { badge, buttons, dotted, empty, h, heading, lead, link, when } from "./dom.js";
import { alertBox, button } from "./forms.js";
import { liveList, rows } from "./paging.js";
import { oneWrite } from "./writes.js";

function undoing(entry) {
  if (entry.undone) return null;
  if (entry.cannot_undo) return h("small", {}, `It cannot be undone: ${entry.cannot_undo}.`);
  const error = alertBox();
  const start = starter(`log/${entry.id}/undo`);
  const undo = (label, body) =>
    button(label, error, () => start(body), { "data-key": `${label} ${entry.id}` });
  const whole = entry.batch !== null && undo("Undo its batch", { whole_batch: true });
  return [buttons(undo("Undo", {}), whole), error];
}

function entryRow(entry) {
  const task = entry.run ? link(`#/runs/${entry.run}`, entry.task) : entry.task;
  const parts = [
    h("span", { class: "what" }, task),
    entry.undone && badge("undone"),
    h(
      "small",
      {},
      dotted(`Entry ${entry.id}`, when(entry.time), entry.batch && `batch ${entry.batch}`),
    ),
    oneWrite(entry.write),
    undoing(entry),
  ];
  return h("li", {}, h("div", {}, parts));
}

export async function logView({ signal, query }) {
  const none = empty(
    "Nothing has been written",
    "A write is listed here before it leaves the browser.",
  );
  const labels = ["Show newer", "Show older"];
  const list = await liveList(signal, { path: "log", query, render: rows(entryRow), none, labels });
  return [
    heading("Log"),
    lead(
      "Every write that was sent, with the old values. An undo is planned first, and waits for your approval.",
    ),
    h("div", { class: "tools" }, list.searchBox("Search the log")),
    list.nodes,
  ];
}
