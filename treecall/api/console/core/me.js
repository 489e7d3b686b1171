// Who is using the console, and what they may do.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { json } from "./api.js";
import { forgetAll, keep, recall } from "./tab.js";

const SIGN_OUT_PATIENCE = 10_000;

export const Me = createContext(null);
export const useMe = () => useContext(Me);

export async function fetchMe(options) {
  const me = await json("me", options);
  const [who, key] = [JSON.stringify([me.key, me.person]), recall("key")];
  // Somebody else has signed in, and must get neither the last person's credentials nor their unsent text.
  if ((recall("who") ?? who) !== who) forgetAll();
  keep("who", who);
  keep("left-open", null);
  // A service without keys could pass a leftover one on to a source, as the caller's own `Authorization`.
  keep("key", me.key === null ? null : key);
  return { ...me, headers: me.headers.filter((name) => me.key === null || name.toLowerCase() !== "authorization") };
}

export const nameOf = (me) => me.person ?? me.key;

/** The sources that are not connected, and the headers that have no value. */
export function missingCredentials({ accounts, headers }) {
  const given = recall("headers") ?? {};
  return [...accounts.filter((one) => !one.connected).map((one) => one.source), ...headers.filter((name) => !given[name])];
}

const tabs = new BroadcastChannel("treecall.sign-out");
tabs.onmessage = () => recall("key") && leave();

/** Ends the session on the server, and in this browser's other tabs. They forget it even if the server is away. */
export async function signOut() {
  const request = json("sign-out", { method: "POST", signal: AbortSignal.timeout(SIGN_OUT_PATIENCE) });
  const hasEnded = await request.then(() => true, ({ status }) => status === 401);
  const isLeftOpen = !hasEnded && recall("key")?.startsWith("session_");
  tabs.postMessage(null);
  leave(isLeftOpen);
}

function leave(isLeftOpen) {
  forgetAll();
  if (isLeftOpen) keep("left-open", true);
  history.replaceState(null, "", "#/");
  location.reload();
}
