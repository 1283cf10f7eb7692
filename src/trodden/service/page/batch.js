// A batch as a run: its preview, its progress, and the result of each row.

import {
  badge,
  bullets,
  buttons,
  counted,
  facts,
  h,
  muted,
  named,
  number,
  section,
  siteOf,
  table,
} from "./dom.js";
import { alertBox, select } from "./forms.js";
import { liveList } from "./paging.js";
import { resultCard, tableButtons, undoButton } from "./result.js";
import { inBrief, oneWrite } from "./writes.js";

const STATUSES = {
  pending: "not run",
  held: "previewed",
  done: "done",
  failed: "failed",
  rejected: "refused",
  partial: "partial",
  unknown: "unknown",
};
// Something was sent for these, so only a person may run them again.
const UNDECIDED = ["unknown", "partial", "rejected"];

const sum = (counts, names) => names.reduce((total, name) => total + (counts[name] ?? 0), 0);

function tally({ counts }) {
  const marks = Object.entries(counts).map(([status, count]) =>
    badge(status, `${number(count)} ${STATUSES[status]}`),
  );
  return h("p", { class: "badges" }, marks);
}

function preview({ batch, plan }, action) {
  const columns = Object.entries(batch.columns).map(([name, header]) => [
    named(name),
    `from the column “${header}”`,
  ]);
  const approve = action(
    `Approve ${counted(batch.left, "row")}`,
    "approve",
    { plan: plan.id },
    { class: "primary" },
  );
  return h(
    "section",
    { class: "card plan" },
    h("h2", {}, "This batch waits for you"),
    muted(
      `Your approval is for ${counted(batch.left, "row")} on ${batch.sites.map(siteOf).join(", ")}.`,
    ),
    facts(columns),
    bullets(batch.notes, "doubts"),
    plan.write.method && [
      h("h3", {}, "The first row, played up to its write"),
      oneWrite(plan.write),
    ],
    buttons(approve, action("Cancel", "cancel")),
  );
}

function progress({ batch, state }, action) {
  const total = sum(batch.counts, Object.keys(STATUSES));
  const bar = h("progress", {
    max: total,
    value: total - batch.left,
    "aria-label": "Rows that have ended",
  });
  const title = state === "queued" ? "Waiting for a free worker" : "Working";
  return resultCard("running", title, bar, tally(batch), buttons(action("Cancel", "cancel")));
}

function titleOf({ counts }) {
  const total = sum(counts, Object.keys(STATUSES));
  if (counts.done === total)
    return total === 1 ? "The row is done" : `All ${number(total)} rows are done`;
  if (sum(counts, ["done", ...UNDECIDED]) === 0) return "Nothing was changed";
  return `${number(counts.done ?? 0)} of ${counted(total, "row")} done`;
}

export async function batchViewer({ id }, signal) {
  const decisions = new Map();

  function decision({ row, status }) {
    if (!UNDECIDED.includes(status)) return null;
    const options = [
      ["", "Leave it"],
      ["mark_done", "Mark as done"],
      ["retry", "Send it again"],
    ];
    const onchange = ({ target }) => decisions.set(row, target.value);
    return select(options, decisions.get(row), {
      "aria-label": `Decide row ${row}`,
      "data-key": row,
      onchange,
    });
  }

  function cells(result) {
    const isPlain = ["done", "held"].includes(result.status) && result.writes.length > 0;
    const details = isPlain ? result.writes.map(inBrief) : h("small", {}, result.message);
    return [
      result.row,
      [h("div", {}, result.task), details],
      [badge(result.status, STATUSES[result.status]), decision(result)],
    ];
  }

  const render = (results) =>
    h(
      "div",
      { class: "card numbered results" },
      table(["Row", "Task", "Status"], results.map(cells)),
    );
  const list = await liveList(signal, { path: `runs/${id}/rows`, render });
  const onchange = ({ target }) => list.narrow({ status: target.value });
  const filter = select([["", "All rows"], ...Object.entries(STATUSES)], "", {
    "aria-label": "Show the rows",
    onchange,
  });

  function decided() {
    const rowsFor = (choice) =>
      [...decisions.keys()].filter((row) => decisions.get(row) === choice);
    return { mark_done: rowsFor("mark_done"), retry: rowsFor("retry") };
  }

  function ending(run, action) {
    const { batch, outcome } = run;
    const error = alertBox();
    const undecided = sum(batch.counts, UNDECIDED);
    const advice =
      "A write was sent for some rows without proof. Look at the site, decide each one below, and go on.";
    const isStopped = run.state === "ended" && outcome.status === "failed";
    return resultCard(
      run.state === "cancelled" ? "cancelled" : outcome.status,
      titleOf(batch),
      isStopped && h("p", { class: "message" }, outcome.message),
      tally(batch),
      bullets(batch.notes, "doubts"),
      undecided > 0 && h("p", {}, advice),
      error,
      buttons(
        batch.left + undecided > 0 &&
          action("Go on with the rest", "resume", decided, { class: "primary" }),
        tableButtons(run, `${batch.file.replace(/\.\w+$/, "")}.results`, error),
        batch.counts.done > 0 && undoButton(run, error, "Undo the batch"),
      ),
    );
  }

  function summary(run, action) {
    list.refresh();
    if (run.state === "ended" || run.state === "cancelled") return ending(run, action);
    decisions.clear();
    return run.plan ? preview(run, action) : progress(run, action);
  }

  return { summary, rows: section("Rows", h("div", { class: "tools" }, filter), list.nodes) };
}
