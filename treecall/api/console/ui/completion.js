// Finds the names and keywords that could finish the word before the caret in a statement.

import { quoted } from "../core/tables.js";

const MOST = 8;
const KEYWORDS = `SELECT,FROM,WHERE,GROUP BY,ORDER BY,HAVING,LIMIT,JOIN,LEFT JOIN,AND,NOT,LIKE,BETWEEN,IS NULL,DISTINCT,DESC,COUNT(*),
UPDATE,SET,INSERT INTO,VALUES,DELETE FROM,CALL,EXPLAIN,DESCRIBE,SHOW TABLES`.split(/,\s*/);

/** Gives where that word `start`s, and the `options`, each with its `text` and what `kind` of thing it is. */
export function completions(statement, caret, tables) {
  const before = statement.slice(0, caret);
  const word = before.match(/\w*$/)[0];
  const start = caret - word.length;
  const lead = before.slice(0, start);
  const isInText = lead.split("'").length % 2 === 0;
  const wantsTable = /\b(from|join|update|into|describe)\s+$/i.test(lead);
  if (isInText || !(word || wantsTable || lead.endsWith("."))) return { start, options: [] };

  const words = new Set(statement.toLowerCase().match(/\w+/g));
  const named = tables.filter(({ name }) => words.has(name.toLowerCase()));
  const ofTables = tables.map(({ inSql }) => ({ text: inSql, kind: "table" }));
  const ofNamed = named.flatMap(({ name, columns, actions }) => [
    ...columns.map((column) => ({ text: quoted(column.name), kind: `column of ${name}` })),
    ...actions.map((action) => ({ text: `${action}()`, kind: `action of ${name}` })),
  ]);
  const ofKeywords = lead.endsWith(".") ? [] : KEYWORDS.map((text) => ({ text, kind: "keyword" }));

  const typed = word.toLowerCase();
  const fits = ({ text }) => text.toLowerCase().split(".").some((part) => part.replace('"', "").startsWith(typed));
  const found = (wantsTable ? ofTables : [...ofNamed, ...ofKeywords]).filter(fits);
  // A word that is whole needs no list, and Tab then leaves the box as it does anywhere else.
  if (found.some(({ text }) => text.toLowerCase() === typed)) return { start, options: [] };
  const distinct = [...Map.groupBy(found, ({ text }) => text).values()].map(([first]) => first);
  return { start, options: distinct.slice(0, MOST) };
}
