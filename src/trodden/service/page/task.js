// The form for a new task.

import { get, newKey, post } from "./api.js";
import { empty, field, form, h, heading } from "./dom.js";
import { runRow } from "./lists.js";

// Sending the same thing again after a lost reply starts no second run.
export function starter(path) {
  const keys = new Map();
  return async (body) => {
    const text = JSON.stringify(body);
    if (!keys.has(text)) keys.set(text, newKey());
    location.hash = `#/runs/${(await post(path, body, keys.get(text))).id}`;
  };
}

export async function newTask(signal) {
  const [{ origins }, recent] = await Promise.all([get("setup", signal), get("runs?limit=5", signal)]);
  const start = starter("runs");
  const task = h("input", { name: "task", required: true, maxlength: 4000, autofocus: true, autocomplete: "off" });
  const url = h("input", { name: "url", type: "url", required: true, list: "origins", value: origins.length === 1 && origins[0] });
  return [
    heading("New task"),
    h("p", { class: "lead" }, "trodden finds the clicks and shows you the change. Nothing is written until you approve it."),
    origins.length
      ? form("Find the steps", (data) => start(Object.fromEntries(data)),
        field("Task", task, "One sentence, with the record named as the site names it. Put free text in quotes."),
        field("Start URL", url, `This service opens ${origins.join(", ")}.`),
        h("datalist", { id: "origins" }, origins.map((value) => h("option", { value }))))
      : empty("No site is allowed yet", "Start the service again with ", h("code", {}, "--allow-origin URL"), " for each site that it may open."),
    recent.length > 0 && [h("h2", {}, "Recent runs"), h("ul", { class: "rows" }, recent.map(runRow))],
  ];
}
