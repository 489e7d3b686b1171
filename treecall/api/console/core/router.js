// The address after the # says what is shown, so that a link, a reload and Back all lead to the same place.

import { withQuery } from "./api.js";
import { Shared } from "./shared.js";

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function read() {
  const [start, ...search] = location.hash.split("?");
  const [, page = "", id = "", part = ""] = start.split("/").map(decoded);
  return { start, page, id, part, query: Object.fromEntries(new URLSearchParams(search.join("?"))) };
}

export const place = new Shared(read());
addEventListener("hashchange", () => place.set(read()));

/** With `replace`, Back skips the place that is left. */
export function go(hash, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  place.set(read());
}

/** Changes some fields of the query, such as a page's filters. */
export function setQuery(fields) {
  const { start, query } = place.value;
  go(withQuery(start, { ...query, ...fields }), { replace: true });
}
