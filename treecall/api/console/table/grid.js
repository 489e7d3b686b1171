// Draws the rows of a table that are in view, and no others. It is one stop for Tab, and the arrows move within it.

import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { cellText } from "../core/exact.js";
import { shortened, visible } from "../core/text.js";
import { html } from "../ui/basics.js";
import { hasNumbers } from "./order.js";
import { widthsOf } from "./widths.js";

const ROW = 28;
const TICK = 36;
const SPARE_ROWS = 8;

/** `order` has the indexes of the rows to show. See `Table` for the other properties. */
export function Grid({ label, columns, rows, order, tallest, sort, setSort, ticks, open }) {
  const [scroller, id, anchor] = [useRef(), useId(), useRef(null)];
  const [top, setTop] = useState(0);
  const [active, setActive] = useState(0);
  const { tracks, least } = useMemo(() => widthsOf(columns, rows), [rows]);
  const kinds = useMemo(() => columns.map((_, at) => (hasNumbers(rows, at) ? "cell numeric" : "cell")), [rows]);
  useLayoutEffect(() => {
    anchor.current = null;
    setActive((at) => Math.max(Math.min(at, order.length - 1), 0));
  }, [order]);

  const first = Math.max(Math.min(top, order.length - tallest) - SPARE_ROWS, 0);
  const shown = order.slice(first, first + tallest + 2 * SPARE_ROWS);

  function tick(at, isRange) {
    const from = isRange ? (anchor.current ?? at) : at;
    ticks.set(order.slice(Math.min(from, at), Math.max(from, at) + 1), !ticks.has(order[at]));
    anchor.current = at;
    setActive(at);
  }

  function moveTo(wanted) {
    const at = Math.max(Math.min(wanted, order.length - 1), 0);
    const { scrollTop, clientHeight } = scroller.current;
    scroller.current.scrollTop = Math.max(Math.min(scrollTop, at * ROW), (at + 2) * ROW - clientHeight);
    setTop(Math.floor(scroller.current.scrollTop / ROW));
    setActive(at);
    // A tall table is scrolled by the page around it.
    requestAnimationFrame(() => document.getElementById(`${id}-${at}`)?.firstElementChild.scrollIntoView({ block: "nearest" }));
  }

  function onKeyDown(event) {
    if (event.target !== event.currentTarget || event.altKey || event.metaKey || !order.length) return;
    const to = { ArrowDown: active + 1, ArrowUp: active - 1, PageDown: active + 10, PageUp: active - 10, Home: 0, End: Infinity }[event.key];
    if (to !== undefined) moveTo(to);
    else if (event.key === "Enter") open(order[active]);
    else if (event.key === " " && ticks) tick(active, event.shiftKey);
    else return;
    event.preventDefault();
  }

  function row(index, offset) {
    const at = first + offset;
    function onClick(event) {
      // The keys go on working after a click on a checkbox, which may also be scrolled out of the page.
      scroller.current.focus({ preventScroll: true });
      if (event.target.closest(".tick")) return tick(at, event.shiftKey);
      setActive(at);
      if (getSelection().isCollapsed && !event.target.closest("a")) open(index);
    }
    const cell = ({ show }, column) => html`
      <div role="gridcell" class=${kinds[column]}>${show ? show(index) : visible(shortened(cellText(rows[index][column])))}</div>
    `;
    const marks = `row ${at === active ? "active" : ""} ${ticks && !ticks.has(index) ? "off" : ""}`;
    return html`
      <div key=${index} id="${id}-${at}" role="row" class=${marks} aria-rowindex=${at + 2} aria-selected=${ticks?.has(index)} onClick=${onClick}>
        ${ticks && html`<div role="gridcell" class="tick"><input type="checkbox" tabindex="-1" aria-label="Row ${index + 1}" checked=${ticks.has(index)} /></div>`}
        ${columns.map(cell)}
      </div>
    `;
  }

  const sizes = { "--row": `${ROW}px`, "--tracks": ticks ? `${TICK}px ${tracks}` : tracks, "--least": `calc(${least} + ${ticks ? TICK : 0}px)` };
  return html`
    <div
      ref=${scroller} class="grid" role="grid" tabindex="0" aria-label=${label} aria-rowcount=${order.length + 1}
      aria-multiselectable=${ticks && true} aria-activedescendant=${active >= first && active < first + shown.length ? `${id}-${active}` : null}
      style=${{ ...sizes, maxHeight: order.length > tallest ? `${(tallest + 1.5) * ROW}px` : "none" }}
      onScroll=${({ target }) => setTop(Math.floor(target.scrollTop / ROW))} onKeyDown=${onKeyDown}
    >
      <${Head} columns=${columns} kinds=${kinds} order=${order} sort=${sort} setSort=${setSort} ticks=${ticks} />
      <div role="rowgroup" class="rows" style=${{ height: `${order.length * ROW}px`, paddingTop: `${first * ROW}px` }}>${shown.map(row)}</div>
    </div>
  `;
}

function Head({ columns, kinds, order, sort, setSort, ticks }) {
  function onKeyDown(event) {
    const buttons = [...event.currentTarget.querySelectorAll("button")];
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    buttons[buttons.indexOf(event.target) + by]?.focus();
  }

  function heading({ name }, column) {
    const sign = sort?.column === column ? sort.sign : 0;
    const next = sign < 0 ? null : { column, sign: sign ? -1 : 1 };
    return html`
      <div role="columnheader" class=${kinds[column]} aria-sort=${["descending", null, "ascending"][sign + 1]}>
        <button type="button" tabindex=${column ? -1 : 0} title=${name} onClick=${() => setSort(next)}>${visible(name) || `Column ${column + 1}`}</button>
      </div>
    `;
  }

  const ticked = ticks ? order.filter(ticks.has).length : 0;
  const isAll = ticked === order.length;
  return html`
    <div role="row" class="row head" aria-rowindex="1" onKeyDown=${onKeyDown}>
      ${ticks && html`
        <div role="columnheader" class="tick">
          <input type="checkbox" aria-label="All rows shown" checked=${isAll} indeterminate=${ticked > 0 && !isAll} onClick=${() => ticks.set(order, !isAll)} />
        </div>
      `}
      ${columns.map(heading)}
    </div>
  `;
}
