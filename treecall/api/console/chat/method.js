// Shows how an answer was found: the statements, programs and requests on the way to it.

import { useState } from "preact/hooks";
import { useAction } from "../core/hooks.js";
import { isTableChoice, scriptOf } from "../core/status.js";
import { useTables } from "../core/tables.js";
import { inWords, shortened, visible } from "../core/text.js";
import { Button, Chip, Code, html } from "../ui/basics.js";
import { SqlEditor } from "../ui/sql-editor.js";

/** `rerun` starts an edited statement. Without it, none can be edited. */
export function Method({ calls, rerun }) {
  function step(call) {
    const script = scriptOf(call);
    if (script?.kind === "Statement") return html`<li><${Statement} sql=${script.text} rerun=${rerun} /></li>`;
    if (isTableChoice(call)) return null;
    if (script) return html`<li><${Code}>${visible(script.text)}<//></li>`;
    return html`
      <li>
        ${inWords(call.name)} ${call.ok === false && html`<${Chip} tone="bad">Failed<//>`}
        ${call.request && html` <code class="muted">${call.request.method} ${visible(shortened(call.request.url))}</code>`}
      </li>
    `;
  }
  return html`<ol class="method" aria-label="How it was found">${calls.map(step)}</ol>`;
}

function Statement({ sql, rerun }) {
  const [isEdited, setEdited] = useState(false);
  if (isEdited && rerun) return html`<${Editing} sql=${sql} rerun=${rerun} close=${() => setEdited(false)} />`;
  return html`
    <div class="statement">
      <${Code}>${visible(sql)}<//>
      ${rerun && html`<${Button} icon="edit" onClick=${() => setEdited(true)}>Edit and run<//>`}
    </div>
  `;
}

function Editing({ sql, rerun, close }) {
  const [text, setText] = useState(sql);
  const action = useAction((edited) => rerun(edited).then(close));
  return html`
    <${SqlEditor} text=${text} setText=${setText} tables=${useTables().data} action=${action} takesFocus>
      <${Button} onClick=${close}>Cancel<//>
    <//>
  `;
}
