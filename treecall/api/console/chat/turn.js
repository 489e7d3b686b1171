// One turn of a chat: what the person said, and what came of it.

import { shortened, visible, when } from "../core/text.js";
import { html, Icon } from "../ui/basics.js";
import { Outcome } from "./outcome.js";

/** `parent` is the run that it follows up, and `isBranch` says that this is not the one above it. The rest goes to `Outcome`. */
export function Turn({ run, parent, isBranch, ...rest }) {
  // A follow-up has all the files of its chat, and shows only those that came with its own message.
  const attached = run.files.filter(({ origin, id }) => origin === "task" && !parent?.files.some((file) => file.id === id));
  return html`
    <article class="turn" id=${run.id}>
      ${isBranch && html`<p class="hint branch">In reply to “${shortened(parent.input, 60)}”</p>`}
      ${attached.length > 0 && html`
        <ul class="attachments">${attached.map(({ name }) => html`<li class="attachment"><${Icon} name="attach" />${visible(name)}</li>`)}</ul>
      `}
      <p class="asked ${run.via === "statement" ? "mono" : ""}" title=${when(run.created)}>${run.undoes ? "Undo those changes." : run.input}</p>
      <${Outcome} run=${run} ...${rest} />
    </article>
  `;
}
