// All that a page shows follows from its address, so that back, reload and bookmarks work.
import { element } from "./page.js";
import { fetchJson } from "./saving.js";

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

// No reply came. A failed fetch throws a TypeError, and so do most faults of the page's own.
export class Unreachable extends Error {}

export const ask = (name, params) => fetchJson(`${name}?${new URLSearchParams(params)}`).catch((error) => {
  throw error instanceof TypeError ? new Unreachable() : error;
});
