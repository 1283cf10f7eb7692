// One tasklet: its form, its program and revisions, its record, and what can be done with it.

import { download, get, post, remove } from "./api.js";
import {
  buttons,
  counted,
  dotted,
  facts,
  fill,
  folded,
  h,
  heading,
  lead,
  muted,
  notice,
  number,
  section,
  sentence,
  when,
} from "./dom.js";
import { alertBox, ask, button, field, select } from "./forms.js";
import { marksOf } from "./library.js";
import { liveList, rows } from "./paging.js";
import { taskletForm } from "./parameters.js";
import { listing } from "./plan.js";
import { runRow } from "./runs.js";

const DRAFT = "This is a draft: it has not been carried out yet, so no sentence is matched to it.";
const DIFF_MARKS = { "+": "added", "-": "removed", "@": "place" };
const FORMATS = [
  ["tasklet", "Tasklet file"],
  ["script", "Playwright script"],
  ["pytest", "pytest test"],
];

function askForName({ id }) {
  const input = h("input", { required: true, maxlength: 70, value: id, autocomplete: "off" });
  async function rename() {
    const renamed = await post(`tasklets/${id}/rename`, { id: input.value.trim() });
    location.replace(`#/library/${renamed.id}`);
  }
  const hint = "Letters, digits, - and _. The old id goes on working.";
  ask("Rename the tasklet", "Rename", rename, field("New id", input, hint));
}

function askForFormat({ id }) {
  const format = select(FORMATS);
  function save() {
    const module = id.replaceAll("-", "_");
    const stem = { tasklet: id, script: module, pytest: `test_${module}` }[format.value];
    return download(`tasklets/${id}/export?format=${format.value}`, `${stem}.py`);
  }
  const hint = "A script or a test runs without trodden, and asks for no approval.";
  ask("Export the tasklet", "Download", save, field("Format", format, hint));
}

function askToRemove({ id }) {
  async function forget() {
    await remove(`tasklets/${id}`);
    location.replace("#/library");
  }
  const warning = h(
    "p",
    {},
    `${id} goes for good, with its revisions and any plan of it that waits.`,
  );
  ask("Remove the tasklet?", "Remove it", forget, warning);
}

function tools(tasklet, marks) {
  const error = alertBox();
  const pinLabel = () => (tasklet.pinned ? "Unpin" : "Pin");
  const pin = button(pinLabel(), error, async () => {
    tasklet = await post(`tasklets/${tasklet.id}/pin`, { pinned: !tasklet.pinned });
    pin.textContent = pinLabel();
    fill(marks, marksOf(tasklet));
  });
  const asking = (label, open) => h("button", { onclick: () => open(tasklet) }, label);
  const batch = h("a", { class: "button", href: `#/batches/${tasklet.id}` }, "Run for a sheet");
  const all = [
    tasklet.parameters.length > 0 && batch,
    pin,
    asking("Rename", askForName),
    asking("Export", askForFormat),
    asking("Remove", askToRemove),
  ];
  return [h("div", { class: "toolbar" }, buttons(all)), error];
}

function record(tasklet) {
  const counts = Object.entries(tasklet.runs).map(([name, count]) => `${number(count)} ${name}`);
  return facts([
    ["Successes", `${counted(tasklet.successes, "single run")}, from here or elsewhere`],
    ["In this service", counts.join(", ") || "No run yet"],
    ["Stored", when(tasklet.created)],
    ["Last used or changed", when(tasklet.used)],
  ]);
}

function revision({ revision, diff }, place) {
  const lines = diff.map((text) => ({ text, mark: DIFF_MARKS[text[0]] }));
  const title = `Revision ${revision}`;
  return folded(title, place === 0, listing(`What ${title.toLowerCase()} changed`, lines));
}

export async function taskletView({ signal, id }) {
  const [tasklet, revisions, { origins }] = await Promise.all([
    get(`tasklets/${id}`, signal),
    get(`tasklets/${id}/revisions`, signal),
    get("setup", signal),
  ]);
  const labels = ["Show newer", "Show older"];
  const fixed = { tasklet: tasklet.id };
  const runs = await liveList(signal, {
    path: "runs",
    fixed,
    size: 5,
    labels,
    render: rows(runRow),
  });
  const marks = h("span", {}, marksOf(tasklet));
  const lines = tasklet.description.trimEnd().split("\n");
  return [
    heading(sentence(tasklet.sentence)),
    lead(marks, " ", dotted(tasklet.id, `revision ${tasklet.revision}`, tasklet.summary)),
    tasklet.draft && notice("unsure", DRAFT),
    tools(tasklet, marks),
    taskletForm(tasklet, origins, "Run"),
    section(
      "Program",
      listing(
        "The program",
        lines.map((text, place) => ({ text, number: place + 1 })),
      ),
    ),
    section(
      "Revisions",
      revisions.length > 0 ? revisions.map(revision) : muted("It has not been revised."),
    ),
    section("Record", record(tasklet), runs.nodes),
  ];
}
