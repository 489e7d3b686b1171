// The operator's page: the audit log of changes, and the usage of each day.

import { useMemo } from "preact/hooks";
import { withQuery } from "../core/api.js";
import { download } from "../core/downloads.js";
import { useAction, useSettled } from "../core/hooks.js";
import { useMe } from "../core/me.js";
import { setQuery } from "../core/router.js";
import { ORIGINS, OUTCOMES } from "../core/status.js";
import { inWords, number, period, requestText, visible, when } from "../core/text.js";
import { API_ROOT } from "../plan/describing.js";
import { Chart } from "../table/chart.js";
import { Facts, Table } from "../table/table.js";
import { Button, Chip, Code, Empty, Field, html, Pending, Problem, Select } from "../ui/basics.js";
import { DayFilters, Page } from "../ui/page.js";
import { More, usePaged } from "../ui/paging.js";

const EFFECTS = [["", "Any"], ...["succeeded", "failed", "unknown", "refused", "denied", "unsent"].map((effect) => [effect, OUTCOMES[effect][0]])];
const CHARTED_DAYS = 14;

export function Activity({ id, query }) {
  const me = useMe();
  const isUsage = id === "usage";
  const about = me.is_auditor || me.key === null ? "Everybody's changes and usage." : "The changes and usage that you may see.";
  const tab = (href, label, isCurrent) => html`<a href=${href} aria-current=${isCurrent && "page"}>${label}</a>`;
  return html`
    <${Page} title="Activity" about=${about} isWide>
      <nav class="tabs" aria-label="Activity">${tab("#/activity", "Audit log", !isUsage)}${tab("#/activity/usage", "Usage", isUsage)}</nav>
      <${isUsage ? Usage : Audit} query=${query} />
    <//>
  `;
}

function NameFilter({ name, label, query }) {
  return html`<${Field} label=${label}><input placeholder="Anybody" value=${query[name] ?? ""} onInput=${({ target }) => setQuery({ [name]: target.value })} /><//>`;
}

function Audit({ query }) {
  const filters = { person: useSettled(query.person), decided_by: useSettled(query.decided_by), effect: query.effect, ...period(query) };
  const log = usePaged("audit", filters, 1000);
  const entries = log.data?.rows ?? [];
  const exporting = useAction(() => download(withQuery("audit", { ...filters, format: "csv" }), "audit.csv"));
  const target = ({ request }) => (request ? `${request.method} ${request.url.replace(/^\w+:\/\/[^/]*/, "").replace(API_ROOT, "/")}` : "");
  const rows = useMemo(
    () => entries.map((one) => [new Date(one.at * 1000).toISOString(), one.person, inWords(one.tool), target(one), OUTCOMES[one.effect][0], one.decided_by]),
    [log.data],
  );
  const outcome = (at) => html`<${Chip} tone=${OUTCOMES[entries[at].effect][1]}>${OUTCOMES[entries[at].effect][0]}<//>`;
  const columns = [
    { name: "When", isNarrow: true, show: (at) => when(entries[at].at) },
    "Asked by",
    "Action",
    "Request",
    { name: "Outcome", isNarrow: true, extra: 14, show: outcome },
    "Decided by",
  ];
  function detail(at) {
    const { person, key, via, saved, decision, decided_by, reason, status, run, request } = entries[at];
    const pairs = [
      ["When", when(entries[at].at)],
      ["Asked by", person && (person === key ? person : `${person}, through ${key}`)],
      ["From", `${ORIGINS[via]} ${saved ?? ""}`],
      ["Decision", decision ? `${inWords(decision)}${decided_by ? ` by ${decided_by}` : ""}` : "Nobody was asked"],
      ["Reason", visible(reason) || null],
      ["Outcome", html`${outcome(at)} ${status && `HTTP ${status}`}`],
      ["Chat", run && html`<a href="#/runs/${run}">Open it</a>`],
    ];
    return html`<${Facts} pairs=${pairs} />${request && html`<${Code}>${requestText(request)}<//>`}`;
  }
  return html`
    <div class="fields">
      <${NameFilter} name="person" label="Asked by" query=${query} />
      <${NameFilter} name="decided_by" label="Decided by" query=${query} />
      <${Field} label="Outcome"><${Select} options=${EFFECTS} value=${query.effect} onChange=${(effect) => setQuery({ effect })} /><//>
      <${DayFilters} query=${query} />
      <${Button} icon="download" onClick=${exporting.start}>Export<//>
    </div>
    <${Problem} error=${exporting.error} />
    <${Pending} of=${log} />
    ${log.data?.total === 0 && html`<${Empty} icon="activity" title="No changes are on record">Every change that is attempted is listed here, also after its chat is deleted.<//>`}
    ${rows.length > 0 && html`<${Table} label="Audit log" columns=${columns} rows=${rows} detail=${detail} tallest=${16} />`}
    <${More} of=${log} />
  `;
}

function Usage({ query }) {
  // The server counts days in UTC, and leaves out the day `until`.
  const until = query.to && new Date(Date.parse(query.to) + 86_400_000).toJSON()?.slice(0, 10);
  const usage = usePaged("usage", { person: useSettled(query.person), since: query.from, until }, 10_000);
  const rows = useMemo(
    () => (usage.data?.rows ?? []).map((one) => [one.day, one.person ?? one.key ?? "Anybody", one.key, one.runs, one.model_calls, one.prompt_tokens + one.completion_tokens]),
    [usage.data],
  );
  const sums = (some) => [3, 4, 5].map((column) => some.reduce((sum, row) => sum + row[column], 0));
  const measures = ["Tasks", "Model calls", "Tokens"];
  const days = [...Map.groupBy(rows, ([day]) => day)].map(([day, own]) => [day, ...sums(own)]).sort().slice(-CHARTED_DAYS);
  function limit(whose, { runs, tokens }) {
    const parts = [runs !== null && `${number(runs)} tasks`, tokens !== null && `${number(tokens)} tokens`].filter(Boolean);
    return parts.length > 0 && html`<p class="hint">${whose} daily limit is ${parts.join(" and ")}.</p>`;
  }
  return html`
    <div class="fields"><${NameFilter} name="person" label="Person" query=${query} /><${DayFilters} query=${query} /></div>
    <${Pending} of=${usage} />
    ${usage.data?.daily_limit && limit("Your", usage.data.daily_limit)}
    ${usage.data?.daily_key_limit && limit("Your key's", usage.data.daily_key_limit)}
    ${usage.data?.total === 0 && html`<${Empty} icon="activity" title="Nothing was used">Tasks and tokens are counted here for each day and person.<//>`}
    ${rows.length > 0 && html`
      <dl class="totals">${sums(rows).map((sum, at) => html`<div><dt>${measures[at]}</dt><dd>${number(sum)}</dd></div>`)}</dl>
      ${days.length > 1 && html`<div class="table"><${Chart} columns=${["day", ...measures].map((name) => ({ name }))} rows=${days} measures=${[1, 2, 3]} /></div>`}
      <${Table} label="Usage" columns=${["Day (UTC)", "Person", "Key", ...measures]} rows=${rows} file="usage" />
    `}
    <${More} of=${usage} />
  `;
}
