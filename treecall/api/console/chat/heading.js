// A chat's title, with the buttons that rename and delete it.

import { useState } from "preact/hooks";
import { json, path } from "../core/api.js";
import { go } from "../core/router.js";
import { Shared } from "../core/shared.js";
import { noteChatEdit } from "../core/starting.js";
import { keep } from "../core/tab.js";
import { Button, Field, html } from "../ui/basics.js";
import { FormDialog } from "../ui/dialog.js";

/** This is the id of the chat that is on the page, which the sidebar marks. */
export const openChat = new Shared(null);

/** `chat` is from `useFetch`. */
export function Heading({ title, chat }) {
  const [dialog, setDialog] = useState(null);
  const close = () => setDialog(null);

  async function rename(body) {
    await json(path`conversations/${chat.data.id}`, { method: "PATCH", body, repeatable: true });
    chat.reload();
    noteChatEdit();
  }

  async function remove() {
    await json(path`runs/${chat.data.run}`, { method: "DELETE" });
    keep(`draft.${chat.data.id}`, null);
    noteChatEdit();
    go("#/", { replace: true });
  }

  return html`
    <header class="bar heading">
      <h1>${title}</h1>
      ${chat.data?.is_own === false && chat.data.person && html`<span class="muted">Asked by ${chat.data.person}</span>`}
      ${chat.data?.is_own && html`
        <${Button} kind="quiet" icon="edit" label="Rename chat" onClick=${() => setDialog("rename")} />
        <${Button} kind="quiet" icon="trash" label="Delete chat" onClick=${() => setDialog("delete")} />
      `}
    </header>
    ${dialog === "rename" && html`
      <${FormDialog} title="Rename this chat" verb="Rename" submit=${rename} close=${close}>
        <${Field} label="Title"><input name="title" maxlength="200" defaultValue=${title} onFocus=${({ target }) => target.select()} /><//>
      <//>
    `}
    ${dialog === "delete" && html`
      <${FormDialog} title="Delete this chat?" verb="Delete" kind="danger" submit=${remove} close=${close}>
        <p>Its messages, results and files are erased for good. Changes that it made stay as they are, and stay in the audit log.</p>
      <//>
    `}
  `;
}
