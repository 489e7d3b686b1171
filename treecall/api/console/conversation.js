// One run: its tree, the selected step, and what a person can do about it.

import { follow, json } from "./api.js";
import { detail } from "./detail.js";
import { code, counted, el, fill, redraw, requestText, seconds, statusChip } from "./dom.js";
import { tree } from "./tree.js";

const EFFECTS = {
  unknown: "unknown, it may have been carried out",
  refused: "refused by a person, and not sent",
  denied: "denied by policy, and not sent",
  unsent: "not sent",
};

export async function runView(view, id, selected, signal) {
  const [head, steps, outcome] = [el("header.head"), el("div"), el("div", { "aria-live": "polite" })];
  const panel = el("aside.panel", { "aria-label": "The selected step" });
  let run = null;
  let chosen = selected !== null;
  let open = chosen; // On a narrow screen, the panel covers the tree.
  const drawn = new Map();

  // A part is left alone while its content is the same, so that scrolling, selecting and typing go on.
  function draw(element, content, make) {
    const text = JSON.stringify(content);
    if (drawn.get(element) !== text) redraw(element, make());
    drawn.set(element, text);
  }

  function show(latest = run) {
    if (run === null) fill(view, el(".split", {}, el(".main", {}, head, steps, outcome), panel));
    run = latest;
    document.title = `${run.input.slice(0, 60)} · treecall`;
    if (!chosen) selected = (run.evidence.at(-1)?.node ?? run.nodes.length) || null;
    const node = run.nodes[selected - 1];
    draw(head, [run.status, run.usage, run.seconds], () => heading(run, act));
    draw(steps, [run.nodes, run.status, selected], () => tree(run, selected, select));
    draw(outcome, [run.pending, run.status, run.rating, run.effects], () => ending(run, act));
    draw(panel, [node], () => detail(run, node, close, signal));
    panel.classList.toggle("open", open && Boolean(node));
  }

  function select(node) {
    [selected, chosen, open] = [node, true, true];
    history.replaceState(null, "", `#/runs/${id}/${node}`);
    show();
  }

  function close() {
    open = false;
    panel.classList.remove("open");
    steps.querySelector('[aria-selected="true"]')?.focus();
  }

  async function act(action, body, button) {
    button.disabled = true;
    try {
      show(await json(`runs/${run.id}/${action}`, { body }));
    } finally {
      button.disabled = false;
    }
  }

  addEventListener("keydown", (event) => event.key === "Escape" && close(), { signal });
  await follow(id, show, signal);
}

function heading(run, act) {
  const { usage } = run;
  const facts = [
    run.planner,
    counted(usage.model_calls, "model call"),
    counted(usage.tool_calls, "tool call"),
    counted(usage.prompt_tokens - usage.cached_tokens + usage.completion_tokens, "new token"),
    seconds(run.seconds),
  ];
  const open = run.status === "running" || run.status.startsWith("waiting");
  const cancel = el("button", { "data-focus": "cancel", onclick: (e) => act("cancel", {}, e.target) }, "Cancel");
  return [
    el("h1", {}, run.input),
    el(".bar", {}, statusChip(run.status), el("span.hint", {}, facts.join(" · ")), open && cancel),
  ];
}

function ending(run, act) {
  if (run.pending) return approval(run.pending, act);
  if (run.status === "running" || run.status === "waiting_client") return null;
  const title =
    { answered: "Answer", needs_input: "A question for you", budget: "Out of budget", error: "Error" }[run.stop_reason] ??
    (run.status === "cancelled" ? "Cancelled" : "Partial answer");
  const rate = (rating, label) => {
    const onclick = (event) => act("feedback", { rating: run.rating === rating ? null : rating }, event.target);
    return el(`button.${rating}`, { "aria-pressed": String(run.rating === rating), "data-focus": rating, onclick }, label);
  };
  const note = run.status === "completed" ? "A good run becomes an example for later ones." : "";
  return el(
    `section.card.${run.status}`,
    {},
    el("h2", {}, title),
    el("p.prose", {}, run.answer ?? run.error ?? "It was stopped before it had an answer."),
    run.effects.length > 0 && el("ul.effects", { "aria-label": "What came of each write" }, run.effects.map(effect)),
    el(".bar", {}, el("span.hint", {}, note), rate("good", "Good"), rate("bad", "Bad")),
  );
}

function effect({ tool, request, effect }) {
  const target = request ? ` (${request.method} ${request.url})` : "";
  return el(effect === "succeeded" ? "li" : "li.warning", {}, `${tool}${target}: ${EFFECTS[effect] ?? effect}`);
}

function approval({ batch, may_ask_again }, act) {
  const several = batch.length > 1;
  const reason = el("input", { "aria-label": "A reason for refusing", placeholder: "If you refuse, tell the model why" });
  const boxes = batch.map(() => el("input", { type: "checkbox", checked: true, onchange: relabel }));
  const chosen = () => batch.filter((_, at) => boxes[at].checked).map(({ id }) => id);
  const decide = (approve) => (event) => act("approval", { ids: chosen(), approve, reason: reason.value }, event.target);
  const buttons = { Refuse: el("button", { onclick: decide(false) }), Approve: el("button.primary", { onclick: decide(true) }) };

  function relabel() {
    const count = chosen().length;
    for (const [verb, button] of Object.entries(buttons)) {
      button.textContent = several ? `${verb} ${count === batch.length ? "all " : ""}${count}` : verb;
      button.disabled = count === 0;
    }
  }

  relabel();
  const write = ({ tool, request, warning }, at) => [
    several && el("label.line", {}, boxes[at], el("strong", {}, tool)),
    warning && el("p.warning", {}, warning),
    code(requestText(request)),
  ];
  return el(
    "section.card.pending",
    {},
    el("h2", {}, several ? `${batch.length} writes are planned. Send them?` : `${batch[0].tool} is a write. Send it?`),
    el(".plan", {}, batch.map(write)),
    may_ask_again && el("p.hint", {}, "The program may go on to more writes, and would then ask again."),
    el(".bar", {}, reason, buttons.Refuse, buttons.Approve),
  );
}
