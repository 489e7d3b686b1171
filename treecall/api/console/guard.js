// Keeps a press that was meant for something else from deciding or sending a write.
//
// A guarded button works once its write has been on screen for a moment. A press before then starts the wait again, so
// neither a double click nor any run of quick presses gets through. So does any decision and any new write, since
// those move the other writes' buttons under the pointer.

const READING = 1000;

const guards = new Map();

function restartAll() {
  for (const [area, restart] of guards) {
    restart();
    if (!area.isConnected) guards.delete(area);
  }
}
document.addEventListener("visibilitychange", restartAll);

/** `area` shows the write. `actions` pairs each button with what it does; one of them runs at a time. */
export function guard(area, actions) {
  let [timer, isInView, isReady, isBusy] = [0, false, false, false];

  function setReady(ready) {
    isReady = ready;
    for (const [button] of actions) button.ariaDisabled = String(!ready);
  }

  function restart() {
    clearTimeout(timer);
    setReady(false);
    if (isInView && !isBusy && !document.hidden) timer = setTimeout(setReady, READING, true);
  }

  new IntersectionObserver((entries) => {
    isInView = entries.at(-1).isIntersecting;
    guards.set(area, restart);
    restartAll();
  }).observe(area);
  restart();

  for (const [button, action] of actions) {
    button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    button.addEventListener("click", async (event) => {
      if (!isReady || event.detail > 1) return restart();
      isBusy = true;
      restartAll();
      try {
        await action();
      } finally {
        isBusy = false;
        restartAll();
      }
    });
  }
}
