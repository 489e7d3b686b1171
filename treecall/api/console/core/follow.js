// Keeps one run up to date until it has ended.

import { useLayoutEffect, useRef } from "preact/hooks";
import { json, pause, send } from "./api.js";
import { notify } from "./notices.js";
import { noteChatEdit } from "./starting.js";
import { hasEnded } from "./status.js";

const POLL = 1000;
const LONGEST_POLL = 10_000;
const SILENCE = 25_000; // The server sends a comment every 10 seconds, so a stream this quiet is dead.

/** Calls `show` with each later state of `run`. Returns a function that fetches it at once. */
export function useFollowing(run, show) {
  const refresh = useRef();
  useLayoutEffect(() => {
    const stop = new AbortController();
    refresh.current = follow(run, show, stop.signal);
    return () => stop.abort();
  }, [run.id]);
  return () => refresh.current();
}

function follow(run, show, signal) {
  const route = `runs/${run.id}`;
  let [asked, shown, cost, wake] = [0, 0, 0, () => {}];

  async function refresh(poll = true) {
    const [turn, began] = [++asked, performance.now()];
    const latest = await json(route, { signal, poll });
    cost = performance.now() - began;
    // Replies can overtake each other, and an old one would bring back a write that has been decided.
    if (turn < shown || (hasEnded(run) && !hasEnded(latest))) return;
    if (latest.status !== run.status) noteChatEdit();
    [shown, run] = [turn, latest];
    show(run);
  }

  async function whileRunning() {
    const events = await send(`${route}/events`, (response) => response.body.getReader(), { signal, poll: true });
    const stop = () => events.cancel().catch(() => {});
    try {
      for (let isOver = false; !isOver && run.status === "running"; ) {
        const timer = setTimeout(stop, SILENCE);
        isOver = await events.read().then(({ done }) => done, () => true);
        clearTimeout(timer);
        // Events that come meanwhile are read together, so a fast run costs few fetches.
        await refresh();
        await pause(Math.min(Math.max(200, 2 * cost), POLL), signal);
      }
    } finally {
      stop();
    }
  }

  // A paused run has no events, but somebody else may decide, or the person may sign in in another tab.
  // A long plan takes the server longer to put together, so it is asked for less often.
  async function whileWaiting() {
    await new Promise((resolve) => setTimeout((wake = resolve), Math.min(Math.max(POLL, 20 * cost), LONGEST_POLL)));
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
