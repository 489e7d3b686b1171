// Puts the sidebar beside the page that the address names.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ConversationPage } from "../chat/conversation.js";
import { Home } from "../chat/home.js";
import { json } from "../core/api.js";
import { useFetch } from "../core/hooks.js";
import { clearNotices } from "../core/notices.js";
import { place } from "../core/router.js";
import { chatEdits } from "../core/starting.js";
import { Account } from "../pages/account.js";
import { Activity } from "../pages/activity.js";
import { Data } from "../pages/data.js";
import { Inbox } from "../pages/inbox.js";
import { Search } from "../pages/search.js";
import { Tools } from "../pages/tools.js";
import { SavedList } from "../saved/list.js";
import { SavedTask } from "../saved/task.js";
import { Button, html, Icon } from "../ui/basics.js";
import { Sidebar } from "./sidebar.js";

const INBOX_POLL = 4000;
const PAGES = new Map([["runs", Search], ["inbox", Inbox], ["saved", SavedList], ["data", Data], ["activity", Activity], ["tools", Tools], ["account", Account]]);
/** These take the place of the others when the address has an id. */
const PAGES_OF_ONE = new Map([["runs", ConversationPage], ["saved", SavedTask]]);

/** Asks for the count of waiting approvals, which costs the server no log. A failure only leaves it as it was. */
function useWaiting() {
  const known = useRef();
  async function ask(signal) {
    const latest = await json("approvals?limit=0", { signal, poll: true }).catch((error) => {
      if (!(error.status >= 500)) throw error;
    });
    return (known.current = latest ?? known.current);
  }
  return useFetch(ask, [chatEdits.use()], { every: INBOX_POLL }).data;
}

export function Shell() {
  const { page, id, part, query } = place.use();
  const main = useRef();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const waiting = useWaiting();
  const View = (id && PAGES_OF_ONE.get(page)) || PAGES.get(page) || Home;
  const isChat = View === ConversationPage;

  // A screen reader and Tab both start at the new page, unless that has put the focus somewhere itself.
  useLayoutEffect(() => {
    clearNotices("problem");
    if (!main.current.contains(document.activeElement) || (page === "data" && id)) main.current.focus({ preventScroll: true });
  }, [View, id, isMenuOpen]);
  useLayoutEffect(() => void (isMenuOpen && document.querySelector(".sidebar nav a").focus()), [isMenuOpen]);

  const closeMenu = () => setMenuOpen(false);
  return html`
    <div class="shell ${isMenuOpen ? "menu-open" : ""}" onKeyDown=${({ key }) => void (key === "Escape" && closeMenu())}>
      <header class="top bar" inert=${isMenuOpen}>
        <button type="button" class="skip" onClick=${() => main.current.focus()}>Skip to the page</button>
        <${Button} kind="quiet on-phone" icon="menu" label="Menu" aria-expanded=${isMenuOpen} onClick=${() => setMenuOpen(true)} />
        <strong class="on-phone">treecall</strong>
        <a class="button quiet square on-phone" href="#/" aria-label="Start a new chat"><${Icon} name="plus" /></a>
      </header>
      <${Sidebar} page=${isChat ? null : View === Home ? "" : page} waiting=${waiting} close=${closeMenu} />
      <div class="veil" onClick=${closeMenu} />
      <main ref=${main} tabindex="-1" inert=${isMenuOpen}>
        <${View} key=${View === SavedTask ? id : page} ...${{ id, part, query, waiting }} />
      </main>
    </div>
  `;
}
