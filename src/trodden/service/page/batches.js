// The list of batches, and the form that uploads a sheet and matches its columns.

import { get, post, starter } from "./api.js";
import { fill, folded, h, heading, lead, muted, named, section, sentence } from "./dom.js";
import { alertBox, checkbox, field, form, guarded, select } from "./forms.js";
import { noTasklets, taskletRows } from "./library.js";
import { liveList, rows } from "./paging.js";
import { parameterField } from "./parameters.js";
import { runRow } from "./runs.js";
import { urlField } from "./task.js";

const MAX_BYTES = 20_000_000;
const [COLUMN, SHARED] = ["column:", "shared"];
const ENCODINGS = [
  ["utf-8", "UTF-8"],
  ["cp1252", "Excel's plain CSV (Windows-1252)"],
  ["utf-16", "Excel's Unicode Text (UTF-16)"],
];
const DATES = [
  ["", "Ask if in doubt"],
  ["dmy", "Day first: 31/12/2026"],
  ["mdy", "Month first: 12/31/2026"],
];
const DECIMALS = [
  ["", "Ask if in doubt"],
  ["point", "Point: 1,250.50"],
  ["comma", "Comma: 1.250,50"],
];

export async function batchesView({ signal, query }) {
  const labels = ["Show newer", "Show older"];
  const none = muted("No sheet has been uploaded yet.");
  const [tasklets, batches] = await Promise.all([
    liveList(signal, {
      path: "tasklets",
      size: 5,
      render: taskletRows("batches"),
      none: noTasklets(),
    }),
    liveList(signal, {
      path: "runs",
      fixed: { kind: "batch" },
      query,
      labels,
      render: rows(runRow),
      none,
    }),
  ]);
  const search = h("div", { class: "tools" }, tasklets.searchBox("Search the tasklets"));
  return [
    heading("Batches"),
    lead("A batch runs one tasklet for each row of a sheet, after one preview and one approval."),
    section("Choose a tasklet for a new batch", search, tasklets.nodes),
    section("Earlier batches", batches.nodes),
  ];
}

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error("The file cannot be read. Choose it again."));
    reader.readAsDataURL(file);
  });
}

const columnOptions = (header) => header.map((name) => [COLUMN + name, name]);

function columnOf(choice) {
  return choice.value.startsWith(COLUMN) ? choice.value.slice(COLUMN.length) : null;
}

// Where one parameter's values come from: a column, or one value for every row.
function source(parameter, found) {
  const name = named(parameter.name);
  const mayLack = parameter.optional || parameter.type === "secret";
  const options = [
    ["", mayLack ? "(none)" : "Choose…"],
    ...columnOptions(found.header),
    [SHARED, "One value for every row…"],
  ];
  const shared = parameterField(parameter, null, `${name} in every row`);
  const place = h("div");
  const onchange = () => fill(place, choice.value === SHARED && shared.nodes);
  const choice = select(options, COLUMN + found.columns[parameter.name], {
    required: !mayLack,
    onchange,
  });
  return {
    name: parameter.name,
    node: h("div", {}, field(`Column for ${name}`, choice), place),
    column: () => columnOf(choice),
    value: () => choice.value === SHARED && shared.text(),
  };
}

function matchingForm(tasklet, origins, upload, found) {
  const start = starter(`tasklets/${tasklet.id}/batches`);
  const sources = tasklet.parameters.map((parameter) => source(parameter, found));
  const [url, urlNodes] = urlField(origins, tasklet.url);
  const urlColumn = select([["", "(none)"], ...columnOptions(found.header)]);
  const [dates, decimal] = [select(DATES), select(DECIMALS)];
  const [skip, skipNode] = checkbox("Skip the bad rows, and run the others");
  const [afresh, afreshNode] = checkbox("Start afresh: also run the rows that were done earlier");

  function given(part) {
    const pairs = sources.map((source) => [source.name, source[part]()]);
    return Object.fromEntries(pairs.filter(([, text]) => text));
  }

  function submit() {
    return start({
      ...upload,
      columns: given("column"),
      values: given("value"),
      url: url.value,
      url_column: columnOf(urlColumn),
      dates: dates.value || null,
      decimal: decimal.value || null,
      skip_bad_rows: skip.checked,
      afresh: afresh.checked,
    });
  }

  return form(
    "Check and preview",
    submit,
    h("h2", {}, "Match the columns"),
    h(
      "div",
      { class: "fields" },
      sources.map(({ node }) => node),
    ),
    h("div", { class: "fields" }, field("Order of dates", dates), field("Decimal mark", decimal)),
    urlNodes,
    skipNode,
    folded("More options", false, field("Column with each row's start URL", urlColumn), afreshNode),
  );
}

export async function uploadView({ signal, id }) {
  const [tasklet, { origins }] = await Promise.all([
    get(`tasklets/${id}`, signal),
    get("setup", signal),
  ]);
  const error = alertBox();
  const [sheets, matching] = [h("div"), h("div")];
  let sheet = null;

  const read = guarded(error, async () => {
    fill(matching);
    const [file] = input.files;
    if (!file) return;
    if (file.size > MAX_BYTES)
      throw new Error(`${file.name} is larger than 20 MB, the limit for a batch: split it.`);
    const upload = {
      name: file.name,
      content: await base64Of(file),
      encoding: encoding.value,
      sheet,
    };
    const found = await post(`tasklets/${id}/columns`, upload);
    if (!sheet && found.sheets.length > 1) fill(sheets, sheetField(found));
    fill(
      matching,
      matchingForm(tasklet, origins, { ...upload, sheet: found.sheet || null }, found),
    );
  });

  function sheetField(found) {
    function onchange({ target }) {
      sheet = target.value;
      read();
    }
    return field(
      "Sheet of the workbook",
      select(
        found.sheets.map((name) => [name, name]),
        found.sheet,
        { onchange },
      ),
    );
  }

  function onchange() {
    sheet = null;
    fill(sheets);
    read();
  }

  const input = h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx,.xlsm,.jsonl,.ndjson",
    onchange,
  });
  const encoding = select(ENCODINGS, "utf-8", { onchange });
  const fields = [
    field("File", input, "CSV, Excel or JSON Lines, up to 20 MB."),
    field("Encoding of a text file", encoding),
    sheets,
  ];
  return [
    heading("New batch: ", sentence(tasklet.sentence)),
    lead(
      "Every row is checked first. You then see a preview, and nothing is written until you approve it.",
    ),
    h("div", { class: "card" }, h("div", { class: "fields" }, fields), error),
    matching,
  ];
}
