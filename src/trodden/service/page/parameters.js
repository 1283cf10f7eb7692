// The form that runs a tasklet, with a fitting input for each type of parameter.

import { starter } from "./api.js";
import { h, named } from "./dom.js";
import { field, form, select } from "./forms.js";
import { urlField } from "./task.js";

const INPUTS = {
  number: { type: "number", step: "any" },
  integer: { type: "number", step: 1 },
  date: { type: "date", max: "9999-12-31" },
  datetime: { type: "datetime-local", max: "9999-12-31T23:59" },
  secret: { type: "password", required: false },
  file: { type: "file", disabled: true },
};
const HINTS = {
  period: "A day, month, quarter or year.",
  list: "One item on each line.",
  secret: "It is not stored. Leave it empty to use the service's own.",
  file: "The service uploads no files. Run this tasklet from the command line.",
};

// A stored list has its items between commas, and in quotes if any of them has a comma.
function linesOf(list) {
  const quoted = [...list.matchAll(/"([^"]+)"/g)].map((match) => match[1]);
  return (list.startsWith('"') ? quoted : list.split(", ")).join("\n");
}

function inputFor(parameter, value) {
  const required = !parameter.optional;
  const nothing = ["", required ? "Choose…" : "(none)"];
  if (parameter.choices.length > 0) {
    const choices = parameter.choices.map((choice) => [choice, choice]);
    return select([nothing, ...choices], value, { required });
  }
  if (parameter.type === "boolean") {
    return select([nothing, ["True", "Yes"], ["False", "No"]], value, { required });
  }
  if (parameter.type === "list") return h("textarea", { required, rows: 3 }, linesOf(value ?? ""));
  const list = parameter.options.length > 0 && `options-${parameter.name}`;
  const placeholder = parameter.default && `Such as ${parameter.default}`;
  return h("input", {
    required,
    value,
    list,
    placeholder,
    autocomplete: "off",
    ...INPUTS[parameter.type],
  });
}

// Returns the field's nodes, and a function that gives its text, or "" if it is empty.
export function parameterField(parameter, value, label = named(parameter.name)) {
  const input = inputFor(parameter, value);
  const options = parameter.options.map((option) => h("option", { value: option }));
  const nodes = [
    field(parameter.optional ? `${label} (optional)` : label, input, HINTS[parameter.type]),
    options.length > 0 && h("datalist", { id: `options-${parameter.name}` }, options),
  ];
  // The line break keeps a single item with a comma in it whole.
  const text = () => (parameter.type === "list" && input.value ? `${input.value}\n` : input.value);
  return { nodes, text };
}

// `earlier` is a run to be done again. A tasklet that writes never starts from learned values.
export function taskletForm(tasklet, origins, action, earlier = null) {
  const start = starter(`tasklets/${tasklet.id}/runs`);
  const fields = tasklet.parameters.map((parameter) => {
    const learned = tasklet.writes ? null : parameter.default;
    const value = earlier ? earlier.values[parameter.name] : learned;
    return { name: parameter.name, ...parameterField(parameter, value) };
  });
  const [url, urlNodes] = urlField(origins, earlier?.url ?? tasklet.url);

  function submit() {
    const given = fields.filter(({ text }) => text()).map(({ name, text }) => [name, text()]);
    return start({ values: Object.fromEntries(given), url: url.value });
  }
  return form(
    action,
    submit,
    h(
      "div",
      { class: "fields" },
      fields.map(({ nodes }) => nodes),
    ),
    urlNodes,
  );
}
