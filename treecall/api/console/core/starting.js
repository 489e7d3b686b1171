// Starts runs. One request starts one run, however often it has to be sent.

import { isInDoubt, json } from "./api.js";
import { Shared } from "./shared.js";
import { keep, recall } from "./tab.js";

/** It rises whenever this tab has changed a chat, so that the lists of chats are fetched again. */
export const chatEdits = new Shared(0);
export const noteChatEdit = () => chatEdits.set(chatEdits.value + 1);

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Posts `body` to `route`, and gives the run. Until a reply has come, the same `message` from the same `origin` goes
 * as the same request with the same Idempotency-Key, even after a reload. `files` are too large to be kept with it.
 */
export async function startRun(route, body, { origin = route, message = JSON.stringify(body), files } = {}) {
  const name = `unanswered.${origin}`;
  const earlier = recall(name);
  const request = earlier?.message === message ? earlier : { message, key: newKey(), body };
  keep(name, request);
  try {
    const headers = { "Idempotency-Key": request.key };
    const run = await json(route, { body: { ...request.body, files, background: true }, headers, repeatable: true });
    keep(name, null);
    noteChatEdit();
    return run;
  } catch (error) {
    const isReused = error.code === "idempotency_key_reused";
    if (isReused || [400, 403, 404, 413].includes(error.status)) keep(name, null);
    if (isReused) error.message = "This was already sent, with other files. Look for it before you send it again.";
    if (isInDoubt(error)) error.message += " It may have arrived. Sending it again will not start it twice.";
    if (error.status === 401) error.message = "Sign in again to send this. Your text is kept.";
    throw error;
  }
}
