// Keeps a press that was meant for something else from deciding or sending a write.
//
// A guarded button works once its write has been on screen for a moment. A press before then starts the wait again, so
// neither a double click nor any run of quick presses gets through. So does any decision and any new write, since
// those move the other writes' buttons under the pointer.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

const READING = 1000;

const restarts = new Set();
const restartAll = () => restarts.forEach((restart) => restart());
document.addEventListener("visibilitychange", restartAll);

/** Gives the `ref` for the area that shows the write, and a function that makes a button's properties from its action. */
export function useGuard() {
  const area = useRef();
  const state = useRef({}).current;
  const [looksReady, setLooksReady] = useState(false);

  // A press reads `state`, which is never a redraw behind.
  const setReady = (isReady) => setLooksReady((state.isReady = isReady));

  function restart() {
    clearTimeout(state.timer);
    setReady(false);
    if (state.isInView && !state.isBusy && !document.hidden) state.timer = setTimeout(setReady, READING, true);
  }

  useLayoutEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      state.isInView = entries.at(-1).isIntersecting;
      restartAll();
    });
    restarts.add(restart);
    observer.observe(area.current);
    return () => {
      observer.disconnect();
      restarts.delete(restart);
      restartAll();
    };
  }, []);

  const guarded = (action) => ({
    type: "button",
    "aria-disabled": !looksReady,
    onKeyDown: (event) => void (event.repeat && event.key === "Enter" && event.preventDefault()),
    async onClick(event) {
      if (!state.isReady || event.detail > 1) return restart();
      state.isBusy = true;
      restartAll();
      try {
        await action();
      } finally {
        state.isBusy = false;
        restartAll();
      }
    },
  });
  return [area, guarded];
}
