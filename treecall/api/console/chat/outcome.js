// All that comes of a run, kept up to date: its answer, its changes, what it waits for, and what can be done next.

import { useRef, useState } from "preact/hooks";
import { json, path } from "../core/api.js";
import { useFollowing } from "../core/follow.js";
import { useAction, useFetch } from "../core/hooks.js";
import { useMe } from "../core/me.js";
import { notices } from "../core/notices.js";
import { startRun } from "../core/starting.js";
import { hasChangedSomething, hasEnded, isTableChoice, scriptOf } from "../core/status.js";
import { inWords, shortened } from "../core/text.js";
import { Approval, planKey } from "../plan/approval.js";
import { Effects } from "../plan/effects.js";
import { Button, html, OutwardLink, Pending, Problem } from "../ui/basics.js";
import { Actions } from "./actions.js";
import { Answer } from "./answer.js";

export const stop = (run) => json(`runs/${run.id}/cancel`, { body: {}, repeatable: true });

/**
 * `update` gets each later state of the run, and `started` each run that is begun from it, such as its undo.
 * Those follow up the run `continues`, and none can be begun while that is null.
 */
export function Outcome({ run, update, started, continues, isOwn, isLast, isInChat = true }) {
  const element = useRef();
  const refresh = useFollowing(run, update);
  const mayUndo = useMe().may_write && isOwn && hasEnded(run) && hasChangedSomething(run);
  const undoing = useAction(async () => started(await startRun(`runs/${run.id}/undo`, {})));

  // The pressed button is about to go, and the focus must not land on the next plan's.
  async function decided() {
    element.current.focus({ preventScroll: true });
    await refresh();
  }

  return html`
    <div class="response" ref=${element} tabindex="-1">
      <div class="words" aria-live="polite">${hasEnded(run) ? html`<${Answer} run=${run} />` : html`<${Progress} run=${run} />`}</div>
      ${run.effects.length > 0 && html`
        <${Effects} run=${run}>${mayUndo && html`<${Button} icon="undo" onClick=${undoing.start}>Undo<//>`}<//>
      `}
      <${Problem} error=${undoing.error} />
      ${run.pending && html`<${Approval} key=${planKey(run.pending)} run=${run} decided=${decided} />`}
      ${run.sign_in && html`<${SignInNeeded} ...${run.sign_in} />`}
      <${Actions} ...${{ run, refresh, started, continues, isOwn, isLast, isInChat }} stop=${() => stop(run)} />
    </div>
  `;
}

/** Shows a run by its id, on a page that is not its chat. */
export function LinkedOutcome({ id, started }) {
  const fetched = useFetch((signal) => json(path`runs/${id}`, { signal }), [id]);
  const [latest, update] = useState(null);
  const run = [latest, fetched.data].find((one) => one?.id === id);
  if (!run) return html`<${Pending} of=${{ ...fetched, data: undefined }} />`;
  return html`<${Outcome} key=${id} run=${run} update=${update} started=${started} isOwn isInChat=${false} />`;
}

function activityOf(call) {
  if (isTableChoice(call)) return `Looking at ${inWords(String(call.arguments.table)).toLowerCase()}`;
  return scriptOf(call) ? `Running a ${scriptOf(call).kind.toLowerCase()}` : inWords(call.name);
}

function Progress({ run }) {
  const isOutOfTouch = notices.use().some(({ kind }) => kind === "offline" || kind === "expired");
  if (run.pending) return html`<p class="unseen">Changes wait for approval.</p>`;
  if (run.status === "waiting_client") return html`<p class="muted">It waits for the app that started it to run a tool.</p>`;
  if (run.status !== "running") return null;
  if (isOutOfTouch) return html`<p class="muted">Out of touch with this task. It may still be going on.</p>`;
  const doing = run.nodes.at(-1)?.calls.map(activityOf);
  return html`<p class="thinking"><span>Working…</span><small>${shortened(doing?.join(", ") ?? "", 80)}</small></p>`;
}

function SignInNeeded({ source, url }) {
  return html`
    <section class="card">
      <h2>This needs a sign-in to ${source}</h2>
      <div class="bar">
        <span class="hint">${url ? "It goes on by itself once you have signed in." : "It waits for the person who started it to sign in."}</span>
        ${url && html`<${OutwardLink} href=${url}>Sign in to ${source}<//>`}
      </div>
    </section>
  `;
}
