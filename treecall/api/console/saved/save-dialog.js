// Saves a run as a task, and then opens that task.

import { useState } from "preact/hooks";
import { json, path } from "../core/api.js";
import { go } from "../core/router.js";
import { Field, html } from "../ui/basics.js";
import { FormDialog } from "../ui/dialog.js";

/** A name has no spaces, so each becomes a dash as it is typed. */
function dashSpaces({ target }) {
  const { selectionStart: at, value } = target;
  if (!value.includes(" ")) return;
  target.value = value.replaceAll(" ", "-");
  target.setSelectionRange(at, at);
}

export const NAME_RULE = {
  required: true,
  maxlength: 64,
  pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*",
  title: "Letters, digits, dots, dashes and underscores",
  onInput: dashSpaces,
};

const nameFrom = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).slice(0, 6).join("-").slice(0, 64);

export function SaveDialog({ run, close }) {
  const [unclearDates, setUnclearDates] = useState([]);

  async function submit({ name, description, ...dates }) {
    try {
      const task = await json("saved", { body: { name, description, dates, run: run.id } });
      go(path`#/saved/${task.name}`);
    } catch (error) {
      const [, date] = (error.code === "unclear_date" && error.message.match(/as in \{"([^"]+)":/)) || [];
      if (date) {
        setUnclearDates([...new Set([...unclearDates, date])]);
        error.message = `Say what ${date} stood for, so that the task stays right on other days.`;
      }
      throw error;
    }
  }

  const date = (written) => html`
    <${Field} label="What ${written} stood for" hint="Such as “today”, “start of week” or “start of month -1 month”. Write “fixed” to keep that very date.">
      <input name=${written} required />
    <//>
  `;
  return html`
    <${FormDialog} title="Save as a task" verb="Save" submit=${submit} close=${close}>
      <p class="muted">A saved task repeats these steps on fresh data, with no model. You can run it, schedule it and share it.</p>
      <${Field} label="Name" hint="Use letters, digits, dots, dashes and underscores.">
        <input name="name" defaultValue=${run.via === "task" ? nameFrom(run.input) : ""} onFocus=${({ target }) => target.select()} ...${NAME_RULE} />
      <//>
      <${Field} label="Description"><input name="description" maxlength="2000" /><//>
      ${unclearDates.map(date)}
    <//>
  `;
}
