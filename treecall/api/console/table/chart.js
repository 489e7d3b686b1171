// Shows a grouped result as bars. It is made of text and boxes, so a screen reader gets the same figures.

import { useState } from "preact/hooks";
import { cellText } from "../core/exact.js";
import { number, visible } from "../core/text.js";
import { html, Select } from "../ui/basics.js";

const MOST_BARS = 100;
const MOST_COLUMNS = 6;
const KEY = /(^|_)(id|number)$|[a-z]Id$/;

/** Gives the indexes of the columns that can be drawn: the numbers that end each row, after at least one label. */
export function measuresOf(columns, rows) {
  if (rows.length < 2 || rows.length > MOST_BARS || columns.length > MOST_COLUMNS) return [];
  const isMeasure = (at) => !KEY.test(columns[at].name) && rows.every((row) => typeof row[at] === "number" || row[at] === null);
  const measures = [];
  for (let at = columns.length - 1; at > 0 && isMeasure(at); at--) measures.unshift(at);
  return measures;
}

export function Chart({ columns, rows, measures }) {
  const [chosen, setChosen] = useState(0);
  const measure = measures[chosen] ?? measures[0];
  const values = rows.map((row) => row[measure] ?? 0);
  const lowest = Math.min(0, ...values);
  const span = Math.max(0, ...values) - lowest || 1;
  const share = (value) => `${(100 * value) / span}%`;

  function bar(row, at) {
    const label = visible(row.slice(0, measures[0]).map((value) => cellText(value) || "(empty)").join(" · "));
    return html`
      <li>
        <span class="label" title=${label}>${label}</span>
        <span class="track"><i style=${{ marginLeft: share(Math.min(values[at], 0) - lowest), width: share(Math.abs(values[at])) }} /></span>
        <b>${row[measure] === null ? "" : number(values[at])}</b>
      </li>
    `;
  }

  const options = measures.map((column, at) => [at, columns[column].name]);
  const by = columns.slice(0, measures[0]).map(({ name }) => name).join(" and ");
  return html`
    <figure class="chart">
      <figcaption>
        ${options.length > 1 ? html`<${Select} aria-label="What the bars show" options=${options} value=${chosen} onChange=${(at) => setChosen(Number(at))} />` : options[0][1]}
        ${` by ${by}`}
      </figcaption>
      <ul>${rows.map(bar)}</ul>
    </figure>
  `;
}
