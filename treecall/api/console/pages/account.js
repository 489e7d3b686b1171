// Who is signed in, the systems that they have connected, the credentials that they bring, and what is remembered of them.

import { useState } from "preact/hooks";
import { json, path } from "../core/api.js";
import { useAction, useFetch } from "../core/hooks.js";
import { fetchMe, nameOf, signOut, useMe } from "../core/me.js";
import { keep, recall } from "../core/tab.js";
import { Button, Chip, Field, Form, html, OutwardLink, Problem } from "../ui/basics.js";
import { Item, Page } from "../ui/page.js";

const POLL = 2000;
const LONGEST_VALUE = 16_384;

const Group = ({ title, about, children }) => html`<section class="stack"><div><h2>${title}</h2><p class="hint">${about}</p></div>${children}</section>`;

export function Account() {
  const me = useMe();
  const rights = [me.may_write ? "may make changes" : "may only read", me.may_write && (me.may_approve ? "may approve" : "may not approve"), me.is_admin && "administrator"];
  return html`
    <${Page} title="Account">
      ${me.key === null
        ? html`<p class="muted">This service has no keys, so everybody who can reach it shares its chats and accounts.</p>`
        : html`
            <ul class="items">
              <${Item} title=${nameOf(me)} facts=${[me.person ? `Signed in through ${me.key}` : "API key", ...rights]}><${Button} onClick=${signOut}>Sign out<//><//>
            </ul>
          `}
      ${me.accounts.length > 0 && html`<${Accounts} me=${me} />`}
      ${me.headers.length > 0 && html`<${Credentials} names=${me.headers} />`}
      <${Remembered} />
    <//>
  `;
}

function Accounts({ me }) {
  // An account is connected in another tab, and each fetch brings new links, since old ones expire.
  const latest = useFetch(async (signal) => Object.assign(me, await fetchMe({ signal, poll: true })), [], { every: POLL });
  const disconnecting = useAction(async (source) => {
    const { warning } = await json(path`accounts/${source}`, { method: "DELETE", repeatable: true });
    latest.reload();
    return warning;
  });
  const item = ({ source, connected, url }) => html`
    <${Item} title=${source}>
      <${Chip} tone=${connected ? "good" : "plain"}>${connected ? "Connected" : "Not connected"}<//>
      ${connected ? html`<${Button} onClick=${() => disconnecting.start(source)}>Disconnect<//>` : html`<${OutwardLink} href=${url}>Connect<//>`}
    <//>
  `;
  return html`
    <${Group} title="Connected accounts" about="Your tasks use these systems as you.">
      <ul class="items">${me.accounts.map(item)}</ul>
      ${disconnecting.result && html`<p class="callout write" role="alert">${disconnecting.result}</p>`}
      <${Problem} error=${disconnecting.error} />
    <//>
  `;
}

function Credentials({ names }) {
  const [isSaved, setSaved] = useState(false);
  function submit(values) {
    keep("headers", Object.fromEntries(names.map((name) => [name, values[name].trim()]).filter(([, value]) => value)));
    setSaved(true);
  }
  const field = (name) => html`
    <${Field} label=${name}>
      <input
        type="password" name=${name} autocomplete="off" pattern="[ -~]*" title="Printable ASCII only" maxlength=${LONGEST_VALUE}
        defaultValue=${recall("headers")?.[name]} placeholder=${name.toLowerCase() === "authorization" ? "The whole value, such as Bearer TOKEN" : ""}
      />
    <//>
  `;
  return html`
    <${Group} title="Your own credentials" about="They are kept until you close this tab, and sent as headers with each request.">
      <${Form} class="card" submit=${submit} onInput=${() => setSaved(false)}>
        ${names.map(field)}
        <div class="bar"><span class="hint" role="status">${isSaved && "Saved for this tab."}</span><${Button} kind="primary" type="submit">Save<//></div>
      <//>
    <//>
  `;
}

function Remembered() {
  const facts = useFetch((signal) => json("facts", { signal, poll: true }), []);
  const forgetting = useAction((id) => json(path`facts/${id}`, { method: "DELETE" }).then(facts.reload));
  const item = ({ id, text, source }) => html`
    <${Item} key=${id} title=${text} facts=${[source && `Your name at ${source}`]}><${Button} onClick=${() => forgetting.start(id)}>Forget<//><//>
  `;
  return facts.data?.data.length > 0 && html`
    <${Group} title="Remembered" about="You asked treecall to remember these. Nobody else sees them.">
      <ul class="items">${facts.data.data.map(item)}</ul>
      <${Problem} error=${forgetting.error} />
    <//>
  `;
}
