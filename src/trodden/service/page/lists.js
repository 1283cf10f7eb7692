// The runs and the write log, the newest first.

import { pages } from "./api.js";
import { changes, empty, guarded, h, heading, runBadge, when } from "./dom.js";

export const runRow = (run) => h("li", {}, h("a", { href: `#/runs/${run.id}` },
  h("span", { class: "what" }, run.task), runBadge(run), h("small", {}, run.url, " · ", when(run.created))));

async function paged(path, signal, row, ifEmpty) {
  const source = pages(path, signal), list = h("ul", { class: "rows" }), error = h("div", { role: "alert" });
  const button = h("button", { onclick: guarded(error, add) }, "Show older");
  async function add() {
    const { items, more } = (await source.next()).value;
    list.append(...items.map(row));
    button.hidden = !more;
  }
  await add();
  return list.children.length ? [list, error, button] : ifEmpty;
}

export async function runs(signal) {
  const none = empty("No runs yet", h("a", { href: "#/" }, "Give it a task"), ", or run a tasklet from the library.");
  return [heading("Runs"), await paged("runs", signal, runRow, none)];
}

export async function writes(signal) {
  const row = (entry) => h("li", {}, h("div", {}, h("span", { class: "what" }, entry.task), h("small", {}, when(entry.time)), changes(entry.write)));
  return [
    heading("Writes"),
    h("p", { class: "lead" }, "Every write that was sent, with the old values. One that stays “sent” has an unknown fate."),
    await paged("log", signal, row, empty("Nothing has been written", "A write is listed here before it leaves the browser.")),
  ];
}
