// The tree, with a row for each step. A step's last child goes straight on, and the ones before it branch off.

import { hasEnded, pathOf, scriptOf } from "../core/status.js";
import { shortened, visible } from "../core/text.js";
import { html } from "../ui/basics.js";
import { CallLine } from "./calls.js";

const MOST_LANES = 8;
const KINDS = { answer: "Answer", question: "Question", give_up: "Gave up", malformed: "Unreadable reply" };

export function Tree({ run, chosen, choose }) {
  const rows = layout(run);
  if (!rows.length) return html`<p class="muted">${hasEnded(run) ? "It took no steps." : "No steps yet."}</p>`;

  function onKeyDown(event) {
    const at = rows.findIndex(({ node }) => node.id === Number(event.target.dataset.step));
    const { node } = rows[at];
    const to = {
      ArrowDown: rows[at + 1]?.node.id,
      ArrowUp: rows[at - 1]?.node.id,
      ArrowLeft: node.parent,
      ArrowRight: rows.findLast((one) => one.node.parent === node.id)?.node.id,
      Home: rows[0].node.id,
      End: rows.at(-1).node.id,
      Enter: node.id,
      " ": node.id,
    };
    if (!(event.key in to) || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!to[event.key]) return;
    event.currentTarget.querySelector(`[data-step="${to[event.key]}"]`).focus();
    choose(to[event.key]);
  }

  return html`
    <ul class="tree" role="tree" aria-label="The steps that were taken" onKeyDown=${onKeyDown}>
      ${rows.map((place) => html`<${Row} key=${place.node.id} ...${{ ...place, run, chosen, choose }} />`)}
    </ul>
  `;
}

function layout(run) {
  const children = Map.groupBy(run.nodes, (node) => node.parent);
  const path = new Set(pathOf(run));
  const rows = [];
  function visit(parent, lane, level) {
    const own = (children.get(parent) ?? []).toSorted((a, b) => path.has(a) - path.has(b));
    for (const node of own) {
      const branches = node !== own.at(-1);
      rows.push({ node, lane: lane + branches, level, branches, path: path.has(node), leaf: !children.has(node.id) });
      visit(node.id, lane + branches, level + 1);
    }
  }
  visit(null, 0, 1);
  return rows;
}

function Row({ node, lane, level, branches, path, leaf, run, chosen, choose }) {
  const failed = node.calls.length > 0 && node.calls.every((call) => call.ok === false);
  const marks = Object.entries({ step: true, path, branches, leaf, failed, writes: node.calls.some((call) => call.is_write) });
  const lanes = Array.from({ length: Math.min(lane, MOST_LANES) }, () => html`<i class="lane" />`);
  const call = (one) => html`
    <${CallLine} call=${one} run=${run} />
    <div class="peek">${visible(shortened(scriptOf(one)?.text ?? one.observation ?? ""))}</div>
  `;
  return html`
    <li
      class=${marks.filter(([, isOn]) => isOn).map(([name]) => name).join(" ")} role="treeitem" data-step=${node.id}
      aria-level=${level} aria-selected=${node.id === chosen} tabindex=${node.id === (chosen ?? 1) ? 0 : -1} onClick=${() => choose(node.id)}
    >
      <span class="lanes" aria-hidden="true">${lanes}<i class="lane own"><b /></i></span>
      <div class="what">
        ${node.calls.map(call)}
        ${!node.calls.length && html`<span class="line said"><strong>${KINDS[node.kind]}</strong><span>${shortened(node.text)}</span></span>`}
        ${leaf && !path && html`<div class="left">Dead end: ${whyLeft(node, level, run)}</div>`}
      </div>
      <span class="number">${node.id}</span>
    </li>
  `;
}

function whyLeft(node, depth, run) {
  const reasons = [
    [node.kind === "answer" || node.kind === "question", "the planner did not accept this answer"],
    [node.kind === "give_up", "the model saw no way on"],
    [node.kind === "malformed", "the reply could not be read"],
    [node.calls.some((call) => call.repeats), "it only repeated itself"],
    [node.calls.every((call) => call.ok === false), node.calls.length > 1 ? "every call failed" : "the call failed"],
    [depth >= run.budget.depth, "it reached the depth limit"],
    [true, "the search went elsewhere"],
  ];
  return reasons.find(([holds]) => holds)[1];
}
