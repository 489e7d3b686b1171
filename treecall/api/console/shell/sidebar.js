// The sidebar: the pages, the latest chats, and who is signed in.

import { useEffect } from "preact/hooks";
import { openChat } from "../chat/heading.js";
import { nameOf, useMe } from "../core/me.js";
import { chatEdits } from "../core/starting.js";
import { hasEnded, STATUSES } from "../core/status.js";
import { daysAgo, number } from "../core/text.js";
import { Button, html, Icon } from "../ui/basics.js";
import { usePaged } from "../ui/paging.js";
import { switchTheme } from "./theme.js";

const POLL = 4000;
const PAGES = [
  ["", "plus", "New chat"],
  ["runs", "search", "Search"],
  ["inbox", "inbox", "Inbox"],
  ["saved", "saved", "Saved tasks"],
  ["data", "data", "Data"],
  ["activity", "activity", "Activity"],
  ["tools", "tools", "Tools"],
];

function periodOf({ updated }) {
  const days = daysAgo(updated);
  if (days < 2) return days < 1 ? "Today" : "Yesterday";
  return days < 8 ? "Last 7 days" : "Earlier";
}

/** `page` is the one to mark. `waiting` has the count of the runs that wait for approval. */
export function Sidebar({ page, waiting, close }) {
  const name = nameOf(useMe());
  const current = openChat.use();
  const chats = usePaged("conversations", { via: "task" }, 40, { version: `${chatEdits.use()} ${waiting?.total}`, poll: true });
  // Only the open chat is followed, so another would seem to work for ever.
  useEffect(() => {
    const timer = chats.data?.rows.some(({ id, status }) => status === "running" && id !== current) && setTimeout(chats.reload, POLL);
    return () => clearTimeout(timer);
  }, [chats.data, current]);

  const pageLink = ([own, icon, label]) => html`
    <li>
      <a href="#/${own}" aria-current=${own === page && "page"}>
        <${Icon} name=${icon} /><span>${label}</span>
        ${own === "inbox" && waiting?.total > 0 && html`<b class="count">${number(waiting.total)}</b>`}
      </a>
    </li>
  `;
  const chatLink = (chat) => html`
    <li key=${chat.id}>
      <a href="#/runs/${chat.run}" title=${chat.title} aria-current=${chat.id === current && "page"}>
        <span>${chat.title || "Untitled"}</span>
        ${!hasEnded(chat) && html`<i class="dot ${STATUSES[chat.status][1]}" role="img" aria-label=${STATUSES[chat.status][0]} />`}
      </a>
    </li>
  `;
  const own = chats.data?.rows.filter((chat) => chat.is_own) ?? [];

  return html`
    <aside class="sidebar links" aria-label="Sidebar" onClick=${({ target }) => void (target.closest("a") && close())}>
      <div class="bar brand">
        <img src="console/icon.svg" alt="" width="24" height="24" /><strong>treecall</strong>
        <${Button} kind="quiet" icon="theme" label="Switch between light and dark" onClick=${switchTheme} />
        <${Button} kind="quiet on-phone" icon="close" label="Close the menu" onClick=${close} />
      </div>
      <nav aria-label="Pages"><ul>${PAGES.map(pageLink)}</ul></nav>
      <nav class="list" aria-label="Chats">
        ${[...Map.groupBy(own, periodOf)].map(([period, some]) => html`<h2>${period}</h2><ul>${some.map(chatLink)}</ul>`)}
        ${chats.data?.total > chats.data?.rows.length && html`<${Button} kind="quiet" onClick=${chats.more}>Older chats<//>`}
      </nav>
      <a class="who" href="#/account" aria-label=${name ? `Account: ${name}` : "Account"} aria-current=${page === "account" && "page"}>
        <b>${[...(name || "Account")][0].toUpperCase()}</b><span>${name || "Account"}</span>
      </a>
    </aside>
  `;
}
