// What a run that has ended has to say: its words, its table and its files, or why it has none.

import { useMemo } from "preact/hooks";
import { download } from "../core/downloads.js";
import { textOf } from "../core/exact.js";
import { counted, visible } from "../core/text.js";
import { Table } from "../table/table.js";
import { Button, Code, Fold, html } from "../ui/basics.js";
import { elementsOf, valuesOf } from "../ui/markdown.js";

/** A table in the model's own words that is longer than this is sorted and filtered as a result is. */
const LONGEST_IN_PROSE = 12;
const MORE_ROWS = /^The run's result has [\d,]+ more rows\.$/;

const isOneValue = (result) => result?.rows.length === 1 && result.columns.length === 1;
const inOneLine = (names) => names.join("|").replace(/\s+/g, " ");

/**
 * Splits an answer into `plain` text, `elements` of Markdown and `table`s. treecall's own answers quote the start of
 * their result, and the whole result takes that place.
 */
function partsOf({ answer, result, files }) {
  const parts = [];
  let text = answer ?? "";
  // A lone value is a record's own text, and not Markdown.
  const value = isOneValue(result) && textOf(result.rows[0][0]);
  if (value && `${text}\n\n`.startsWith(`${value}\n\n`)) {
    parts.push({ plain: visible(value) });
    text = text.slice(value.length);
  }
  const elements = elementsOf(text, files.map(({ url }) => url));
  const isTable = ({ tagName }) => tagName === "TABLE";
  const quoted = result && elements.findLast((one) => isTable(one) && inOneLine(valuesOf(one).columns) === inOneLine(result.columns));
  for (const element of elements) {
    if (element === quoted) parts.push({ table: result, isQuoted: true });
    else if (isTable(element) && element.rows.length > LONGEST_IN_PROSE + 1) parts.push({ table: valuesOf(element) });
    else if (quoted && MORE_ROWS.test(element.textContent)) continue;
    else if (parts.at(-1)?.elements) parts.at(-1).elements.push(element);
    else parts.push({ elements: [element] });
  }
  if (result?.rows.length && !quoted && !isOneValue(result)) parts.push({ table: result });
  return parts;
}

function Elements({ elements }) {
  const ref = useMemo(() => (element) => void element?.replaceChildren(...elements), [elements]);
  return html`<div class="markdown" ref=${ref} />`;
}

export function Answer({ run }) {
  const { result } = run;
  const parts = useMemo(() => partsOf(run), [run.id]);
  function part({ plain, elements, table }) {
    if (plain) return html`<p class="value">${plain}</p>`;
    if (elements) return html`<${Elements} elements=${elements} />`;
    return html`<${Table} label="Result" columns=${table.columns} rows=${table.rows} file="result" route=${table === result && `runs/${run.id}/result`} />`;
  }
  const file = ({ id, name, bytes }) => html`
    <${Button} icon="download" title=${counted(bytes, "byte")} onClick=${() => download(`files/${id}/content`, name)}>Download ${visible(name)}<//>
  `;
  const linked = run.files.filter(({ url }) => run.answer?.includes(`](${url})`));
  const body = parts.length > 0 && html`<div class="answer">${parts.map(part)}${linked.length > 0 && html`<div class="bar">${linked.map(file)}</div>`}</div>`;

  // A statement that writes answers with a row for each write, which the changes below it show better.
  const isReport = run.effects.length > 0 && result?.columns.includes("effect") && !(run.undoes && run.status !== "completed");
  const isOwnWords = isReport && (run.via !== "task" || parts.some(({ isQuoted }) => isQuoted));
  const unsaid = result?.complete === false ? result.notes.filter((note) => !run.answer?.includes(note)) : [];
  return html`
    ${isOwnWords ? html`<${Fold} class="report" title="Full report">${body}<//>` : body}
    ${result?.complete === false && html`<p class="callout write">Some rows may be missing. ${unsaid.join(" ")}</p>`}
    ${run.caveat && html`<p class="callout write">${visible(run.caveat)}</p>`}
    <${Ending} run=${run} />
  `;
}

/** The server's messages have names in backticks. */
const withCode = (text) => text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

function Ending({ run }) {
  if (run.is_model_error) {
    return html`
      <div class="callout bad stack">
        <p><strong>The model did not answer.</strong> It may be starting, busy or switched off. Try again in a moment, and tell whoever runs treecall if this goes on.</p>
        <p>SQL on the <a href="#/data">Data page</a> and <a href="#/saved">saved tasks</a> work without it.</p>
        <${Fold} title="Technical details"><${Code}>${run.error}<//><//>
      </div>
    `;
  }
  if (run.error) return html`<p class="callout bad"><span><strong>That did not work.</strong> ${withCode(visible(run.error))}</span></p>`;
  if (run.status === "cancelled") return html`<p class="muted">It was stopped before it had an answer.</p>`;
  if (run.stop_reason === "budget") return html`<p class="callout write">It ran out of time or steps, so this may not be the whole answer.</p>`;
  const isUnexplained = run.stop_reason === "gave_up" && !run.caveat && !run.effects.length && run.result?.complete !== false;
  return isUnexplained && html`<p class="hint">It could not finish this task.</p>`;
}
