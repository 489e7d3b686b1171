// One saved task: its arguments, its results, its schedule and its settings.

import { useState } from "preact/hooks";
import { LinkedOutcome } from "../chat/outcome.js";
import { json, path } from "../core/api.js";
import { download } from "../core/downloads.js";
import { useAction, useFetch } from "../core/hooks.js";
import { useMe } from "../core/me.js";
import { go, place, setQuery } from "../core/router.js";
import { chatEdits, startRun } from "../core/starting.js";
import { visible, when } from "../core/text.js";
import { Button, Code, Field, Fold, Form, html, Pending, Problem, StatusChip } from "../ui/basics.js";
import { FormDialog } from "../ui/dialog.js";
import { Item, Page } from "../ui/page.js";
import { ArgumentFields, argumentsIn } from "./arguments.js";
import { Repair } from "./repair.js";
import { NAME_RULE } from "./save-dialog.js";
import { Schedule } from "./schedule.js";

const REFRESH = 30_000;

export function SavedTask({ id, query }) {
  const fetched = useFetch((signal) => json(path`saved/${id}`, { signal }), [id, chatEdits.use()], { every: REFRESH });
  const task = fetched.data;
  const mayChange = useMe().may_save && task?.is_own;
  const [dialog, setDialog] = useState(null);
  const started = (run) => setQuery({ run: run.id });
  const running = useAction(async (values) => started(await startRun(path`saved/${task.id}/runs`, { arguments: argumentsIn(values, task) })));
  if (!task) return html`<${Page} title=${id}><${Pending} of=${fetched} /><//>`;

  async function change(body) {
    const { name } = await json(path`saved/${task.id}`, { method: "PATCH", body, repeatable: true });
    if (name === task.name) fetched.reload();
    else go(path`#/saved/${name}`, { replace: true });
  }

  const shown = query.run ?? task.last_run?.id;
  const actions = html`
    <${Button} kind="quiet" icon="download" label="Export as a file" onClick=${() => download(path`saved/${task.id}/file`, `${task.name}.yaml`)} />
    ${mayChange && html`
      <${Button} kind="quiet" icon="edit" label="Rename or share" onClick=${() => setDialog("settings")} />
      <${Button} kind="quiet" icon="trash" label="Delete task" onClick=${() => setDialog("deletion")} />
    `}
  `;
  const sharing = task.is_own ? task.shared_with.length > 0 && `Shared with ${task.shared_with.join(", ")}` : `Shared by ${task.author ?? "somebody else"}`;
  return html`
    <${Page} title=${task.name} about=${[task.description || task.question, sharing].filter(Boolean).join(" · ")} actions=${actions}>
      <${Form} key=${task.version} class="card" submit=${running.start}>
        <div class="fields"><${ArgumentFields} task=${task} /><${Button} kind="primary" type="submit" aria-disabled=${running.isBusy}>Run now<//></div>
        <${Problem} error=${running.error} />
        <${Fold} title=${task.writes ? "What it does, which includes changes" : "What it does"}>
          <div class="stack">
            ${task.steps.map(({ sql, program }) => html`<${Code}>${visible(sql ?? program)}<//>`)}
            ${task.notes.map((note) => html`<p class="hint">${note}</p>`)}
          </div>
        <//>
      <//>
      ${shown && html`<section class="stack" aria-label="Its result"><h2>Result</h2><${LinkedOutcome} id=${shown} started=${started} /></section>`}
      ${mayChange && task.last_run?.status === "failed" && task.updated < task.last_run.created && html`<${Repair} task=${task} change=${change} />`}
      ${mayChange && html`<${Schedule} task=${task} change=${change} />`}
      ${task.last_run && html`<${LastRuns} task=${task} shown=${shown} />`}
      ${dialog && html`<${dialog === "settings" ? Settings : Deletion} task=${task} change=${change} close=${() => setDialog(null)} />`}
    <//>
  `;
}

function LastRuns({ task, shown }) {
  const fetched = useFetch((signal) => json(path`saved/${task.id}/runs`, { signal }), [task.last_run.id, task.last_run.status]);
  const item = (run) => html`
    <${Item} href="${place.value.start}?run=${run.id}" aria-current=${run.id === shown} title=${when(run.created)} facts=${[run.via === "schedule" ? "On schedule" : "On request"]}>
      <${StatusChip} status=${run.status} />
    <//>
  `;
  return html`<section class="stack"><h2>Last runs</h2><${Pending} of=${fetched} /><ul class="items">${fetched.data?.data.map(item)}</ul></section>`;
}

function Settings({ task, change, close }) {
  const submit = ({ shared_with, ...rest }) => change({ ...rest, shared_with: shared_with.split(/[\s,]+/).filter(Boolean) });
  return html`
    <${FormDialog} title="Rename or share" verb="Save" submit=${submit} close=${close}>
      <${Field} label="Name"><input name="name" defaultValue=${task.name} ...${NAME_RULE} /><//>
      <${Field} label="Description"><input name="description" maxlength="2000" defaultValue=${task.description} /><//>
      <${Field} label="Shared with" hint="Name API keys or the sign-in provider, or write * for everybody. They run it with their own rights.">
        <input name="shared_with" defaultValue=${task.shared_with.join(", ")} />
      <//>
    <//>
  `;
}

function Deletion({ task, close }) {
  async function submit() {
    await json(path`saved/${task.id}`, { method: "DELETE" });
    go("#/saved", { replace: true });
  }
  return html`
    <${FormDialog} title="Delete ${task.name}?" verb="Delete" kind="danger" submit=${submit} close=${close}>
      <p>Its schedule ends, and nobody can run it any more. Its past runs stay.</p>
    <//>
  `;
}
