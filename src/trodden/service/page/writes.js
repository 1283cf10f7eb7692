// Writes, with their old and new values.

import { badge, h, table } from "./dom.js";
import { pagedItems } from "./paging.js";

const STATES = {
  confirmed: "confirmed",
  sent: "sent, not confirmed",
  rejected: "refused by the site",
};

const absent = (text) => h("span", { class: "muted" }, text);
const oldValue = ({ old }) => (old ? h("del", {}, old) : absent("empty"));

function newValue(change) {
  if (change.new === null) return absent("removed");
  return change.new ? h("ins", {}, change.new) : absent("empty");
}

const requestOf = (write) => h("code", {}, `${write.method} ${write.url}`);
export const writeBadge = (write) =>
  write.state !== "held" && badge(write.state, STATES[write.state]);

export function oneWrite(write) {
  const values = write.changes.map((change) => [change.field, oldValue(change), newValue(change)]);
  return h(
    "div",
    { class: "write" },
    h("p", {}, write.record && h("strong", {}, write.record), requestOf(write), writeBadge(write)),
    values.length > 0 && table(["Field", "Old", "New"], values),
  );
}

export function inBrief(write) {
  if (write.changes.length === 0) return requestOf(write);
  return write.changes.map((change) =>
    h("span", { class: "change" }, `${change.field}: `, oldValue(change), " → ", newValue(change)),
  );
}

// One write in full, or a set of them as a list.
export function allWrites(writes) {
  if (writes.length === 1) return oneWrite(writes[0]);
  const row = (offset) => (write, place) => [
    offset + place + 1,
    h("strong", {}, write.record),
    [inBrief(write), writeBadge(write)],
  ];
  const render = (shown, offset) => table(["No.", "Record", "Change"], shown.map(row(offset)));
  return h("div", { class: "numbered" }, pagedItems(writes, render));
}
