// The form for a task.

import { get, starter } from "./api.js";
import { empty, h, heading, lead, section } from "./dom.js";
import { field, form } from "./forms.js";
import { liveList, rows } from "./paging.js";
import { runRow } from "./runs.js";

export function urlField(origins, value) {
  const input = h("input", { type: "url", required: true, list: "origins", value });
  const known = h(
    "datalist",
    { id: "origins" },
    origins.map((origin) => h("option", { value: origin })),
  );
  const hint = `This service opens ${origins.join(", ") || "no site"}.`;
  return [input, [field("Start URL", input, hint), known]];
}

// `earlier` is a run to be done again.
export function taskForm(origins, action, earlier = null) {
  const start = starter("runs");
  const attributes = { maxlength: 4000, autocomplete: "off", autofocus: !earlier };
  const task = h("input", { required: true, value: earlier?.task, ...attributes });
  const [url, urlNodes] = urlField(origins, earlier?.url ?? (origins.length === 1 && origins[0]));
  const hint = "One sentence, with the record named as the site names it. Put free text in quotes.";
  const submit = () => start({ task: task.value.trim(), url: url.value });
  return form(action, submit, field("Task", task, hint), urlNodes);
}

export async function taskView({ signal }) {
  const render = (runs) => section("Recent runs", rows(runRow)(runs));
  const [{ origins }, recent] = await Promise.all([
    get("setup", signal),
    liveList(signal, { path: "runs", size: 5, render }),
  ]);
  const noSite = empty(
    "No site is allowed yet",
    "Start the service again with ",
    h("code", {}, "--allow-origin URL"),
    " for each site that it may open.",
  );
  return [
    heading("New task"),
    lead(
      "trodden finds the clicks and shows you the change. Nothing is written until you approve it.",
    ),
    origins.length > 0 ? taskForm(origins, "Find the steps") : noSite,
    recent.nodes[0],
  ];
}
