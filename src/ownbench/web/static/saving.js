// Sending what a person did, and keeping what they typed until it is saved.
const PATIENCE = 1500;

// The server's "no". `state` is how things stand, if the action was made on an outdated screen.
export class Refusal extends Error {
  constructor(status, text) {
    const body = text.startsWith("{") ? JSON.parse(text) : { error: text };
    super(body.error);
    Object.assign(this, { status, state: body.state });
  }
}

export async function fetchJson(path, options = {}) {
  // The server words its sentences and refusals in the page's language.
  const headers = { ...options.headers, "Accept-Language": document.documentElement.lang };
  const response = await fetch(`${location.pathname}/${path}`, { ...options, headers });
  const text = await response.text();
  if (!response.ok) throw new Refusal(response.status, text);
  return JSON.parse(text);
}

// Calls `slow` if no reply comes in time, and goes on waiting: a stalled server may still save it.
export async function post(path, body, slow, signal) {
  const timer = setTimeout(slow, PATIENCE);
  try {
    const headers = { "Content-Type": "application/json" };
    return await fetchJson(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  } finally {
    clearTimeout(timer);
  }
}

// Drafts outlast a reload and a closed tab. They are kept apart for each private link.
const draftKey = (name) => `draft ${location.pathname} ${name}`;

export const draft = (name) => localStorage.getItem(draftKey(name)) ?? "";

export function keepDraft(name, text) {
  try {
    if (text) localStorage.setItem(draftKey(name), text);
    else localStorage.removeItem(draftKey(name));
  } catch {
    // With the browser's storage full, the text is still in its field and can still be saved.
  }
}
