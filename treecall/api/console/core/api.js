// The HTTP API. It waits out a rate limit, and tries again after an outage where that cannot do anything twice.

import { parse, stringify } from "./exact.js";
import { notify } from "./notices.js";
import { recall } from "./tab.js";

const PATIENCE = 30_000;
const CHANGE_TRIES = 3;
const LONGEST_WAIT = 120;
const AWAY = [0, 502, 503, 504];

let heldUp = 0; // How many of the person's own requests wait for the rate limit. Polls let those go first.

export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => (clearTimeout(timer), reject(signal.reason));
    const timer = setTimeout(() => (signal?.removeEventListener("abort", stop), resolve()), milliseconds);
    signal?.addEventListener("abort", stop, { once: true });
  });
}

/**
 * Resolves to what `read` makes of the response. Rejects with the server's message, `status` and `code`; the status
 * is 0 if no reply came. A 401 is also announced to the window, as the event `unauthorized`.
 *
 * `body` is a value, or JSON that is already text. `repeatable` marks a change that is safe to send twice, and
 * `poll` a request that nobody is waiting for.
 */
export async function send(route, read, { body, method = body === undefined ? "GET" : "POST", headers, signal, repeatable, poll } = {}) {
  const tries = method === "GET" ? Infinity : repeatable ? CHANGE_TRIES : 1;
  const request = { method, headers, signal, body: typeof body === "string" ? body : body && stringify(body) };
  let takeDown = null;
  try {
    for (let failures = 0; ; ) {
      while (poll && heldUp) await pause(200, signal);
      try {
        return await attempt(route, read, request, tries > 1);
      } catch (error) {
        takeDown?.();
        // A limit that lasts for hours, such as a day's, is an answer and not something to wait out.
        if (error.status === 429 && error.retryAfter <= LONGEST_WAIT && error.code !== "daily_limit_reached") {
          takeDown = poll ? null : notify("slow", `${error.message} Trying again in ${error.retryAfter} s.`);
          const counts = Number(!poll && error.code === "rate_limit_exceeded");
          heldUp += counts;
          await pause(error.retryAfter * 1000, signal).finally(() => (heldUp -= counts));
        } else if (AWAY.includes(error.status) && ++failures < tries) {
          takeDown = notify("offline", `${error.message} Trying again…`);
          await pause(1000 * (error.retryAfter ?? Math.min(failures / 2, 5)), signal);
        } else {
          if (error.status === 401) dispatchEvent(new Event("unauthorized"));
          throw error;
        }
      }
    }
  } finally {
    takeDown?.();
  }
}

export const json = (route, options) => send(route, async (response) => parse(await response.text()), options);

/** Puts values into a path as single segments, so that no name can lead to another route. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Adds a query of those fields that have a value. */
export function withQuery(start, fields) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  return query.size ? `${start}?${query}` : start;
}

/** It is not known whether the server acted on the request that failed so. */
export const isInDoubt = (error) => error.status === 0 || error.status >= 500;

async function attempt(route, read, { headers, signal, ...request }, mayTimeOut) {
  const [key, silence] = [recall("key"), new AbortController()];
  const sent = new Headers({ ...recall("headers"), ...headers, "Content-Type": "application/json" });
  if (key) sent.set("Authorization", `Bearer ${key}`);
  const timer = mayTimeOut && setTimeout(() => silence.abort(), PATIENCE);
  let response;
  try {
    response = await fetch(`v1/${route}`, { ...request, headers: sent, signal: AbortSignal.any([silence.signal, signal].filter(Boolean)) });
    clearTimeout(timer);
    if (response.ok) return await read(response);
  } catch {
    clearTimeout(timer);
    signal?.throwIfAborted();
    throw Object.assign(new Error("The server cannot be reached."), { status: 0 });
  }
  const { message = `The server answered ${response.status}.`, code, param } = (await response.json().catch(() => null))?.error ?? {};
  throw Object.assign(new Error(message), { status: response.status, code, param, retryAfter: retryAfter(response) });
}

/** In seconds. The header holds either those or a date. */
function retryAfter({ headers, status }) {
  const text = headers.get("Retry-After") ?? "";
  const seconds = /^\d+$/.test(text) ? Number(text) : Math.ceil((Date.parse(text) - Date.now()) / 1000);
  return seconds > 0 ? seconds : status === 429 ? 1 : undefined;
}
