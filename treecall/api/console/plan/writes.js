// Draws writes, before and after they are sent: several as a table with a row for each record, and one in full.

import { useMemo } from "preact/hooks";
import { counted, number, requestText, shortened, visible } from "../core/text.js";
import { Facts, Table } from "../table/table.js";
import { Chip, Code, Fold, html } from "../ui/basics.js";
import { actionOf, changeInWords, describe, recordOf } from "./describing.js";

const MOST_FIELD_COLUMNS = 3;
const MOST_LINES = 6;

function Change({ before, after }) {
  if (before === undefined) return html`<ins>${visible(after)}</ins>`;
  return html`<del>${visible(before)}</del> → <ins>${visible(after)}</ins>`;
}

const Record = ({ name, id }) => html`${visible(name)} <span class="muted">${visible(id)}</span>`;

/** Says in one line for each operation what the writes do, with the values that all of its rows get. */
export function Gist({ writes }) {
  const groups = useMemo(() => [...Map.groupBy(writes, ({ tool }) => tool).values()].map((own) => [own, sharedValues(own), sharedPlace(own)]), [writes]);
  const line = ([own, values, place]) => html`
    <li>
      <strong>${visible(actionOf(own[0]))}</strong>${values && `: ${visible(shortened(values, 120))}`}
      <span class="muted">${writes.length > 1 && ` · ${counted(own.length, "row")}`}${own[0].request && ` · ${own[0].request.source}`}${place && ` · ${visible(place)}`} </span>
      ${own[0].request?.method === "DELETE" && html`<${Chip} tone="bad">Deletes<//>`}
    </li>
  `;
  const list = (some) => html`<ul class="gist">${some.map(line)}</ul>`;
  const rest = groups.slice(MOST_LINES);
  return [list(groups.slice(0, MOST_LINES)), rest.length > 0 && html`<${Fold} title="${counted(rest.length, "more kind")} of change">${list(rest)}<//>`];
}

function sharedValues(writes) {
  if (writes.length < 2) return "";
  const [first, ...others] = writes.map((write) => describe(write).fields.map(({ field, after }) => `${field} to ${after}`));
  const shared = first.filter((value) => others.every((own) => own.includes(value)));
  return shared.length ? `set ${shared.join(", ")}` : "";
}

function sharedPlace(writes) {
  const places = new Set(writes.map((write) => recordOf(describe(write)).place));
  return places.size === 1 ? [...places][0] : "";
}

/** Shows one write with nothing cut short. `more` has further pairs of a name and a value. */
export function Write({ write, more = [] }) {
  const described = describe(write);
  const fields = described.fields.map((one) => [one.field, html`<${Change} ...${one} />`]);
  const others = ["Also sent", described.others ? html`<span class="muted">${visible(described.others)}</span>` : null];
  return html`
    <div class="stack">
      <${Facts} pairs=${[[described.names.length ? "Record" : "Address", described.path && html`<${Record} ...${recordOf(described)} />`], ...fields, others, ...more]} />
      ${write.request && html`<${Fold} title="Exact request"><${Code}>${requestText(write.request)}<//><//>`}
    </div>
  `;
}

/** `more` has further columns, each with a `name`, the `text` of a write, and optionally a way to `show` one. */
export function Writes({ label, writes, more, ...rest }) {
  const { columns, rows } = useMemo(() => tableOf(writes, more), [writes]);
  const detail = (index) => html`
    <${Gist} writes=${[writes[index]]} />
    <${Write} write=${writes[index]} more=${more.map(({ name, text }) => [name, visible(text(writes[index])) || null])} />
  `;
  return html`<${Table} label=${label} columns=${columns} rows=${rows} detail=${detail} ...${rest} />`;
}

function tableOf(writes, more) {
  const described = writes.map(describe);
  const records = described.map(recordOf);
  const names = [...new Set(described.flatMap(({ fields }) => fields.map(({ field }) => field)))];

  // Each column has the `text` of a row by its index, which is what is sorted, filtered and downloaded.
  function fieldColumn(name, isWanted, prefix) {
    const own = (index) => described[index].fields.filter(isWanted);
    return {
      name,
      text: (index) => own(index).map((one) => prefix(one) + changeInWords(one)).join("; "),
      show: (index) => own(index).map((one, at) => html`${at > 0 && "; "}${visible(prefix(one))}<${Change} ...${one} />`),
    };
  }
  const ofFields = names.length > MOST_FIELD_COLUMNS
    ? [fieldColumn("Values", () => true, ({ field }) => `${field}: `)]
    : names.map((name) => fieldColumn(name, ({ field }) => field === name, () => ""));
  const ofMore = more.filter(({ text }) => writes.some(text)).map(({ text, show, ...column }) => ({
    ...column,
    text: (index) => text(writes[index]),
    show: show && ((index) => show(writes[index])),
  }));
  const columns = [
    { name: "#", isNarrow: true, text: (index) => index + 1, show: (index) => html`<span class="muted">${number(index + 1)}</span>` },
    { name: "Record", text: (index) => `${records[index].name} ${records[index].id}`.trim(), show: (index) => html`<${Record} ...${records[index]} />` },
    ...(records.some(({ place }) => place !== records[0].place) ? [{ name: "In", text: (index) => records[index].place }] : []),
    ...(writes.some(({ tool }) => tool !== writes[0].tool) ? [{ name: "Action", text: (index) => actionOf(writes[index]) }] : []),
    ...ofFields,
    ...(described.some(({ others }) => others) ? [{ name: "Also sent", text: (index) => described[index].others }] : []),
    ...ofMore,
  ];
  return { columns, rows: writes.map((_, index) => columns.map(({ text }) => text(index))) };
}
