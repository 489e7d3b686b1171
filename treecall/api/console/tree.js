// The tree, a row for each step. A step's last child goes straight on, and the ones before it branch off.

import { chip, el } from "./dom.js";
import { stringify } from "./exact.js";
import { hasEnded } from "./status.js";
import { counted, shortened } from "./text.js";

const MOST_LANES = 8;
const FAULTS = { tool: "No such tool", arguments: "Wrong arguments", denied: "Not allowed", refused: "Refused" };
const PROGRAM_ENDS = { finished: "Done", raised: "Failed", stopped: "Stopped", refused: "Not run" };
const KINDS = { answer: "Answer", question: "Question", give_up: "Gave up", malformed: "Unreadable reply" };

export function tree(run, selected, select) {
  const rows = layout(run);
  const element = el("ul.tree", { role: "tree", "aria-label": "The steps of the run" });
  element.append(...rows.map((place) => row(place, run, selected, select)));
  element.onkeydown = (event) => {
    const at = rows.findIndex(({ node }) => `n${node.id}` === event.target.dataset.focus);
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
    element.querySelector(`[data-focus="n${to[event.key]}"]`).focus();
    select(to[event.key]);
  };
  return rows.length > 0 ? element : el("p.muted", {}, hasEnded(run) ? "It took no steps." : "No steps yet.");
}

function layout(run) {
  const children = Map.groupBy(run.nodes, (node) => node.parent);
  const path = new Set();
  for (let id = run.answer_node ?? run.nodes.length; id; id = run.nodes[id - 1].parent) path.add(id);
  const rows = [];
  const visit = (parent, lane, level) => {
    const own = (children.get(parent) ?? []).toSorted((a, b) => path.has(a.id) - path.has(b.id));
    for (const node of own) {
      const branches = node !== own.at(-1);
      const place = { node, lane: lane + branches, level, branches, onPath: path.has(node.id) };
      rows.push({ ...place, leaf: !children.has(node.id) });
      visit(node.id, place.lane, level + 1);
    }
  };
  visit(null, 0, 1);
  return rows;
}

function row({ node, lane, level, branches, onPath, leaf }, run, selected, select) {
  const lanes = Array.from({ length: Math.min(lane, MOST_LANES) }, () => el("i.lane"));
  const item = el(
    "li.step",
    {
      role: "treeitem",
      "aria-level": level,
      "aria-selected": String(node.id === selected),
      tabindex: node.id === (run.nodes[selected - 1]?.id ?? 1) ? 0 : -1,
      "data-focus": `n${node.id}`,
      onclick: () => select(node.id),
    },
    el("span.lanes", { "aria-hidden": "true" }, lanes, el("i.lane.own", {}, el("b"))),
    el(".what", {}, node.calls.map((call) => callLine(call, run)), !node.calls.length && textLine(node), leaf && !onPath && whyLeft(node, run)),
    el("span.number", {}, node.id),
  );
  const failed = node.calls.length > 0 && node.calls.every((call) => call.ok === false);
  const marks = { path: onPath, branches, leaf, failed, write: node.calls.some((call) => call.is_write) };
  for (const [name, on] of Object.entries(marks)) item.classList.toggle(name, on);
  return item;
}

export const isProgram = (call) => call.name === "run_program" && !call.request && typeof call.arguments.code === "string";

export function callLine(call, run) {
  if (isProgram(call)) {
    const made = call.calls.length > 0 && chip(counted(call.calls.length, "call"));
    const head = el(".line", {}, el("strong", {}, "Program"), made, callChips(call, run));
    return [head, el("pre.program", {}, call.arguments.code), call.observation && el(".gist", {}, shortened(call.observation))];
  }
  const values = Object.entries(call.arguments).map(([name, value]) => `${name}=${stringify(value)}`);
  const name = el("code", {}, el("strong", {}, call.name), `(${shortened(values.join(", "))})`);
  return [el(".line", {}, name, callChips(call, run)), call.observation && el(".gist", {}, shortened(call.observation))];
}

export function callChips(call, run) {
  const outcome = PROGRAM_ENDS[call.program] ?? FAULTS[call.fault] ?? (call.origin === "runtime" && !call.ok ? "Not sent" : call.status ?? (call.ok ? "Done" : "No reply"));
  // A run that is stopped leaves its last call without a result.
  const isCutOff = call.ok === null && hasEnded(run);
  const isUnknown = [call, ...call.calls].some((one) => one.effect === "unknown" && (one.ok !== null || hasEnded(run)));
  return [
    call.is_write && (isUnknown ? chip("Write, outcome unknown", "bad") : chip("Write", "write")),
    isCutOff && !isUnknown && chip(call.is_write && !isProgram(call) ? "Not sent" : "Stopped"),
    call.origin === "cache" && chip("Shared"),
    call.ok !== null && chip(String(outcome), call.ok ? "good" : "bad"),
  ];
}

function textLine(node) {
  return el(".line.said", {}, el("strong", {}, KINDS[node.kind]), el("span", {}, shortened(node.text)));
}

function whyLeft(node, run) {
  const reasons = [
    [node.kind === "answer" || node.kind === "question", "the planner did not accept this answer"],
    [node.kind === "give_up", "the model saw no way on"],
    [node.kind === "malformed", "the reply could not be read"],
    [node.calls.some((call) => call.repeats), "it only repeated itself"],
    [node.calls.every((call) => call.ok === false), node.calls.length > 1 ? "every call failed" : "the call failed"],
    [depth(node, run) >= run.budget.depth, "it reached the depth limit"],
    [true, "the search went elsewhere"],
  ];
  return el(".left", {}, `Dead end: ${reasons.find(([holds]) => holds)[1]}`);
}

const depth = (node, run) => (node.parent ? 1 + depth(run.nodes[node.parent - 1], run) : 1);
