// All that a page shows follows from its address, so that back, reload and bookmarks work.
import { element } from "./page.js";

export const here = () => new URLSearchParams(location.search);

// This address with some parameters replaced. A list repeats its key, and a blank removes it.
export function changed(changes) {
  const params = here();
  for (const [key, value] of Object.entries(changes)) {
    params.delete(key);
    for (const each of [value].flat().filter(Boolean)) params.append(key, each);
  }
  return `?${params}`;
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("popstate"));
}

export const narrow = (changes, how) => go(changed({ page: null, ...changes }), how);

export const link = (address, className, ...children) =>
  Object.assign(element("a", className, ...children), { href: address });

export class Refusal extends Error {}

export async function ask(name, params, body = null) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${location.pathname}/${name}?${new URLSearchParams(params)}`, body ? post : {});
  const text = await response.text();
  if (!response.ok) throw new Refusal(text.startsWith("{") ? JSON.parse(text).error : text);
  return JSON.parse(text);
}
