// What became of a run, in plain words.

import { download, starter } from "./api.js";
import {
  bullets,
  buttons,
  counted,
  facts,
  h,
  link,
  muted,
  named,
  scrolling,
  table,
} from "./dom.js";
import { alertBox, button } from "./forms.js";
import { pagedItems } from "./paging.js";
import { planContent } from "./plan.js";
import { allWrites } from "./writes.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines" };

export function resultCard(state, title, ...content) {
  return h("section", { class: "card result", "data-state": state }, h("h2", {}, title), content);
}

export function tableButtons(run, name, error) {
  return Object.entries(FORMATS).map(([format, label]) => {
    const save = () => download(`runs/${run.id}/table?format=${format}`, `${name}.${format}`);
    return button(`Download ${label}`, error, save);
  });
}

export function undoButton(run, error, label = "Undo") {
  return button(label, error, starter(`runs/${run.id}/undo`));
}

const has = (writes, state) => writes.some((write) => write.state === state);

// Only a run that the service's end cut short is unsure without having reached a solver.
function mayHaveWritten({ outcome, has_written }) {
  return (
    outcome.status !== "done" && (has_written || (outcome.status === "unsure" && !outcome.tier))
  );
}

const toTheLog = () => h("p", {}, link("#/log", "See in the log what was sent"));

function titleOf(run, sent) {
  const { outcome } = run;
  if (has(sent, "sent")) return "A write was sent, and is not confirmed";
  if (has(sent, "confirmed"))
    return outcome.status === "done" ? "The change is made" : "Only a part is made";
  if (has(sent, "rejected")) return "The site refused the change";
  if (mayHaveWritten(run)) return "A write may have been sent";
  if (outcome.data) return counted(outcome.data.length, "row");
  if (outcome.answer) return "The answer";
  if (outcome.status === "unsure") return "Not sure, so no write was sent";
  return outcome.status === "done" ? "Done, with nothing changed" : "This run changed nothing";
}

function readBack(sent) {
  if (has(sent, "sent")) return "It could not confirm the change.";
  if (has(sent, "confirmed")) return "The site was opened afresh, and it shows the change.";
  return "The site does not show the change.";
}

function dataTable(data) {
  const header = [...new Set(data.flatMap(Object.keys))];
  const cells = (row) => header.map((name) => [row[name] ?? ""].flat().join("; "));
  return pagedItems(data, (shown) =>
    scrolling("The rows", "data", table(header, shown.map(cells))),
  );
}

function answerOf({ answer }) {
  if (answer.length > 1) return pagedItems(answer, (shown) => bullets(shown));
  return h("p", { class: "answer" }, answer[0] ?? "An empty list");
}

function fileButtons(run, error) {
  return run.outcome.downloads.map((path, place) => {
    const name = path.split(/[\\/]/).at(-1);
    return button(`Download ${name}`, error, () =>
      download(`runs/${run.id}/downloads/${place + 1}`, name),
    );
  });
}

function cancelled({ declined, has_written }) {
  if (has_written) return resultCard("partial", "Cancelled, with a part of it made", toTheLog());
  if (!declined)
    return resultCard(
      "cancelled",
      "Nothing was changed",
      muted("The run was cancelled before any write."),
    );
  return resultCard(
    "cancelled",
    "Nothing was changed",
    muted("This plan was declined, and none of it was sent."),
    h(
      "div",
      { class: "declined" },
      declined.reads.length > 0
        ? bullets(declined.reads)
        : planContent({ ...declined, outstanding: "" }),
    ),
  );
}

export function result(run) {
  if (run.state === "cancelled") return cancelled(run);
  const { outcome } = run;
  const error = alertBox();
  const sent = outcome.writes.filter((write) => write.state !== "held");
  const isRead = sent.length === 0 && Boolean(outcome.answer || outcome.data);
  const speaksForItself = outcome.status === "done" && (isRead || sent.length > 0);
  const subject = Object.entries(run.values).map(([name, value]) => [named(name), value]);
  const actions = [
    outcome.data && tableButtons(run, `rows-${run.id}`, error),
    fileButtons(run, error),
    has(sent, "confirmed") && undoButton(run, error),
  ];
  return resultCard(
    outcome.status,
    titleOf(run, sent),
    !speaksForItself && h("p", { class: "message" }, outcome.message),
    outcome.answer && answerOf(outcome),
    sent.length > 0 && allWrites(sent),
    isRead &&
      facts([
        ...subject,
        outcome.final_url && ["Read at", outcome.final_url],
        ["Changed", "Nothing"],
      ]),
    sent.length > 0 && facts([["Read-back", readBack(sent)]]),
    outcome.data && dataTable(outcome.data),
    sent.length === 0 && mayHaveWritten(run) && toTheLog(),
    error,
    buttons(actions),
  );
}
