// Finds chats by the words of a question or an answer, by date, by status and by rating.

import { useLayoutEffect } from "preact/hooks";
import { useSettled } from "../core/hooks.js";
import { nameOf, useMe } from "../core/me.js";
import { setQuery } from "../core/router.js";
import { ORIGINS, STATUSES } from "../core/status.js";
import { counted, period, when } from "../core/text.js";
import { Empty, Field, focusAtFirst, html, Pending, Select, StatusChip } from "../ui/basics.js";
import { DayFilters, Item, Page } from "../ui/page.js";
import { More, usePaged } from "../ui/paging.js";

const STATUS = [["", "Any"], ...Object.entries(STATUSES).map(([status, [label]]) => [status, label])];
const RATING = [["", "Any"], ["good", "Good"], ["bad", "Bad"]];

export function Search({ query }) {
  const me = useMe();
  const known = (options, value) => options.find(([own]) => own === value)?.[0];
  const filters = { q: useSettled(query.q), status: known(STATUS, query.status), rating: known(RATING, query.rating), ...period(query) };
  const chats = usePaged("conversations", filters, 50);

  // Back returns to the row by which the list was left.
  const remember = ({ target }) => history.replaceState({ row: target.closest("a")?.hash }, "");
  useLayoutEffect(() => [...document.querySelectorAll("main a.item")].find(({ hash }) => hash === history.state?.row)?.focus(), [Boolean(chats.data)]);

  const item = (chat) => html`
    <${Item} href="#/runs/${chat.run}" title=${chat.title || "Untitled"} facts=${[
      when(chat.updated),
      chat.via !== "task" && ORIGINS[chat.via],
      chat.runs > 1 && counted(chat.runs, "message"),
      chat.person !== nameOf(me) && chat.person,
    ]}>
      ${chat.status !== "completed" && html`<${StatusChip} status=${chat.status} />`}
    <//>
  `;
  return html`
    <${Page} title="Search">
      <div class="stack" role="search">
        <input
          ref=${focusAtFirst} type="search" class="large" maxlength="500" aria-label="Search the chats" placeholder="Words of a question, an answer or a title"
          value=${query.q ?? ""} onInput=${({ target }) => setQuery({ q: target.value })}
        />
        <div class="fields">
          <${DayFilters} query=${query} />
          <${Field} label="Status"><${Select} options=${STATUS} value=${filters.status} onChange=${(status) => setQuery({ status })} /><//>
          <${Field} label="Rating"><${Select} options=${RATING} value=${filters.rating} onChange=${(rating) => setQuery({ rating })} /><//>
        </div>
      </div>
      <${Pending} of=${chats} />
      <p class="unseen" role="status">${chats.data && `${counted(chats.data.total, "chat")} found`}</p>
      ${chats.data?.total === 0 && html`<${Empty} icon="search" title="No chat matches">Try fewer words, or a longer period.<//>`}
      <ul class="items" onClick=${remember}>${chats.data?.rows.map(item)}</ul>
      <${More} of=${chats} />
    <//>
  `;
}
