// The page that asks for a key, or sends the person to the OpenID Connect provider. The address stays as it was.

import { useFetch, useTitle } from "../core/hooks.js";
import { signOut } from "../core/me.js";
import { keep, recall } from "../core/tab.js";
import { Button, focusAtFirst, Form, html, Problem } from "../ui/basics.js";

const REFUSALS = { invalid_api_key: "That key was not accepted.", invalid_token: "Your sign-in has expired, or is not valid." };
const LEFT_OPEN = "This browser has forgotten your session, but the server did not confirm its end. To end it, sign in and out again.";

/** `refusal` is the server's error. `retry` is called once there is a new key. */
export function SignIn({ refusal, retry }) {
  const { data: methods } = useFetch((signal) => fetch("sign-in/methods", { signal }).then((response) => response.json()).catch(() => ({})), []);
  useTitle("Sign in");
  if (!methods) return null;

  function submit({ key }) {
    keep("key", key.trim());
    retry();
  }
  return html`
    <main class="sign-in">
      <img src="console/icon.svg" alt="" width="44" height="44" />
      <h1>Sign in to treecall</h1>
      <${Problem} error=${(recall("key") || refusal.status === 403) && { message: REFUSALS[refusal.code] ?? refusal.message }} />
      <${Problem} error=${recall("left-open") && { message: LEFT_OPEN }} />
      ${methods.oidc && html`
        <a ref=${focusAtFirst} class="button primary" href="sign-in/console" onClick=${() => keep("place", location.hash)}>Sign in with your organisation</a>
        <p class="hint">or</p>
      `}
      <${Form} class="stack" submit=${submit}>
        <input ref=${methods.oidc ? null : focusAtFirst} name="key" type="password" aria-label="API key" placeholder="API key" autocomplete="off" pattern="\\s*[!-~]+\\s*" required />
        <${Button} kind=${methods.oidc ? "" : "primary"} type="submit">Use this key<//>
      <//>
      <p class="hint">You stay signed in until you close this tab.</p>
      ${recall("who") && html`<${Button} kind="quiet" onClick=${signOut}>Sign out, and forget any unsent text<//>`}
    </main>
  `;
}
