// The stored tasklets, and the form that runs one.

import { get } from "./api.js";
import { empty, field, filter, form, h, heading } from "./dom.js";
import { starter } from "./task.js";

const HINTS = { number: "A number.", period: "A day, month, quarter or year.", secret: "It is not stored. Leave it empty to use the service's own." };
const named = (name) => name.replaceAll("_", " ");

// A template, with its parameters marked.
const sentence = (text) => text.split(/(\{\{|\}\}|\{[^{}]*\})/).map((part, at) =>
  at % 2 === 0 ? part : part.length === 2 ? part[0] : h("var", {}, named(part.slice(1, -1).split("|")[0])));

export async function library(signal) {
  const rows = (await get("tasklets", signal)).map((each) => h("li", {}, h("a", { href: `#/library/${each.id}` },
    h("span", { class: "what" }, sentence(each.sentence)),
    h("span", { class: "badge" }, each.writes ? "writes" : "reads"),
    h("small", {}, `${each.url} · ${each.id}`))));
  return [
    heading("Library"),
    rows.length
      ? [filter("Search the tasklets", () => rows), h("ul", { class: "rows" }, rows)]
      : empty("No tasklets yet", "Each task that is done leaves a script here, to run again with other values. ", h("a", { href: "#/" }, "Give it a task"), "."),
  ];
}

function parameter({ name, type, options, default: learned }) {
  const input = h("input", {
    name, type: { date: "date", secret: "password" }[type] ?? "text", inputmode: type === "number" && "decimal",
    required: type !== "secret", value: learned, list: options.length > 0 && `options-${name}`, autocomplete: "off",
  });
  return [field(named(name), input, HINTS[type]), options.length > 0 && h("datalist", { id: `options-${name}` }, options.map((value) => h("option", { value })))];
}

export async function tasklet(signal, id) {
  const found = await get(`tasklets/${id}`, signal);
  const start = starter(`tasklets/${id}/runs`);
  const url = h("input", { type: "url", required: true, value: found.url });
  const submit = (data) => start({ values: Object.fromEntries([...data].filter(([, value]) => value)), url: url.value });
  return [
    heading(sentence(found.sentence)),
    h("p", { class: "lead" }, `${found.id}, revision ${found.revision}. `, found.writes ? "You see the change before it is made." : "It only reads."),
    form("Run", submit, found.parameters.map(parameter), field("Start URL", url)),
    h("h2", {}, "What it does"),
    h("pre", { class: "card", tabindex: "0" }, found.description),
  ];
}
