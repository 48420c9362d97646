// Requests to the server. An edit is kept in the browser until the server has it on its disk.

import { byId } from "./dom.js";

const KEPT = `partwise edit ${location.pathname} `;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.isConflict = status === 409;
  }
}

class Offline extends Error {}

let isOffline = false;

const keptKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(KEPT));

// The next edit would depend on the answer to the one that is waiting.
export const isStuck = () => isOffline && keptKeys().length > 0;

function setOffline(value) {
  isOffline = value;
  const fate = keptKeys().length
    ? "Your last edit is kept in this browser, and will be saved when the server is back."
    : "All your edits are saved.";
  const message = `The server does not answer. Start partwise annotate again. ${fate}`;
  Object.assign(byId("offline"), { textContent: value ? message : "", hidden: !value });
}

export async function request(path, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`api/${path}`, options).catch(() => null);
  // Another project's server may have taken the port, and it refuses our token.
  setOffline(!response || response.status === 403);
  if (isOffline) throw new Offline("The server does not answer.");
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: "the server failed; its terminal says why" }));
  throw new Refusal(`${error[0].toUpperCase()}${error.slice(1)}.`, response.status);
}

export const ask = async (path, body) => (await request(path, body)).json();

export async function insist(path, body) {
  for (;;) {
    try {
      return await ask(path, body);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await new Promise((resolve) => setTimeout(resolve, 700));
    }
  }
}

// The server knows an edit by its `request`, so sending it twice does no harm.
export async function edit(command) {
  const named = { request: crypto.randomUUID(), ...command };
  localStorage.setItem(KEPT + named.request, JSON.stringify(named));
  try {
    return await insist("edit", named);
  } finally {
    localStorage.removeItem(KEPT + named.request);
  }
}

// The edits of a page that was closed while the server was away.
export const keptEdits = () => keptKeys().map((key) => JSON.parse(localStorage.getItem(key)));
