// The list of stored tasklets.

import { badge, dotted, empty, h, heading, link, sentence, siteOf } from "./dom.js";
import { liveList, rows } from "./paging.js";

export function marksOf(tasklet) {
  const marks = [
    tasklet.draft && badge("unsure", "draft"),
    tasklet.pinned && badge("done", "pinned"),
    badge(tasklet.writes ? "writes" : "reads"),
  ];
  return h("span", { class: "badges" }, marks);
}

// `section` is where its link leads.
export function taskletRows(section) {
  return rows((tasklet) => {
    const parts = [
      h("span", { class: "what" }, sentence(tasklet.sentence)),
      marksOf(tasklet),
      h("small", {}, dotted(siteOf(tasklet.url), tasklet.id, tasklet.summary)),
    ];
    return h("li", {}, link(`#/${section}/${tasklet.id}`, parts));
  });
}

export function noTasklets() {
  const advice = "Each task that is done leaves a program here, to run again with other values. ";
  return empty("No tasklets yet", advice, link("#/", "Give it a task"), ".");
}

export async function libraryView({ signal, query }) {
  const options = { path: "tasklets", query, render: taskletRows("library"), none: noTasklets() };
  const list = await liveList(signal, options);
  return [
    heading("Library"),
    h("div", { class: "tools" }, list.searchBox("Search the tasklets")),
    list.nodes,
  ];
}
