// Notices float over the page, so that one coming or going moves no button under the pointer.

import { notices } from "../core/notices.js";
import { Button, html } from "../ui/basics.js";

export function Notices() {
  // Several requests may be waiting for the same reason, which needs saying only once.
  const latest = [...Map.groupBy(notices.use(), ({ kind }) => kind).values()].map((same) => same.at(-1));
  const notice = ({ kind, text, action }) => html`
    <div key=${kind} class="notice ${kind}">${text}${action && html`<${Button} kind="primary" onClick=${action.act}>${action.label}<//>`}</div>
  `;
  return html`<div id="notices" role="alert">${latest.map(notice)}</div>`;
}
