// Has the model propose new steps for a task that no longer works. Nothing changes until they are accepted.

import { json, path } from "../core/api.js";
import { useAction } from "../core/hooks.js";
import { visible } from "../core/text.js";
import { Button, Code, html, Problem } from "../ui/basics.js";

export function Repair({ task, change }) {
  const asking = useAction(() => json(path`saved/${task.id}/repair`, { body: {} }));
  const { proposal, diff, problem, run } = asking.result ?? {};
  const accepting = useAction(() => change(proposal));
  return html`
    <section class="card" aria-label="Repair">
      <div class="bar">
        <span class="hint" role="status">${asking.isBusy ? "The model is doing the job anew…" : "Its last run failed. If the system has changed, the model can propose new steps."}</span>
        <${Button} aria-disabled=${asking.isBusy} onClick=${asking.start}>Propose a repair<//>
      </div>
      <${Problem} error=${asking.error ?? accepting.error ?? (problem && { message: `There is no proposal: ${problem}` })} />
      ${proposal && html`
        <${Code}>${visible(diff) || "The steps would stay as they are."}<//>
        <div class="bar end"><a href="#/runs/${run.id}">See what they give</a><${Button} kind="primary" onClick=${accepting.start}>Keep the new steps<//></div>
      `}
    </section>
  `;
}
