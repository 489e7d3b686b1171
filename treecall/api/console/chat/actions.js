// The row of buttons under an answer, and how that answer was found.

import { useState } from "preact/hooks";
import { json } from "../core/api.js";
import { useAction } from "../core/hooks.js";
import { useMe } from "../core/me.js";
import { startRun } from "../core/starting.js";
import { hasEnded, pathOf } from "../core/status.js";
import { counted } from "../core/text.js";
import { SaveDialog } from "../saved/save-dialog.js";
import { Button, html, Icon, Problem } from "../ui/basics.js";
import { Method } from "./method.js";

const COPIED_FOR = 2000;

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page that is served over plain HTTP has no clipboard API.
  document.addEventListener("copy", (event) => (event.preventDefault(), event.clipboardData.setData("text/plain", text)), { once: true });
  document.execCommand("copy");
}

/** See `Outcome` for the properties. */
export function Actions({ run, refresh, started, continues, stop, isOwn, isLast, isInChat }) {
  const me = useMe();
  const [isCopied, setCopied] = useState(false);
  const [isExplained, setExplained] = useState(false);
  const [isSaving, setSaving] = useState(false);
  const calls = pathOf(run).flatMap((node) => node.calls);
  const isOver = hasEnded(run);

  const acting = useAction((act) => act());
  const button = (icon, label, act, more) => html`<${Button} kind="quiet" icon=${icon} label=${label} onClick=${() => acting.start(act)} ...${more} />`;

  async function copyAnswer() {
    await copy(run.answer);
    setCopied(true);
    setTimeout(setCopied, COPIED_FOR, false);
  }
  function rate(rating, label) {
    const body = { rating: run.rating === rating ? null : rating };
    const act = () => json(`runs/${run.id}/feedback`, { body, repeatable: true }).then(refresh);
    return button(rating, label, act, { "aria-pressed": run.rating === rating });
  }
  // It is asked again within the same chat, where a write that was made already would wait for a person.
  const again = async (task) => started(await startRun("runs", { ...task, continues }));
  const retry = () => again(run.via === "statement" ? { sql: run.input } : { input: run.input });
  const mayRetry = isOver && isOwn && isLast && ["task", "statement"].includes(run.via);
  const maySave = me.may_save && isOwn && calls.length > 0 && !run.saved && !run.undoes && (run.status === "completed" || run.pending);
  const hasStopElsewhere = isInChat && isOwn !== false && isLast && run.status === "running";

  return html`
    <div class="bar actions">
      ${run.answer && button(isCopied ? "check" : "copy", isCopied ? "Copied" : "Copy", copyAnswer)}
      ${mayRetry && button("retry", "Try again", retry, run.status === "failed" && { kind: "", children: "Try again" })}
      ${isOver && isInChat && run.via === "task" && [rate("good", "Good answer"), rate("bad", "Bad answer")]}
      ${maySave && html`<${Button} kind="quiet" icon="saved" onClick=${() => setSaving(true)}>Save as task<//>`}
      ${isInChat && calls.length > 0 && !run.undoes && run.status !== "running" && html`
        <${Button} kind="quiet" icon="search" aria-expanded=${isExplained} onClick=${() => setExplained(!isExplained)}>How it was found<//>
      `}
      ${run.nodes.length > 0 && html`
        <a class="button quiet steps-link" href="#/runs/${run.id}/steps"><${Icon} name="steps" />${counted(run.nodes.length, "step")}</a>
      `}
      ${!isOver && !hasStopElsewhere && html`<${Button} kind="quiet" icon="stop" onClick=${() => acting.start(() => stop().then(refresh))}>Stop<//>`}
    </div>
    <${Problem} error=${acting.error} />
    ${isExplained && html`<${Method} calls=${calls} rerun=${isOwn && continues && ((sql) => again({ sql }))} />`}
    ${isSaving && html`<${SaveDialog} run=${run} close=${() => setSaving(false)} />`}
  `;
}
