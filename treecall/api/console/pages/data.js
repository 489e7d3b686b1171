// The tables that treecall has found: their columns, a few of their rows, and a box for SQL.

import { useEffect, useMemo, useState } from "preact/hooks";
import { LinkedOutcome } from "../chat/outcome.js";
import { path } from "../core/api.js";
import { useAction, useKept, useTitle } from "../core/hooks.js";
import { setQuery } from "../core/router.js";
import { startRun } from "../core/starting.js";
import { quoted, useTables } from "../core/tables.js";
import { counted } from "../core/text.js";
import { Table } from "../table/table.js";
import { Empty, Fold, html, Pending } from "../ui/basics.js";
import { SqlEditor } from "../ui/sql-editor.js";

const MOST_LISTED = 300;
const FEW_ROWS = 10;
const FEW_COLUMNS = 8;
const TELLING = /^(state|status|type|email|description|amount|total|price|date|created(_?(at|on))?)$/i;

export function Data({ id, query }) {
  const tables = useTables();
  const [filter, setFilter] = useState("");
  const found = (tables.data ?? []).filter(({ title }) => title.toLowerCase().includes(filter.trim().toLowerCase())).sort((a, b) => a.title.localeCompare(b.title));
  const table = tables.data?.find(({ title }) => title === id);
  const link = ({ title }) => html`<li key=${title}><a href=${path`#/data/${title}`} aria-current=${title === id && "page"}>${title}</a></li>`;
  const group = ([source, own]) => html`<h2>${source}</h2><ul>${own.map(link)}</ul>`;
  useTitle(table?.title ?? "Data");
  useEffect(() => document.querySelector('.tables [aria-current="page"]')?.scrollIntoView({ block: "nearest", inline: "nearest" }), [table]);

  // The list comes last for Tab, so that the box for SQL is not hundreds of links away.
  return html`
    <div class="data">
      <div class="page">
        <div class="column wide">
          <header class="page-head">
            <div><h1>${table?.title ?? "Data"}</h1><p class="muted">${table ? about(table) : "Each list in your systems is a table. Choose one, or write SQL."}</p></div>
          </header>
          <${Pending} of=${tables} />
          ${tables.data?.length === 0 && html`<${Empty} icon="data" title="No tables were found">The systems that you may use have no lists of records.<//>`}
          ${tables.data?.length > 0 && html`<${Workbench} key=${id} table=${table} tables=${tables.data} run=${query.run} />`}
        </div>
      </div>
      <nav class="tables links" aria-label="Tables">
        <input type="search" aria-label="Find a table" placeholder="Find a table" value=${filter} onInput=${({ target }) => setFilter(target.value)} />
        <div class="list">
          ${[...Map.groupBy(found.slice(0, MOST_LISTED), ({ source }) => source)].map(group)}
          ${found.length > MOST_LISTED && html`<p class="hint">Type to find the other ${counted(found.length - MOST_LISTED, "table")}.</p>`}
        </div>
      </nav>
    </div>
  `;
}

const about = ({ source, parent, key }) => [`In ${source}`, parent && `under ${parent}`, key.length && `known by ${key.join(" and ")}`].filter(Boolean).join(", ");

/** Of a wide table it takes the columns that say most about a record, since `*` often begins with its settings. */
function sampleOf({ inSql, columns, key, names }) {
  const all = columns.map(({ name }) => name);
  const naming = [...key, ...names.slice(0, 1)].filter((name) => all.includes(name));
  const related = columns.filter(({ name, references }) => references && !name.includes("_") && !/[a-z]Id$/.test(name)).map(({ name }) => name);
  const chosen = [...new Set([...naming, ...all.filter((name) => TELLING.test(name)), ...related])].slice(0, FEW_COLUMNS);
  const isCut = all.length > FEW_COLUMNS && naming.length > 0 && chosen.length > 2;
  return `SELECT ${isCut ? chosen.map(quoted).join(", ") : "*"} FROM ${inSql} LIMIT ${FEW_ROWS}`;
}

function Workbench({ table, tables, run }) {
  const sample = table ? sampleOf(table) : "";
  const [text, setText] = useKept(`sql.${table?.title ?? ""}`, sample);
  const [started, setStarted] = useState(null);
  const running = useAction(async (sql) => setStarted(await startRun("runs", { sql })));
  // These are effects, so that a reply which comes after the person has left does not change the address.
  useEffect(() => void (started && setQuery({ run: started.id })), [started]);
  useEffect(() => void (sample && !run && text === sample && running.start(sample)), []);
  return html`
    <${SqlEditor} text=${text} setText=${setText} tables=${tables} action=${running} />
    ${run && html`<${LinkedOutcome} id=${run} started=${setStarted} />`}
    ${table && html`<${Columns} table=${table} />`}
  `;
}

function Columns({ table }) {
  const rows = useMemo(() => table.columns.map(({ name, type, writable, references }) => [name, type, writable ? "Yes" : "", references]), [table]);
  return html`
    <section class="stack" aria-label="Its columns">
      <h2>Columns</h2>
      ${rows.length > 0
        ? html`<${Table} label="Columns" columns=${["Name", "Type", "Can be changed", "Refers to"]} rows=${rows} />`
        : html`<p class="muted">Its columns are learned from its first rows.</p>`}
      ${table.actions.length > 0 && html`<p class="muted">Actions for <code>CALL</code>: ${table.actions.join(", ")}</p>`}
      ${table.why.length > 0 && html`<${Fold} title="How this table was found">${table.why.map((reason) => html`<p class="hint">${reason}</p>`)}<//>`}
    </section>
  `;
}
