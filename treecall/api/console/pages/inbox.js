// The changes that wait for a decision, with who asked for them. It keeps itself up to date.

import { useMe } from "../core/me.js";
import { counted, inWords, number, visible, when } from "../core/text.js";
import { actionIn } from "../plan/describing.js";
import { Chip, Empty, html, Pending } from "../ui/basics.js";
import { Item, Page } from "../ui/page.js";
import { More, usePaged } from "../ui/paging.js";

/** `waiting` is what the shell last heard of the approvals, and changes whenever the list does. */
export function Inbox({ waiting }) {
  const runs = usePaged("approvals", {}, 25, { version: `${waiting?.total} ${waiting?.latest}` });
  const about = useMe().may_approve ? "These changes wait for a decision." : "These changes wait for somebody who may approve them.";

  function item({ run, person, task, undoes, since, writes }) {
    const kinds = Object.keys(writes).map((name) => visible(name.includes(" ") ? actionIn(name) : inWords(name)));
    const count = Object.values(writes).reduce((sum, one) => sum + one, 0);
    return html`
      <${Item} key=${run} href="#/runs/${run}" title=${undoes ? "Undo earlier changes" : visible(task)} facts=${[person && `Asked by ${person}`, when(since), kinds.join(", ")]}>
        <${Chip} tone="write">${counted(count, "change")}<//>
      <//>
    `;
  }
  return html`
    <${Page} title=${runs.data?.total ? `Inbox (${number(runs.data.total)})` : "Inbox"} about=${runs.data?.total > 0 && about}>
      <${Pending} of=${runs} />
      ${runs.data?.total === 0 && html`<${Empty} icon="inbox" title="Nothing is waiting">Changes that need a decision appear here by themselves.<//>`}
      <ul class="items">${runs.data?.rows.map(item)}</ul>
      <${More} of=${runs} />
    <//>
  `;
}
