// Notices float over the page, so that one coming or going moves no button under the pointer.

import { el } from "./dom.js";

const board = document.getElementById("notices");

/** Shows the one notice of its kind: `problem`, `slow`, `offline` or `expired`. Returns what takes it down. */
export function notify(kind, ...content) {
  const notice = el(`.notice.${kind}`, {}, content);
  const others = board.querySelectorAll(`.${kind}`);
  // Several requests may be waiting for the same reason. The style sheet shows only the first one's notice.
  if (kind === "problem" || kind === "expired") others.forEach((other) => other.remove());
  board.append(notice);
  return () => notice.remove();
}

export function clearNotices(kind = "notice") {
  for (const notice of board.querySelectorAll(`.${kind}`)) notice.remove();
}
