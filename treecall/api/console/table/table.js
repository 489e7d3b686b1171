// The one table of the console, for results, plans, data and the audit log. It sorts, filters, charts and downloads.

import { useMemo, useState } from "preact/hooks";
import { download } from "../core/downloads.js";
import { cellText } from "../core/exact.js";
import { useAction } from "../core/hooks.js";
import { counted, number, visible } from "../core/text.js";
import { Button, html, Problem } from "../ui/basics.js";
import { Dialog } from "../ui/dialog.js";
import { Chart, measuresOf } from "./chart.js";
import { Grid } from "./grid.js";
import { filtered, searchable, sorted } from "./order.js";

const FEW = 6;

/**
 * `rows` are lists of plain values, and are what is sorted, filtered and downloaded. A column is a name, or an object
 * with a `name` and optionally `show(index)` to draw its cells, the `extra` pixels that those need, and `isNarrow`.
 *
 * `tallest` is how many rows it shows before it scrolls. `ticks` has `has(index)` and `set(indexes, isOn)`.
 * `detail(index)` draws a row that has been opened. With a `file` name it can be downloaded, and the server's own copy
 * at `route` is used for that while the rows are as they came.
 */
export function Table({ label, columns: given, rows, tallest = 12, ticks, detail, file, route }) {
  const columns = given.map((column) => (typeof column === "string" ? { name: column } : column));
  const [filter, setFilter] = useState("");
  const [sort, setSort] = useState(null);
  const [opened, setOpened] = useState(null);
  const [wantsChart, setWantsChart] = useState(false);

  const isFiltered = filter.trim() !== "";
  const texts = useMemo(() => isFiltered && searchable(rows), [rows, isFiltered]);
  const all = useMemo(() => (sort ? sorted(rows, sort) : [...rows.keys()]), [rows, sort]);
  const order = useMemo(() => (isFiltered ? filtered(all, texts, filter) : all), [all, texts, filter]);
  const measures = useMemo(() => (detail ? [] : measuresOf(columns, rows)), [rows]);
  const isChart = wantsChart && measures.length > 0;
  const inOrder = () => order.map((index) => rows[index]);

  const saving = useAction((format) => {
    if (route && !sort && !isFiltered) return download(`${route}?format=${format}`, `${file}.${format}`);
    const body = { columns: columns.map(({ name }) => name), rows: inOrder(), format };
    return download("spreadsheets", `${file}.${format}`, { body, repeatable: true });
  });
  const saver = (format, name) => html`<${Button} kind="quiet" icon="download" label="Download ${name}" onClick=${() => saving.start(format)}>${name}<//>`;
  const canFilter = rows.length > FEW || isFiltered;

  return html`
    <div class="table">
      ${(canFilter || file) && html`
        <div class="bar tools">
          ${canFilter && html`<input type="search" placeholder="Filter" aria-label="Filter the rows" value=${filter} onInput=${({ target }) => setFilter(target.value)} />`}
          <span class="hint" role="status">${isFiltered && `${number(order.length)} of `}${counted(rows.length, "row")}</span>
          ${measures.length > 0 && html`<${Button} kind="quiet" icon="chart" aria-pressed=${isChart} onClick=${() => setWantsChart(!isChart)}>Chart<//>`}
          ${file && [saver("csv", "CSV"), saver("xlsx", "Excel")]}
        </div>
      `}
      <${Problem} error=${saving.error} />
      ${isChart
        ? html`<${Chart} columns=${columns} rows=${inOrder()} measures=${measures} />`
        : html`<${Grid} key=${filter} ...${{ label, columns, rows, order, tallest, sort, setSort, ticks }} open=${setOpened} />`}
      ${rows[opened] && html`
        <${Dialog} title="Row ${number(opened + 1)}" close=${() => setOpened(null)}>
          ${detail ? detail(opened) : html`<${Facts} pairs=${columns.map(({ name }, at) => [name, visible(cellText(rows[opened][at]))])} />`}
        <//>
      `}
    </div>
  `;
}

/** Shows names with their values in full. A pair whose value is null or false is left out. */
export function Facts({ pairs }) {
  const shown = pairs.filter(([, value]) => value || value === "");
  return html`<dl class="facts">${shown.map(([name, value]) => html`<div><dt>${visible(name)}</dt><dd>${value}</dd></div>`)}</dl>`;
}
