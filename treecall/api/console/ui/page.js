// The frame of a page that is not a chat, and the rows of its lists.

import { useTitle } from "../core/hooks.js";
import { setQuery } from "../core/router.js";
import { Field, html } from "./basics.js";

export function Page({ title, about, actions, isWide, children }) {
  useTitle(title);
  return html`
    <div class="page">
      <div class=${isWide ? "column wide" : "column"}>
        <header class="page-head">
          <div><h1>${title}</h1>${about && html`<p class="muted">${about}</p>`}</div>
          ${actions}
        </header>
        ${children}
      </div>
    </div>
  `;
}

/** It is a link if it has an `href`. Its children stand at its right end. */
export function Item({ href, title, facts = [], children, ...rest }) {
  return html`
    <li>
      <${href ? "a" : "div"} class="item" href=${href} ...${rest}>
        <span class="text"><strong>${title}</strong><small>${facts.filter(Boolean).join(" · ")}</small></span>
        ${children}
      <//>
    </li>
  `;
}

/** These fields keep a first and a last day in the address. */
export function DayFilters({ query }) {
  const day = (name, label) => html`
    <${Field} label=${label}><input type="date" defaultValue=${query[name]} onChange=${({ target }) => setQuery({ [name]: target.value })} /><//>
  `;
  return [day("from", "From"), day("to", "To")];
}
