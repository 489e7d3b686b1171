// Holds the runs of the chat that a link leads into, and fetches earlier ones when they are asked for.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { json, path } from "../core/api.js";
import { useAction, useFetch, useLifetime } from "../core/hooks.js";

const PAGE = 20;

/** `linked` is one of the chat's runs. The `runs` that it gives are in order, the oldest first. */
export function useTurns(linked) {
  const [runs, setRuns] = useState([linked]);
  const [earlier, setEarlier] = useState(0);
  const [listed, signal] = [useRef(new Set()).current, useLifetime()];

  // A run that is here already is being followed, so a listing may be older than it.
  function add(some) {
    setRuns((known) => [...known, ...some.filter(({ id }) => !known.some((run) => run.id === id))].sort((a, b) => a.created - b.created));
  }
  const update = (latest) => setRuns((known) => known.map((run) => (run.id === latest.id ? latest : run)));

  async function load(offset) {
    const { data, total } = await json(`runs?conversation=${linked.conversation}&limit=${PAGE}&offset=${offset}`, { signal });
    for (const { id } of data) listed.add(id);
    const left = data.length < PAGE ? 0 : total - listed.size;
    add(data);
    setEarlier(left);
    return left;
  }

  const chat = useFetch(async () => {
    const found = await json(path`conversations/${linked.conversation}`, { signal });
    if (found.runs > 1) for (let left = await load(0); left > 0 && !listed.has(linked.id); ) left = await load(listed.size);
    return found;
  }, []);

  // The chat may have gone on in another tab.
  useEffect(() => document.addEventListener("visibilitychange", () => document.hidden || chat.reload(), { signal }), []);

  return { chat, runs, add, update, earlier, loadingEarlier: useAction(() => load(listed.size)) };
}

/** Gives the run with which the chat on the page was opened. It stays the same while `id` moves among `shown`. */
export function useLinked(id, shown) {
  const [opened, setOpened] = useState(id);
  useLayoutEffect(() => void (shown.current.includes(id) || setOpened(id)), [id]);
  const fetched = useFetch((signal) => json(path`runs/${opened}`, { signal }), [opened]);
  return fetched.data?.id === opened ? fetched : { ...fetched, data: undefined };
}
