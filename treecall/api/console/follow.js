// Keeps one run up to date until it has ended.

import { json, pause, send } from "./api.js";
import { notify } from "./notices.js";
import { hasEnded } from "./status.js";

const POLL = 1000;
const SILENCE = 25_000; // The server sends a comment every 10 seconds, so a stream this quiet is dead.

/** Calls `show` with each later state of `run`. Returns a function that fetches it at once. */
export function follow(run, show, signal) {
  const path = `runs/${run.id}`;
  let [asked, shown, wake] = [0, 0, () => {}];

  async function refresh(poll = true) {
    const turn = ++asked;
    const latest = await json(path, { signal, poll });
    // Replies can overtake each other, and an old one would bring back a write that has been decided.
    if (turn < shown || (hasEnded(run) && !hasEnded(latest))) return;
    [shown, run] = [turn, latest];
    show(run);
  }

  async function whileRunning() {
    const events = await send(`${path}/events`, (response) => response.body.getReader(), { signal, poll: true });
    const stop = () => events.cancel().catch(() => {});
    try {
      for (let isOver = false; !isOver; ) {
        const timer = setTimeout(stop, SILENCE);
        isOver = await events.read().then(({ done }) => done, () => true);
        clearTimeout(timer);
        // Events that come meanwhile are read together, so a fast run costs few fetches.
        await Promise.all([refresh(), pause(200, signal)]);
      }
    } finally {
      stop();
    }
  }

  // A paused run has no events, but somebody else may decide, or the person may sign in in another tab.
  async function whileWaiting() {
    await new Promise((resolve) => setTimeout((wake = resolve), POLL));
    if (run.status.startsWith("waiting")) await refresh();
  }

  (async () => {
    while (!hasEnded(run)) {
      try {
        await (run.status === "running" ? whileRunning() : whileWaiting());
      } catch (error) {
        if (!(error.status >= 500)) throw error;
        await pause(2 * POLL, signal).finally(notify("offline", `${error.message} Trying again…`));
      }
    }
  })();
  return () => refresh(false).then(() => wake());
}
