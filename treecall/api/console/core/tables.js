// Fetches the tables that treecall has found, for the Data page and for completing SQL.

import { json } from "./api.js";
import { useFetch } from "./hooks.js";

/** Each table gets a `title`, which has its source in front if another source has a table of that name. */
export function useTables() {
  return useFetch(async (signal) => {
    const { data } = await json("resources", { signal });
    const namesakes = Map.groupBy(data, ({ name }) => name);
    return data.map((table) => {
      const parts = namesakes.get(table.name).length > 1 ? [table.source, table.name] : [table.name];
      return { ...table, title: parts.join("."), inSql: parts.map(quoted).join(".") };
    });
  }, []);
}

// These are SQLite's keywords that cannot stand for a name, and that an API is likely to use as one.
const RESERVED = /^(add|all|and|as|case|check|commit|default|delete|from|group|in|index|is|limit|not|on|or|order|primary|references|select|set|table|to|transaction|unique|update|values|when|where)$/i;

/** Writes a name as SQL needs it. */
export const quoted = (name) => (/^[a-z_]\w*$/i.test(name) && !RESERVED.test(name) ? name : `"${name.replaceAll('"', '""')}"`);
