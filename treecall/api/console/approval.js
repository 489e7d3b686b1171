// The writes that wait for a person, and the buttons that decide them.

import { chip, code, el } from "./dom.js";
import { guard } from "./guard.js";
import { counted, number, requestText, visible } from "./text.js";

const USUAL_HEADERS = ["accept", "content-type"];
const ONE_LINE = 80;

/** `decide` takes the body of the approval request. */
export function approval({ batch, may_ask_again, notes }, mayApprove, decide) {
  const several = batch.length > 1;
  const boxes = batch.map((_, at) => el("input", { type: "checkbox", checked: true, onclick: (event) => tick(at, event.shiftKey) }));
  let lastTicked = null;
  const tickAll = () => (boxes.forEach((box) => (box.checked = all.checked)), relabel());
  const all = el("input", { type: "checkbox", onchange: tickAll });
  const chosen = () => batch.filter((_, at) => boxes[at].checked).map(({ id }) => id);

  const [refuse, approve] = [el("button"), el("button.primary")];
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && reason.value.trim() && !all.indeterminate && refuse.click();
  const reason = el("input", { "aria-label": "A reason for refusing", placeholder: "If you refuse, say why", maxlength: 10_000, onkeydown });

  function tick(at, isRange) {
    const from = isRange ? (lastTicked ?? at) : at;
    for (const box of boxes.slice(Math.min(from, at), Math.max(from, at) + 1)) box.checked = boxes[at].checked;
    lastTicked = at;
    relabel();
  }

  // Somebody who may not approve cannot leave rows out by approving the others, and so refuses the ticked ones.
  const refused = () => (mayApprove ? batch.map(({ id }) => id) : chosen());

  function relabel() {
    const [kept, refusals] = [chosen().length, refused().length];
    [all.checked, all.indeterminate] = [kept === batch.length, kept > 0 && kept < batch.length];
    const label = (verb, count) => (several ? `${verb} ${count === batch.length ? "all " : ""}${number(count)}` : verb);
    [refuse.textContent, refuse.disabled] = [label("Refuse", refusals), refusals === 0];
    [approve.textContent, approve.disabled] = [label("Approve", kept), kept === 0];
    if (all.indeterminate) approve.textContent += `, leave out ${number(batch.length - kept)}`;
  }

  const warned = batch.filter((one) => one.warning).length;
  const card = el(
    "section.card.pending",
    { "aria-label": "Writes that wait for approval" },
    el("h2", {}, several ? `Send these ${number(batch.length)} writes?` : "Send this write?"),
    notes.length > 0 && el("ul.notes", { "aria-label": "Before you decide" }, notes.map((note) => el("li", {}, visible(note)))),
    several && el("label.all", {}, all, el("span.hint", {}, tally(batch)), warned > 0 && chip(counted(warned, "warning"), "bad")),
    el("ol.plan", {}, batch.map((one, at) => waitingWrite(one, at + 1, several && boxes[at]))),
    may_ask_again && el("p.hint", {}, "The program may go on to more writes, and would then ask again."),
    !mayApprove && el("p.hint", {}, "You may refuse writes, but somebody else has to approve them."),
    el(".bar.decision", {}, reason, refuse, mayApprove && approve),
  );
  relabel();
  guard(card, [
    [refuse, () => decide({ ids: refused(), approve: false, reason: reason.value })],
    [approve, () => decide({ ids: chosen(), approve: true, refuse_rest: !all.checked, reason: all.checked ? "" : reason.value })],
  ]);
  return card;
}

function tally(batch) {
  return [...Map.groupBy(batch, ({ tool }) => tool)].map(([tool, own]) => `${number(own.length)} × ${tool}`).join(", ");
}

function waitingWrite({ tool, summary, why, warning, names, changes, body, request }, row, box) {
  const title = [box && el("span.row-number", {}, `${row}.`), el("strong", {}, visible(summary || tool)), summary && el("code.muted", {}, tool)];
  const fact = (name, ...value) => [el("dt", {}, visible(name)), el("dd", {}, value)];
  const facts = [
    ...names.map(({ argument, id, name }) => fact(`${argument} ${id}`, visible(name))),
    ...changes.map(({ field, before, after }) => fact(field, el("del", {}, visible(before)), " → ", el("ins", {}, visible(after)))),
    ...Object.entries(request.headers).flatMap(([name, value]) => (USUAL_HEADERS.includes(name.toLowerCase()) ? [] : fact(name, visible(value)))),
  ];
  // In a batch, short bodies are easier to compare on one line each.
  const shown = box && request.body?.length <= ONE_LINE ? request.body : body;
  const exact = el("details", { ontoggle: () => exact.children.length < 2 && exact.append(code(requestText(request))) }, el("summary", {}, "Exact request"));
  return el(
    "li",
    {},
    el(box ? "label.line" : ".line", {}, box, title),
    warning && el("p.warning", {}, visible(warning)),
    why && el("p.why", {}, visible(why)),
    el("code.target", {}, el("b", {}, request.method), " ", visible(request.url)),
    facts.length > 0 && el("dl.about", {}, facts),
    shown && code(visible(shown)),
    exact,
  );
}
