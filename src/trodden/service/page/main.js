// Shows the view that the address names.

import { get, hasToken, keepToken } from "./api.js";
import { field, fill, form, h, heading } from "./dom.js";
import { library, tasklet } from "./library.js";
import { runs, writes } from "./lists.js";
import { run } from "./run.js";
import { sites } from "./sites.js";
import { newTask } from "./task.js";

const VIEWS = { "": [newTask], runs: [runs, run], library: [library, tasklet], sites: [sites], writes: [writes] };
const main = document.querySelector("main");
let leaving = new AbortController();

function signIn() {
  const submit = async (data) => {
    keepToken(data.get("token"));
    await get("setup").catch((error) => { throw error.status === 401 ? new Error("That is not this service's token.") : error; });
    await show();
  };
  const input = h("input", { name: "token", type: "password", required: true, autocomplete: "off", autofocus: true });
  return [heading("Sign in"), form("Sign in", submit, field("Token", input, "The value of TRODDEN_TOKEN, or the one that trodden serve printed."))];
}

function failure(error) {
  return [
    heading(error.status === 404 ? "Not found" : "Something went wrong"),
    h("p", { class: "notice", "data-state": "failed", role: "alert" }, error.message),
    h("button", { onclick: show }, "Try again"),
  ];
}

async function show() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#/");
  }
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [section = "", id] = location.hash.split("/").slice(1);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  const view = Object.hasOwn(VIEWS, section) && VIEWS[section][id ? 1 : 0];
  let content;
  main.ariaBusy = true;
  try {
    content = !hasToken() ? signIn() : view ? await view(signal, encodeURIComponent(id)) : failure({ status: 404, message: "There is no such page." });
  } catch (error) {
    content = error.status === 401 ? signIn() : failure(error);
  }
  if (signal.aborted) return;
  fill(main, content).ariaBusy = false;
  document.title = `${main.querySelector("h1").textContent} · trodden`;
  (main.querySelector("[autofocus]") ?? main.querySelector("h1")).focus();
}

addEventListener("hashchange", show);
show();
