// Calls the service with the token, which stays in this tab's session storage.

const KEY = "trodden-token";
const PAGE = 50;

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => Boolean(sessionStorage.getItem(KEY));
export const keepToken = (token) => sessionStorage.setItem(KEY, token.trim());
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function send(path, { headers, ...options } = {}) {
  const authorization = `Bearer ${sessionStorage.getItem(KEY)?.replace(/[^!-~]/g, "?")}`;
  const response = await fetch(`api/${path}`, { ...options, headers: { authorization, ...headers } }).catch((error) => {
    throw error.name === "AbortError" ? error : new Refused(0, "The service does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The service answered ${response.status}.` }));
  throw new Refused(response.status, problem.detail);
}

export const get = async (path, signal) => (await send(path, { signal })).json();
export const picture = async (path, signal) => URL.createObjectURL(await (await send(path, { signal })).blob());

export async function post(path, body, key) {
  const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function* pages(path, signal) {
  for (let offset = 0; ; offset += PAGE) {
    const items = await get(`${path}?limit=${PAGE + 1}&offset=${offset}`, signal);
    yield { items: items.slice(0, PAGE), more: items.length > PAGE };
  }
}

// EventSource cannot send the token.
export async function* events(path, signal) {
  const reader = (await send(path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
