// The box in which a person types a task or a reply. One message starts one run, however often it has to be sent.

import { isInDoubt, json, newKey } from "./api.js";
import { el } from "./dom.js";
import { keep, recall } from "./tab.js";

/**
 * `name` is what the unsent text is kept under. `fields` gives the rest of the request, and `started` gets the run.
 * `extra` goes beside the button.
 */
export function composer({ name, label, verb, rows, extra, fields, started, signal }) {
  const [draft, unanswered] = [`draft.${name}`, `unanswered.${name}`];
  const box = el("textarea", { rows, required: true, "aria-label": label }, recall(draft));
  const [hint, problem, button] = [el("span.hint"), el("p.warning", { role: "alert" }), el("button.primary", {}, verb)];
  const form = el("form.composer", {}, box, el(".bar", {}, extra, hint, button), problem);
  let [isBlocked, isSending] = [false, false];

  function setSending(sending) {
    box.readOnly = isSending = sending;
    button.disabled = isSending || isBlocked;
  }

  async function start() {
    // The server may already have the message, so the same text goes as the same request, even after a reload.
    const earlier = recall(unanswered);
    const body = { input: box.value, background: true, ...fields() };
    const message = earlier?.body.input === body.input ? earlier : { key: newKey(), body };
    keep(unanswered, message);
    const run = await json("runs", { body: message.body, headers: { "Idempotency-Key": message.key }, repeatable: true, signal });
    keep(unanswered, null);
    keep(draft, null);
    box.value = "";
    started(run);
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.disabled || !box.value.trim()) return;
    problem.textContent = "";
    setSending(true);
    try {
      await start();
    } catch (error) {
      if (!("status" in error)) throw error;
      if ([400, 403, 404].includes(error.status) || error.code === "idempotency_key_reused") keep(unanswered, null);
      const advice = isInDoubt(error) ? " Your message may have arrived. Sending it again will not start a second run." : "";
      problem.textContent = error.status === 401 ? "Sign in again to send this. Your text is kept." : error.message + advice;
    } finally {
      setSending(false);
    }
  };
  box.oninput = () => keep(draft, box.value || null);
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (box.value.trim()) form.requestSubmit();
  };

  function update({ placeholder, note = "", blocked = false }) {
    [box.placeholder, hint.textContent, isBlocked] = [placeholder, note, blocked];
    setSending(isSending);
  }
  return { form, update, focus: () => box.focus({ preventScroll: true }) };
}
