// Beside the conversation: the tree of the selected turn, and the selected step.

import { detail } from "./detail.js";
import { draw, el } from "./dom.js";
import { hasEnded, unanswered } from "./status.js";
import { counted, seconds } from "./text.js";
import { tree } from "./tree.js";

/** `choose` gets a step's id, or null when it is closed. `leave` goes back to the conversation, on a narrow screen. */
export function stepsPane({ choose, leave, signal }) {
  const back = el("button.back", { onclick: leave });
  const [facts, rows] = [el("p.hint"), el(".rows")];
  const step = el("section.panel", { "aria-label": "The selected step" });
  const element = el("aside.steps", { "aria-label": "Steps" }, el("header.bar", {}, back, el("h2", {}, "Steps"), facts), rows, step);
  let showing = null;

  /** Until a step is chosen, it shows the last one that the answer rests on, or else the latest. */
  function show(run, chosen, isPersonNeeded) {
    const node = run.nodes[chosen - 1] ?? run.nodes[(run.evidence.at(-1)?.node ?? run.nodes.length) - 1];
    back.textContent = isPersonNeeded ? "← It needs you" : "← Conversation";
    back.classList.toggle("primary", isPersonNeeded);
    facts.textContent = usage(run);
    draw(rows, [run.id, run.nodes, run.status, node?.id], () => tree(run, node?.id, choose));
    draw(step, [run.id, node, hasEnded(run)], () => detail(run, node, () => choose(null), signal));
    step.classList.toggle("open", Boolean(run.nodes[chosen - 1]));
    const place = `${run.id}/${node?.id}/${chosen}`;
    if (place === showing) return;
    showing = place;
    step.scrollTop = 0;
    selectedRow()?.scrollIntoView({ block: "nearest" });
  }

  const selectedRow = () => rows.querySelector('[aria-selected="true"]');
  return { element, show, focus: () => (selectedRow() ?? back).focus() };
}

function usage(run) {
  const { model_calls, tool_calls, prompt_tokens, cached_tokens, completion_tokens } = run.usage;
  return [
    run.planner,
    counted(model_calls, "model call"),
    counted(tool_calls + unanswered(run), "tool call"), // The server counts a call when its reply comes.
    counted(prompt_tokens - cached_tokens + completion_tokens, "new token"),
    seconds(run.seconds),
  ].join(" · ");
}
