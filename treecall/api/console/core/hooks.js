// The hooks with which components fetch, act and remember.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { pause } from "./api.js";
import { keep, recall } from "./tab.js";

/** Gives a signal that aborts when the component leaves the page. */
export function useLifetime() {
  const life = useMemo(() => new AbortController(), []);
  useLayoutEffect(() => () => life.abort(), []);
  return life.signal;
}

/**
 * Calls `load(signal)` whenever `inputs` change, and again `every` so many milliseconds if that is given.
 * The last `data` stays until the next has come, so that a list does not flicker while it is searched.
 */
export function useFetch(load, inputs, { every } = {}) {
  const [state, setState] = useState({ isLoading: true });
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    async function keepLoading() {
      do {
        const data = await load(signal);
        signal.throwIfAborted();
        setState({ data });
        if (every) await pause(every, signal);
      } while (every);
    }
    setState(({ data }) => ({ data, isLoading: true }));
    keepLoading().catch((error) => {
      if (signal.aborted) return;
      setState({ error });
      if (error.status === undefined) throw error;
    });
    return () => stop.abort();
  }, [...inputs, round]);
  return { ...state, reload: () => setRound((count) => count + 1) };
}

/** Wraps what a button or a form does. While `act` is under way, `start` does nothing, so nothing is sent twice. */
export function useAction(act) {
  const [state, setState] = useState({});
  const isUnderWay = useRef(false);
  async function start(...values) {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true });
    try {
      setState({ result: await act(...values) });
    } catch (error) {
      setState({ error });
      if (error.status === undefined) throw error;
    } finally {
      isUnderWay.current = false;
    }
  }
  return { ...state, start };
}

/** This is `useState` for a value that outlasts a reload of this tab. Setting null brings `initial` back. */
export function useKept(name, initial) {
  const [value, setValue] = useState(() => recall(name));
  function set(next) {
    setValue(next);
    keep(name, next);
  }
  return [value ?? initial, set];
}

/** Gives `value` once it has stopped changing, so that typing sends one search and not one for each letter. */
export function useSettled(value, milliseconds = 250) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setSettled, milliseconds, value);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · treecall` : "treecall";
  }, [title]);
}
