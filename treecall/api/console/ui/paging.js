// Lists that the server gives a page at a time.

import { useState } from "preact/hooks";
import { json, withQuery } from "../core/api.js";
import { useFetch } from "../core/hooks.js";
import { number } from "../core/text.js";
import { Button, html } from "./basics.js";

/**
 * This is `useFetch` for a list, whose data has the `rows` so far and their `total`. Each fetch starts at the top, so
 * that rows which were added meanwhile are neither missed nor shown twice. A change of `version` fetches it again.
 */
export function usePaged(route, filters, size, { version, poll } = {}) {
  const search = withQuery(route, filters);
  const [asked, setAsked] = useState({});
  const pages = asked.search === search ? asked.pages : 1;
  const fetched = useFetch(async (signal) => {
    const rows = [];
    for (let page = 0; ; page++) {
      const { data, ...rest } = await json(withQuery(route, { ...filters, limit: size, offset: page * size }), { signal, poll });
      rows.push(...data);
      if (page + 1 >= pages || rows.length >= rest.total) return { ...rest, rows };
    }
  }, [search, pages, version]);
  return { ...fetched, more: () => setAsked({ search, pages: pages + 1 }) };
}

export function More({ of: { data, more } }) {
  if (!data || data.rows.length >= data.total) return null;
  return html`<div class="bar more"><span class="hint">${number(data.rows.length)} of ${number(data.total)}</span><${Button} onClick=${more}>Show more<//></div>`;
}
