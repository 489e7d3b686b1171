// The small parts that every page uses. Preact writes each value as text, so nothing that an API says can be markup.

import htm from "htm";
import { h } from "preact";
import { useState } from "preact/hooks";
import { STATUSES } from "../core/status.js";
import { ICONS } from "./icons.js";

export const html = htm.bind(h);

export const Icon = ({ name }) => html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;

/** `kind` is `primary`, `quiet` or `danger`. A button with no text needs a `label`. */
export function Button({ kind = "", icon, label, onClick, children, ...rest }) {
  // The second half of a double click may land on a button that has just taken another's place.
  const press = (event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event));
  return html`
    <button type="button" class="${kind} ${children ? "" : "square"}" aria-label=${label} title=${label} onClick=${press} ...${rest}>
      ${icon && html`<${Icon} name=${icon} />`}${children}
    </button>
  `;
}

export const Chip = ({ tone = "plain", children }) => html`<span class="chip ${tone}">${children}</span>`;

export function StatusChip({ status }) {
  const [label, tone] = STATUSES[status] ?? [status];
  return html`<${Chip} tone=${tone}>${label}<//>`;
}

/** It takes the focus, so that a long text can be scrolled by keyboard. */
export const Code = ({ children }) => html`<pre tabindex="0">${children}</pre>`;

export function Field({ label, hint, children }) {
  return html`<div class="field"><label><span>${label}</span>${children}</label>${hint && html`<small>${hint}</small>`}</div>`;
}

/** `options` pairs each value with its label. */
export function Select({ options, value = "", onChange, ...rest }) {
  return html`
    <select onChange=${(event) => onChange(event.target.value)} ...${rest}>
      ${options.map(([own, label]) => html`<option value=${own} selected=${own === value}>${label}</option>`)}
    </select>
  `;
}

/** `submit` gets the form's named values. */
export function Form({ submit, children, ...rest }) {
  function onSubmit(event) {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.currentTarget)));
  }
  return html`<form onSubmit=${onSubmit} ...${rest}>${children}</form>`;
}

/** Its content is made only once it is opened, since a run can have a thousand of these. */
export function Fold({ title, children, ...rest }) {
  const [isOpen, setOpen] = useState(false);
  return html`<details onToggle=${(event) => setOpen(event.currentTarget.open)} ...${rest}><summary>${title}</summary>${isOpen && children}</details>`;
}

/** Says what went wrong, if anything did, and offers a way on. */
export function Problem({ error, retry }) {
  if (!error) return null;
  return html`<div class="callout bad" role="alert"><p>${error.message}</p>${retry && html`<${Button} onClick=${retry}>Try again<//>`}</div>`;
}

/** Stands in for what `useFetch` does not have yet, or could not get. */
export function Pending({ of: { data, error, reload } }) {
  if (error) return html`<${Problem} error=${error} retry=${reload} />`;
  return data === undefined && html`<p class="loading" role="status">Loading…</p>`;
}

export const Empty = ({ icon, title, children }) => html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2><p>${children}</p></div>`;

/** It opens in a new tab, which gets neither this tab's key nor a way to steer it. */
export const OutwardLink = ({ href, children }) => html`<a class="button primary" href=${href} target="_blank" rel="noopener noreferrer">${children}</a>`;

/** This is a `ref` that takes the focus, except on a touch screen, where a keyboard would cover the page. */
export function focusAtFirst(element) {
  if (element && matchMedia("(pointer: fine)").matches) element.focus({ preventScroll: true });
}
