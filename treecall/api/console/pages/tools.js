// The catalog of operations: search it, see why one ranks where it does, and try a call.

import { useState } from "preact/hooks";
import { isInDoubt, json, path } from "../core/api.js";
import { indented, parseIfJson, stringify } from "../core/exact.js";
import { useAction, useFetch } from "../core/hooks.js";
import { setQuery } from "../core/router.js";
import { counted, shortened } from "../core/text.js";
import { Button, Chip, Code, Field, focusAtFirst, Fold, Form, html, Pending, Problem } from "../ui/basics.js";
import { Dialog } from "../ui/dialog.js";
import { useGuard } from "../ui/guard.js";
import { Page } from "../ui/page.js";

const LISTED = 100;
const BLANKS = { integer: 0, number: 0, boolean: false, array: [], object: {} };

export function Tools({ query: { q = "" } }) {
  const [tried, setTried] = useState(null);
  const tools = useFetch((signal) => (q ? json("tools/search", { body: { query: q, k: 20 }, signal }) : json(`tools?limit=${LISTED}`, { signal })), [q]);
  const { data: found = [], total } = tools.data ?? {};

  function summary() {
    if (tools.isLoading) return "Searching…";
    if (tools.error) return "The search did not work.";
    if (q) return `These are the best ${found.length}. A task would begin with the ${found.filter(({ offered }) => offered).length} marked “Offered”.`;
    return counted(total, "tool") + (total > LISTED ? `. Search to find those after the first ${LISTED}.` : "");
  }
  // A score is a logarithm, so the meter shows the tool's weight beside the best one's.
  const item = (tool) => html`
    <li key=${tool.name}>
      <button type="button" class="item" onClick=${() => setTried(tool)}>
        <span class="text">
          <strong class="mono">${tool.name}</strong>
          <small>${tool.description.split("\n")[0] || `${tool.method} ${tool.path}`}</small>
          ${tool.reason && html`<small class="rank"><meter value=${Math.exp(tool.score - found[0].score)} aria-label="Match" />${tool.reason}</small>`}
        </span>
        ${tool.offered && html`<${Chip} tone="good">Offered<//>`}
        ${tool.is_write && html`<${Chip} tone="write">Makes changes<//>`}
        <${Chip}>${tool.source}<//>
      </button>
    </li>
  `;
  return html`
    <${Page} title="Tools" about="These are the operations of your systems that treecall can call.">
      <${Form} class="bar" role="search" submit=${(values) => (values.q.trim() === q ? tools.reload() : setQuery({ q: values.q.trim() }))}>
        <input ref=${focusAtFirst} name="q" type="search" class="large" defaultValue=${q} aria-label="Search the tools" placeholder="Describe a task, to see which tools it would get" />
        <${Button} kind="primary" type="submit">Search<//>
      <//>
      <p class="hint" role="status">${summary()}</p>
      ${tools.error && html`<${Pending} of=${tools} />`}
      <ul class="items">${found.map(item)}</ul>
      ${tried && html`<${Dialog} title=${tried.name} close=${() => setTried(null)}><${Trial} tool=${tried} question=${q} /><//>`}
    <//>
  `;
}

function Trial({ tool, question }) {
  const { properties = {}, required = [] } = tool.parameters;
  const blank = Object.fromEntries(required.map((name) => [name, properties[name]?.enum?.[0] ?? BLANKS[properties[name]?.type] ?? ""]));
  const [area, guarded] = useGuard();

  const calling = useAction(async () => {
    const given = area.current.querySelector("textarea").value;
    if (parseIfJson(given) === undefined) throw Object.assign(new Error("The arguments are not JSON."), { status: 400 });
    try {
      // They go as typed, since parsing would round a long decimal.
      return await json(path`tools/${tool.name}/call`, { body: `{"question": ${JSON.stringify(question)}, "arguments": ${given}}` });
    } catch (error) {
      if (tool.is_write && isInDoubt(error)) error.message += " The change may have been made. Check before you send it again.";
      throw error;
    }
  });
  const { ok, status, observation } = calling.result ?? {};

  return html`
    <div class="stack" ref=${area}>
      <p><code>${tool.method} ${tool.path}</code></p>
      ${tool.description && html`<p class="prose muted">${shortened(tool.description, 1000)}</p>`}
      <${Field} label="Arguments">
        <textarea ref=${focusAtFirst} class="mono" rows=${Math.min(required.length + 3, 12)} spellcheck=${false} defaultValue=${stringify(blank, 2)} />
      <//>
      <div class="bar">
        <span class="hint">${tool.is_write && "This changes something. It is sent only under “writes: allow”."}</span>
        ${tool.is_write ? html`<button class="primary" ...${guarded(calling.start)}>Send the change</button>` : html`<${Button} kind="primary" onClick=${calling.start}>Call<//>`}
      </div>
      <div class="stack" aria-live="polite">
        ${calling.isBusy && html`<p class="muted">Calling…</p>`}
        ${calling.error?.code === "sign_in_needed"
          ? html`<p class="callout write"><span>Connect your ${tool.source} account first. <a href="#/account">Your accounts</a></span></p>`
          : html`<${Problem} error=${calling.error} />`}
        ${calling.result && html`<h3>What a model would see <${Chip} tone=${ok ? "good" : "bad"}>${status ?? "No reply"}<//></h3><${Code}>${indented(observation)}<//>`}
      </div>
      <${Fold} title="Its schema"><${Code}>${stringify(tool.parameters, 2)}<//><//>
    </div>
  `;
}
