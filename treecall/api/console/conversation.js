// A conversation: its turns, the reply box, and the steps of the selected turn.

import { json } from "./api.js";
import { composer } from "./composer.js";
import { el, fill } from "./dom.js";
import { isQuestion, needsPerson } from "./status.js";
import { stepsPane } from "./steps.js";
import { recall } from "./tab.js";
import { counted, shortened } from "./text.js";
import { Turn } from "./turn.js";

const PAGE = 20;
const NEAR_THE_END = 60;

export async function conversationView(view, { id, node, me, signal }) {
  const linked = await json(`runs/${encodeURIComponent(id)}`, { signal });
  const turns = []; // Oldest first.
  let [selected, chosen, listed, isAtEnd] = [null, node, new Set(), true];

  const earlier = el("button.earlier", { hidden: true, onclick: () => load(listed.size) });
  const thread = el(".thread", {}, earlier);
  const scroller = el(".scroller", { onscroll: () => (isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END) }, thread);
  const steps = stepsPane({ choose, leave, signal });
  const reply = composer({
    name: linked.conversation,
    label: "Reply",
    verb: "Send",
    rows: 1,
    fields: () => ({ continues: turns.at(-1).run.id, planner: recall(`planner.${linked.conversation}`) }),
    started: (run) => (started(run), reply.focus()),
    signal,
  });
  const layout = el(".conversation", {}, el("section.talk", { "aria-label": "Conversation" }, scroller, reply.form), steps.element);

  function add(run) {
    const known = turns.find((turn) => turn.run.id === run.id);
    if (known) return known;
    const turn = new Turn(run, { me, signal, select, changed, started });
    const at = turns.findLastIndex((other) => other.run.created <= run.created) + 1;
    thread.insertBefore(turn.element, turns[at]?.element ?? null);
    turns.splice(at, 0, turn);
    return turn;
  }

  function started(run) {
    select(add(run), false);
    reveal(selected);
  }

  /** Returns how many turns there are before those that it has. */
  async function load(offset) {
    const { data, total } = await json(`runs?conversation=${linked.conversation}&limit=${PAGE}&offset=${offset}`, { signal });
    for (const run of data.toReversed()) add(run), listed.add(run.id);
    const left = data.length < PAGE ? 0 : total - listed.size;
    [earlier.hidden, earlier.textContent] = [left <= 0, counted(left, "earlier turn")];
    update();
    return left;
  }

  function update() {
    const [last, waits] = [turns.at(-1).run, turns.some((turn) => needsPerson(turn.run))];
    document.title = `${waits ? "● " : ""}${shortened(turns[0].run.input, 60)} · treecall`;
    turns.forEach((turn, at) => {
      const parent = turns.find((other) => other.run.id === turn.run.continues);
      turn.branchesFrom = parent !== turns[at - 1] && parent?.run;
    });
    reply.update({
      placeholder: isQuestion(last) ? "Answer the question…" : "Follow up…",
      note: last.pending ? "A reply does not decide the writes that wait." : "",
      blocked: last.status === "running" || listed.size === 0,
    });
    steps.show(selected.run, chosen, waits);
  }

  function changed(turn, hasNews) {
    update();
    if (hasNews && (needsPerson(turn.run) || (isAtEnd && turn === turns.at(-1)))) reveal(turn);
  }

  function reveal({ focalPoint, element }) {
    const fits = (part) => part.offsetHeight <= scroller.clientHeight;
    if (fits(element)) element.scrollIntoView({ block: "nearest" });
    else focalPoint.scrollIntoView({ block: "start" });
  }

  function select(turn, opensSteps) {
    if (turn !== selected) {
      [selected.selected, turn.selected] = [false, true];
      [selected, chosen] = [turn, null];
    }
    const wasHidden = !steps.element.offsetParent;
    if (opensSteps) layout.classList.add("at-steps");
    choose(chosen);
    if (opensSteps && wasHidden) steps.focus();
  }

  function choose(step) {
    const closes = chosen !== null && step === null;
    chosen = step;
    history.replaceState(null, "", `#/runs/${selected.run.id}${step ? `/${step}` : ""}`);
    update();
    if (closes) steps.focus();
  }

  function leave() {
    choose(null);
    layout.classList.remove("at-steps");
    reveal(turns.findLast((turn) => needsPerson(turn.run)) ?? selected);
    selected.focus();
  }

  steps.element.onkeydown = ({ key }) => key === "Escape" && (chosen ? choose(null) : leave());
  layout.classList.toggle("at-steps", node !== null);
  fill(view, layout);
  (selected = add(linked)).selected = true;
  update();
  reveal(selected);

  for (let left = await load(0); left > 0 && !listed.has(linked.id); ) left = await load(listed.size);
  reveal(selected);
  // Not on a touch screen, where the keyboard would cover the answer.
  if (node === null && document.activeElement === view && matchMedia("(pointer: fine)").matches) reply.focus();
  // The conversation may have gone on in another tab.
  document.addEventListener("visibilitychange", () => document.hidden || load(0), { signal });
}
