// A saved task's schedule: when it runs next, how its last ticks went, and the form that sets it.

import { useState } from "preact/hooks";
import { json, path } from "../core/api.js";
import { useAction, useFetch } from "../core/hooks.js";
import { useMe } from "../core/me.js";
import { STATUSES } from "../core/status.js";
import { counted, inWords, when } from "../core/text.js";
import { Table } from "../table/table.js";
import { Button, Field, Fold, html, Pending, Problem, Select } from "../ui/basics.js";
import { FormDialog } from "../ui/dialog.js";
import { ArgumentFields, argumentsIn } from "./arguments.js";
import { choiceOf, cronOf, DAYS, scheduleInWords } from "./cron.js";

const REPEATS = Object.entries({ hour: "Every hour", day: "Every day", workday: "Monday to Friday", week: "Every week", month: "Every month", cron: "By a cron expression" });

/** `change` sends some fields of the task, and then shows it as it has become. */
export function Schedule({ task, change }) {
  const { schedule } = task;
  const [isEditing, setEditing] = useState(false);
  const setting = useAction((next) => change({ schedule: next }));
  return html`
    <section class="card" aria-label="Schedule">
      <div class="bar">
        <h2>Schedule</h2>
        <span class="hint" />
        ${schedule && html`
          <${Button} onClick=${() => setting.start({ ...schedule, paused: !schedule.paused })}>${schedule.paused ? "Resume" : "Pause"}<//>
          <${Button} onClick=${() => setting.start(null)}>Remove<//>
        `}
        <${Button} key="edit" onClick=${() => setEditing(true)}>${schedule ? "Change" : "Add a schedule"}<//>
      </div>
      ${schedule
        ? html`
            <p>${scheduleInWords(schedule.cron)}${schedule.time_zone && `, ${schedule.time_zone}`}. ${schedule.paused ? "It is paused." : task.next_run && `Next run: ${when(task.next_run)}.`}</p>
            ${task.writes && html`<p class="muted">${schedule.approved_rows ? `Up to ${counted(schedule.approved_rows, "change")} a run need no approval.` : "Its changes wait for approval in the inbox."}</p>`}
            <${Fold} title="When it was due"><${Ticks} task=${task} /><//>
          `
        : html`<p class="muted">It runs only when somebody asks.</p>`}
      ${task.stopped && html`<p class="callout bad">The schedule has stopped: ${task.stopped} Save it again to restart it.</p>`}
      <${Problem} error=${setting.error} />
      ${isEditing && html`<${ScheduleDialog} task=${task} change=${change} close=${() => setEditing(false)} />`}
    </section>
  `;
}

function Ticks({ task }) {
  const fetched = useFetch(async (signal) => {
    const { data } = await json(path`saved/${task.id}/ticks`, { signal });
    return data.map(({ due, outcome, note, delivery }) => [due.slice(0, 16).replace("T", " "), STATUSES[outcome]?.[0] ?? inWords(outcome), note, delivery]);
  }, [task.next_run]);
  if (!fetched.data) return html`<${Pending} of=${fetched} />`;
  if (!fetched.data.length) return html`<p class="muted">It has not been due yet.</p>`;
  return html`<${Table} label="When it was due" columns=${["Due", "Outcome", "Note", "Message"]} rows=${fetched.data} />`;
}

function ScheduleDialog({ task, change, close }) {
  const me = useMe();
  const old = task.schedule ?? { cron: "0 9 * * 1-5", time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const choice = choiceOf(old.cron);
  const [repeat, setRepeat] = useState(choice.repeat);
  const [weekday, setWeekday] = useState(String(choice.weekday));
  const [webhook, setWebhook] = useState(old.webhook ?? "");

  function submit(values) {
    const timing = { cron: cronOf({ ...values, repeat, weekday }), time_zone: values.time_zone || null };
    const how = { arguments: argumentsIn(values, task), approved_rows: Number(values.approved_rows ?? 0), webhook: webhook || null };
    return change({ schedule: { ...old, ...timing, ...how } });
  }

  return html`
    <${FormDialog} title="Schedule ${task.name}" verb="Save the schedule" submit=${submit} close=${close}>
      <div class="fields">
        <${Field} label="Repeat"><${Select} options=${REPEATS} value=${repeat} onChange=${setRepeat} /><//>
        ${repeat === "week" && html`<${Field} label="Day"><${Select} options=${Object.entries(DAYS)} value=${weekday} onChange=${setWeekday} /><//>`}
        ${repeat === "month" && html`<${Field} label="Day"><input name="day" type="number" min="1" max="28" required defaultValue=${choice.day} /><//>`}
        ${repeat === "cron" && html`<${Field} label="Cron expression"><input name="cron" class="mono" required defaultValue=${old.cron} /><//>`}
        ${!["hour", "cron"].includes(repeat) && html`<${Field} label="Time"><input name="time" type="time" required defaultValue=${choice.time} /><//>`}
      </div>
      <${Field} label="Time zone"><input name="time_zone" list="time-zones" placeholder="That of the service" defaultValue=${old.time_zone ?? ""} /><//>
      <datalist id="time-zones">${Intl.supportedValuesOf("timeZone").map((zone) => html`<option value=${zone} />`)}</datalist>
      <${ArgumentFields} task=${task} given=${old.arguments} />
      ${task.writes && me.may_approve && html`
        <${Field} label="Changes approved in advance" hint="A run may make this many without asking. With more, all of them wait for approval.">
          <input name="approved_rows" type="number" min="0" max="20000" required defaultValue=${old.approved_rows ?? 0} />
        <//>
      `}
      ${me.webhooks.length > 0 && html`
        <${Field} label="Send its news to"><${Select} options=${[["", "Nowhere"], ...me.webhooks.map((name) => [name, name])]} value=${webhook} onChange=${setWebhook} /><//>
      `}
    <//>
  `;
}
