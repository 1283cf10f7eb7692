// Calls the service with the token, which this browser keeps until its user signs out.

const KEY = "trodden-token";

// It fires "reached", "unreached", "refused" (for the token) and "changed" (a run or a plan has).
export const service = new EventTarget();

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const token = () => localStorage.getItem(KEY);
export const keepToken = (text) => localStorage.setItem(KEY, text);
export const forgetToken = () => localStorage.removeItem(KEY);

const fire = (name) => service.dispatchEvent(new Event(name));

// A reply may also break off while its body is read.
async function reaching(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    fire("unreached");
    throw new Refused(0, "The service does not answer. Is it still running?");
  }
}

async function send(path, { headers, ...options } = {}) {
  const sent = token();
  const authorization = `Bearer ${sent?.replace(/[^!-~]/g, "?")}`;
  const response = await fetch(`api/${path}`, {
    ...options,
    headers: { authorization, ...headers },
  });
  fire("reached");
  if (response.ok) return response;
  if (response.status === 401) {
    if (sent === token()) fire("refused");
    throw new Refused(401, "That is not this service's token.");
  }
  const problem = await response.json().catch(() => ({}));
  throw new Refused(response.status, problem.detail ?? `The service answered ${response.status}.`);
}

export function get(path, signal) {
  return reaching(async () => (await send(path, { signal })).json());
}

export function getBlob(path, signal) {
  return reaching(async () => (await send(path, { signal })).blob());
}

export async function post(path, body = {}, key = null) {
  const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  const reply = await reaching(async () => (await send(path, options)).json());
  fire("changed");
  return reply;
}

export async function remove(path) {
  await reaching(() => send(path, { method: "DELETE" }));
  fire("changed");
}

// Starts a run and shows it. Sending the same again after a lost reply starts no second run.
export function starter(path) {
  const keys = new Map();
  return async (body = {}) => {
    const text = JSON.stringify(body);
    if (!keys.has(text)) keys.set(text, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    const run = await post(path, body, keys.get(text));
    location.hash = `#/runs/${run.id}`;
  };
}

// A link cannot send the token, so the file is fetched first.
export async function download(path, name) {
  const href = URL.createObjectURL(await getBlob(path));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// Nor can EventSource. It returns when the stream ends.
export async function readEvents(path, after, signal, heard) {
  const response = await reaching(() =>
    send(path, { signal, headers: { "last-event-id": after } }),
  );
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const { done, value } = await reaching(() => reader.read());
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("data:")) heard(JSON.parse(line.slice("data:".length)));
    }
  }
}
