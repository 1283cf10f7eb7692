// Fields, and the work that a form or a button starts.

import { buttons, fill, h, notice } from "./dom.js";

let hints = 0;

export const alertBox = () => h("div", { role: "alert" });

export function field(label, input, hint) {
  const help = hint && h("small", { id: `hint-${++hints}` }, hint);
  if (help) input.setAttribute("aria-describedby", help.id);
  return h("div", { class: "field" }, h("label", {}, h("span", {}, label), input), help);
}

export function checkbox(label) {
  const input = h("input", { type: "checkbox" });
  return [input, h("label", { class: "check" }, input, label)];
}

// `options` are pairs of a value and its words.
export function select(options, chosen, attributes) {
  const items = options.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return h("select", attributes, items);
}

// Runs one piece of work at a time, and shows why it failed in `place`.
export function guarded(place, work) {
  let isBusy = false;
  return async (event) => {
    event?.preventDefault();
    if (isBusy) return;
    isBusy = true;
    const source = event?.submitter ?? event?.currentTarget;
    source?.setAttribute("aria-disabled", "true");
    fill(place);
    try {
      await work();
    } catch (error) {
      fill(place, notice("failed", error.message));
      place.scrollIntoView({ block: "nearest" });
    } finally {
      isBusy = false;
      source?.removeAttribute("aria-disabled");
    }
  };
}

export function button(text, place, work, attributes) {
  return h("button", { type: "button", onclick: guarded(place, work), ...attributes }, text);
}

export function form(action, submit, ...fields) {
  const error = alertBox();
  const send = h("button", { class: "primary" }, action);
  return h(
    "form",
    { class: "card", onsubmit: guarded(error, submit) },
    fields,
    error,
    buttons(send),
  );
}

// A form above the page, which closes once its work is done.
export function ask(title, action, submit, ...content) {
  const work = async () => {
    await submit();
    dialog.close();
  };
  const body = form(action, work, h("h2", {}, title), content);
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, body);
  const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  body.querySelector(".buttons").append(close);
  close.autofocus = !body.querySelector("input");
  document.querySelector("main").append(dialog);
  dialog.showModal();
}
