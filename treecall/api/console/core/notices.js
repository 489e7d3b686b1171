// Holds the notices about the connection and the session, which belong to no one page.

import { Shared } from "./shared.js";

export const notices = new Shared([]);

/** Shows a notice of the kind `problem`, `slow`, `offline` or `expired`. Returns the function that takes it down. */
export function notify(kind, text, action) {
  const notice = { kind, text, action };
  notices.set([...notices.value, notice]);
  return () => notices.set(notices.value.filter((other) => other !== notice));
}

/** Takes down the notices of one kind, or all of them. */
export function clearNotices(kind) {
  const rest = notices.value.filter((notice) => kind && notice.kind !== kind);
  if (rest.length < notices.value.length) notices.set(rest);
}
