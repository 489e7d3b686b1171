// Starts the console: it finds out who is there, and shows either the sign-in page or the rest.

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useFetch } from "./core/hooks.js";
import { fetchMe, Me } from "./core/me.js";
import { clearNotices, notify } from "./core/notices.js";
import { SignIn } from "./pages/sign-in.js";
import { Notices } from "./shell/notices.js";
import { Shell } from "./shell/shell.js";
import { html, Pending } from "./ui/basics.js";

function Session({ restart }) {
  const fetched = useFetch((signal) => fetchMe({ signal }), []);
  const { data: me, error } = fetched;
  useEffect(() => {
    // The page stays as it is, since the person may be in the middle of reading or typing.
    const offer = () => notify("expired", "You are no longer signed in.", { label: "Sign in again", act: restart });
    if (me) addEventListener("unauthorized", offer);
    return () => removeEventListener("unauthorized", offer);
  }, [me]);

  if (me) return html`<${Me.Provider} value=${me}><${Shell} /><//>`;
  if ([401, 403].includes(error?.status)) return html`<${SignIn} refusal=${error} retry=${restart} />`;
  return html`<main class="sign-in"><${Pending} of=${fetched} /></main>`;
}

function App() {
  const [session, setSession] = useState(0);
  function restart() {
    clearNotices();
    setSession((count) => count + 1);
  }
  return html`<${Session} key=${session} restart=${restart} /><${Notices} />`;
}

addEventListener("unhandledrejection", (event) => {
  const { name, status, message } = event.reason;
  if (name === "AbortError" || status !== undefined) event.preventDefault();
  if (name !== "AbortError" && status !== 401) notify("problem", message);
});
addEventListener("click", () => clearNotices("problem"), { capture: true });
// Back can bring a page out of the browser's memory, as it was before a sign-out.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

render(html`<${App} />`, document.getElementById("app"));
