// The saved tasks, each with its last result and its next run.

import { path } from "../core/api.js";
import { when } from "../core/text.js";
import { Chip, Empty, html, Pending, StatusChip } from "../ui/basics.js";
import { Item, Page } from "../ui/page.js";
import { More, usePaged } from "../ui/paging.js";
import { scheduleInWords } from "./cron.js";

export function SavedList() {
  const tasks = usePaged("saved", {}, 100);
  const item = (task) => html`
    <${Item} href=${path`#/saved/${task.is_own ? task.name : task.id}`} title=${task.name} facts=${[
      task.description || task.question,
      !task.is_own && `Shared by ${task.author ?? "somebody else"}`,
      task.schedule && scheduleInWords(task.schedule.cron),
      task.next_run && `Next run ${when(task.next_run)}`,
      task.last_run && `Last run ${when(task.last_run.created)}`,
    ]}>
      ${task.stopped && html`<${Chip} tone="bad">Schedule stopped<//>`}
      ${task.schedule?.paused && html`<${Chip}>Paused<//>`}
      ${task.writes && html`<${Chip} tone="write">Makes changes<//>`}
      ${task.last_run && html`<${StatusChip} status=${task.last_run.status} />`}
    <//>
  `;
  return html`
    <${Page} title="Saved tasks" about="They run again with no model, when you ask or on a schedule.">
      <${Pending} of=${tasks} />
      ${tasks.data?.total === 0 && html`<${Empty} icon="saved" title="Nothing is saved yet">Choose “Save as task” under an answer that you will want again.<//>`}
      <ul class="items">${tasks.data?.rows.map(item)}</ul>
      <${More} of=${tasks} />
    <//>
  `;
}
