// One turn of a conversation: what the person said, what came of it, and what they can do about it.

import { isInDoubt, json, newKey } from "./api.js";
import { approval } from "./approval.js";
import { draw, el, outwardLink } from "./dom.js";
import { effects } from "./effects.js";
import { files, withoutLinks } from "./files.js";
import { follow } from "./follow.js";
import { hasChangedSomething, hasEnded, isQuestion, statusChip, unanswered } from "./status.js";
import { counted, seconds, shortened, when } from "./text.js";

export class Turn {
  #parts = { branch: el("p.hint.branch"), words: el(".words", { "aria-live": "polite" }), effects: el("div"), request: el("div"), foot: el(".bar.foot") };
  #refresh;
  #page;
  #isSelected = false;
  #undoKey = null;

  /** `page` has `me` and `signal`, and is told of the turn by `changed(turn, hasNews)` and `select(turn, opensSteps)`, and of its undo by `started(run)`. */
  constructor(run, page) {
    [this.run, this.#page] = [run, page];
    const { branch, ...response } = this.#parts;
    const onclick = ({ target }) => target.closest("button, a, label, input, summary") || page.select(this, false);
    const asked = el("p.asked.prose", { title: when(run.created) }, run.input);
    this.element = el("article.turn", { onclick }, branch, asked, el(".response", {}, Object.values(response)));
    this.#draw();
    this.#refresh = follow(run, (latest) => ((this.run = latest), page.changed(this, this.#draw())), page.signal);
  }

  /** What the person has to see first. */
  get focalPoint() {
    return this.#parts.request.firstElementChild ?? this.element;
  }

  set selected(isSelected) {
    this.element.ariaCurrent = (this.#isSelected = isSelected) ? "true" : null;
    this.#draw();
  }

  /** For a turn that follows up another run than the one above it. */
  set branchesFrom(run) {
    this.#parts.branch.textContent = run ? `In reply to “${shortened(run.input, 60)}”` : "";
  }

  focus() {
    this.element.querySelector(".steps-button").focus({ preventScroll: true });
  }

  /** Returns whether it has something new to say or to ask. */
  #draw() {
    const [run, parts] = [this.run, this.#parts];
    const doing = run.status === "running" && run.nodes.at(-1)?.calls.map((call) => call.name).join(", ");
    const says = draw(parts.words, [run.status, doing], () => words(run, doing));
    draw(parts.effects, [run.effects, run.status, unanswered(run)], () => effects(run));
    const asks = draw(parts.request, [run.pending, run.sign_in?.source], () =>
      run.pending ? approval(run.pending, this.#page.me.may_approve, (body) => this.#decide(body)) : run.sign_in && signIn(run.sign_in),
    );
    // Each fetch brings a new link, and an old one expires.
    if (run.sign_in?.url) parts.request.querySelector("a")?.setAttribute("href", run.sign_in.url);
    draw(parts.foot, [run.status, run.nodes.length, run.rating, hasEnded(run) && run.seconds, this.#isSelected], () => this.#foot());
    return says || asks;
  }

  #foot() {
    const run = this.run;
    const button = (spec, name, label, pressed, action) => {
      // The second half of a double click may land on a button that has just taken another's place.
      const onclick = (event) => event.detail > 1 || action();
      return el(`button.quiet.${spec}`, { "aria-pressed": pressed?.toString(), "data-focus": name, onclick }, label);
    };
    const rate = (rating, label) => button(rating, rating, label, run.rating === rating, () => this.#act("feedback", { rating: run.rating === rating ? null : rating }));
    const good = rate("good", "Good");
    if (run.status === "completed") good.title = "A good run becomes an example for later ones.";
    return [
      statusChip(run),
      button("steps-button", "steps", counted(run.nodes.length, "step"), this.#isSelected, () => this.#page.select(this, true)),
      el("span.hint", {}, hasEnded(run) && seconds(run.seconds)),
      hasEnded(run) && hasChangedSomething(run) && this.#page.me.may_write && button("undo", "undo", "Undo", undefined, () => this.#undo()),
      hasEnded(run) ? [good, rate("bad", "Bad")] : button("cancel", "cancel", "Cancel", undefined, () => this.#act("cancel", {})),
    ];
  }

  async #act(action, body) {
    await json(`runs/${this.run.id}/${action}`, { body, repeatable: true });
    await this.#refresh();
  }

  /** Until a reply comes, every press has the same key, and so there is one undo. */
  async #undo() {
    const headers = { "Idempotency-Key": (this.#undoKey ??= newKey()) };
    const run = await json(`runs/${this.run.id}/undo`, { body: { background: true }, headers, repeatable: true });
    this.#undoKey = null;
    this.#page.started(run);
  }

  async #decide(body) {
    try {
      await json(`runs/${this.run.id}/approval`, { body });
    } catch (error) {
      if (error.code === "stale_approval") error.message = "Those writes were no longer waiting, so nothing was decided.";
      if (isInDoubt(error)) error.message += " Your decision may have arrived; if it has not, the writes go on waiting.";
      throw error;
    }
    await this.#refresh();
  }
}

function words(run, doing) {
  if (run.status === "running") return el("p.thinking", {}, el("span.fresh", {}, "Working…", doing && el("code", {}, shortened(doing, 80))), el("span.stale", {}, "Out of touch with this run"));
  if (run.status === "waiting_client") return el("p.muted", {}, "It waits for the application that started it to run a tool.");
  if (!hasEnded(run)) return null;
  const title = isQuestion(run) ? "A question for you" : { budget: "Out of budget", error: "Error" }[run.stop_reason];
  const text = withoutLinks(run) ?? run.error;
  return [title && el("h2", {}, title), text ? el("p.prose.answer", {}, text) : el("p.muted", {}, "It was stopped before it had an answer."), files(run)];
}

function signIn({ source, url }) {
  const text = url ? "The run goes on by itself once you have signed in." : "It waits for the person who started it to sign in.";
  return el("section.card", {}, el("h2", {}, `This needs a sign-in to ${source}`), el(".bar", {}, el("span.hint", {}, text), url && outwardLink(url, `Sign in to ${source}`)));
}
