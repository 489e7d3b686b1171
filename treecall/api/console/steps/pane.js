// Beside the chat: the tree of one turn's steps, and the step that has been chosen.

import { useLayoutEffect, useRef } from "preact/hooks";
import { go } from "../core/router.js";
import { unanswered } from "../core/status.js";
import { counted, seconds } from "../core/text.js";
import { Button, html } from "../ui/basics.js";
import { Detail } from "./detail.js";
import { Tree } from "./tree.js";

/** Only a choice scrolls it, so a person can read while the tree grows. */
export function StepsPane({ run, chosen, isPersonNeeded }) {
  const [element, last] = [useRef(), useRef()];
  const here = `#/runs/${run.id}`;
  // Opening a step is a place for Back to return from, and moving on to the next is not.
  const choose = (id) => go(`${here}/${id}`, { replace: Boolean(chosen) });
  const closeStep = () => go(`${here}/steps`, { replace: true });
  const close = () => go(here);

  useLayoutEffect(() => {
    last.current = chosen?.id ?? last.current;
    const row = element.current.querySelector(`[data-step="${last.current ?? 1}"]`);
    // On a phone the step covers the tree, whose rows then cannot take the focus.
    (row?.offsetParent ? row : element.current).focus();
  }, [chosen?.id]);

  return html`
    <aside class="steps" ref=${element} tabindex="-1" aria-label="Steps" onKeyDown=${({ key }) => void (key === "Escape" && (chosen ? closeStep : close)())}>
      <header class="bar">
        <h2>Steps</h2>
        ${isPersonNeeded && html`<${Button} kind="primary" onClick=${close}>It needs you<//>`}
        <${Button} kind="quiet" icon="close" label="Close the steps" onClick=${close} />
      </header>
      <div class="tree-area">
        <p class="hint">${usage(run)}</p>
        <${Tree} run=${run} chosen=${chosen?.id} choose=${choose} />
      </div>
      ${chosen && html`<${Detail} key=${chosen.id} run=${run} node=${chosen} close=${closeStep} />`}
    </aside>
  `;
}

function usage(run) {
  const { model_calls, tool_calls, prompt_tokens, cached_tokens, completion_tokens } = run.usage;
  return [
    counted(model_calls, "model call"),
    counted(tool_calls + unanswered(run), "request"), // The server counts a request when its reply comes.
    counted(prompt_tokens - cached_tokens + completion_tokens, "new token"),
    seconds(run.seconds),
    run.planner,
  ].join(" · ");
}
