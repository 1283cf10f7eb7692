// Shows the view that the address names.

import { forgetToken, get, keepToken, service, token } from "./api.js";
import { batchesView, uploadView } from "./batches.js";
import { fill, h, heading, notice, number } from "./dom.js";
import { field, form } from "./forms.js";
import { inboxView, planView } from "./inbox.js";
import { libraryView } from "./library.js";
import { ignoreRefusal, watch } from "./live.js";
import { logView } from "./log.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";
import { sitesView } from "./sites.js";
import { taskView } from "./task.js";
import { taskletView } from "./tasklet.js";

// For each section, its list and the view of one item.
const VIEWS = new Map([
  ["", [taskView]],
  ["inbox", [inboxView, planView]],
  ["runs", [runsView, runView]],
  ["library", [libraryView, taskletView]],
  ["batches", [batchesView, uploadView]],
  ["log", [logView]],
  ["sites", [sitesView]],
]);
const TOKEN_MARK = "#token=";

const main = document.querySelector("main");
const waiting = document.querySelector("#waiting");
const connection = document.querySelector("#connection");
const signOut = document.querySelector("#sign-out");
let leaving = new AbortController();
let isSigningIn = false;
let isUnreached = false;

function signInView(wasRefused) {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    autofocus: true,
  });
  async function submit() {
    keepToken(input.value.split(TOKEN_MARK).at(-1).trim());
    await get("setup");
    await show();
  }
  const hint =
    "The address or the token that trodden serve printed, or the value of TRODDEN_TOKEN.";
  return [
    heading("Sign in"),
    wasRefused && notice("unsure", "The service has another token now, as after a restart."),
    form("Sign in", submit, field("Token", input, hint)),
  ];
}

function failureView(error) {
  return [
    heading(error.status === 404 ? "Not found" : "Something went wrong"),
    notice("failed", error.message),
    h("button", { onclick: show }, "Try again"),
  ];
}

function setTitle() {
  const count = waiting.hidden ? "" : `(${waiting.textContent}) `;
  document.title = `${count}${main.querySelector("h1")?.textContent ?? "Loading"} · trodden`;
}

function present(content) {
  fill(main, content).ariaBusy = false;
  signOut.hidden = isSigningIn;
  setTitle();
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main.querySelector("h1")).focus();
}

function leave() {
  leaving.abort();
  leaving = new AbortController();
  return leaving.signal;
}

function showSignIn(wasRefused = false) {
  leave();
  isSigningIn = true;
  waiting.hidden = true;
  present(signInView(wasRefused));
}

async function watchInbox(signal) {
  const load = async () => (await get("inbox?limit=1", signal).catch(ignoreRefusal))?.count;
  const refresh = await watch(signal, load, (count) => {
    if (count === undefined) return;
    waiting.hidden = count === 0;
    waiting.textContent = number(count);
    setTitle();
  });
  service.addEventListener("changed", refresh, { signal });
}

async function show() {
  if (location.hash.startsWith(TOKEN_MARK)) {
    keepToken(location.hash.slice(TOKEN_MARK.length));
    history.replaceState(null, "", "#/");
  }
  if (!token()) return showSignIn();
  const signal = leave();
  const [path, query] = location.hash.split("?");
  const [section = "", id] = path.split(/[/\\]/).slice(1);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  const view = VIEWS.get(section)?.[id ? 1 : 0];
  isSigningIn = false;
  main.ariaBusy = true;
  watchInbox(signal);
  let content = failureView({ status: 404, message: "There is no such page." });
  let fault = null;
  try {
    if (view) content = await view({ signal, id, query: new URLSearchParams(query), reload: show });
  } catch (error) {
    fault = error;
    content = failureView(error);
  }
  if (signal.aborted) return;
  if (fault?.status === 0) service.addEventListener("reached", show, { signal, once: true });
  present(content);
}

function noteConnection(isLost) {
  if (isLost === isUnreached) return;
  isUnreached = isLost;
  const text = "The service does not answer, so what you see may be out of date. Trying again…";
  fill(connection, isLost && notice("unsure", text));
}

service.addEventListener("reached", () => noteConnection(false));
service.addEventListener("unreached", () => noteConnection(true));
service.addEventListener("refused", () => {
  forgetToken();
  if (!isSigningIn) showSignIn(true);
});
signOut.addEventListener("click", () => {
  forgetToken();
  showSignIn();
});
// Another tab has signed in or out.
addEventListener("storage", () => {
  if (isSigningIn === Boolean(token())) show();
});
addEventListener("hashchange", show);
show();
