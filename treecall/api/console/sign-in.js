// The page that asks for a key, or sends the person to the OpenID Connect provider. The address stays as it was.

import { el, fill } from "./dom.js";
import { signOut } from "./me.js";
import { keep, recall } from "./tab.js";

/** `refusal` is the server's error. `retry` is called once there is a new key. */
export async function signInView(view, { refusal, retry, signal }) {
  const methods = await fetch("sign-in/methods", { signal }).then((response) => response.json()).catch(() => ({}));
  signal.throwIfAborted();
  const secret = el("input", { type: "password", "aria-label": "API key", placeholder: "API key", autocomplete: "off", pattern: "\\s*[!-~]+\\s*", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    keep("key", secret.value.trim());
    retry();
  };
  const provider = methods.oidc && el("a.button.primary", { href: "sign-in/console", onclick: () => keep("place", location.hash) }, "Sign in with your organisation");
  const why = { invalid_api_key: "That key was not accepted.", invalid_token: "Your sign-in has expired, or is not valid." }[refusal.code];
  fill(
    view,
    el(
      "form.sign-in",
      { onsubmit },
      el("h1", {}, "Sign in"),
      recall("key") && el("p.warning", { role: "alert" }, why ?? refusal.message),
      recall("left-open") && el("p.warning", { role: "alert" }, "This browser has forgotten your session, but the server did not confirm its end. To end it, sign in and out again."),
      provider && [provider, el("p.hint.or", {}, "or")],
      secret,
      el(provider ? "button" : "button.primary", {}, "Use this key"),
      el("p.hint", {}, "You stay signed in until you close this tab."),
      recall("who") && el("button.quiet", { type: "button", onclick: signOut }, "Sign out, and forget any unsent text"),
    ),
  );
  (provider || secret).focus();
}
