// A new chat, with some questions that the connected systems can answer.

import { json } from "../core/api.js";
import { useAction, useFetch, useTitle } from "../core/hooks.js";
import { missingCredentials, useMe } from "../core/me.js";
import { go } from "../core/router.js";
import { startRun } from "../core/starting.js";
import { Button, html, Problem } from "../ui/basics.js";
import { Composer } from "./composer.js";

export const openRun = (run) => go(`#/runs/${run.id}`);

export function Home() {
  const missing = missingCredentials(useMe());
  const { data: suggestions } = useFetch((signal) => json("suggestions", { signal, poll: true }), []);
  const asking = useAction(async (input) => openRun(await startRun("runs", { input })));
  const suggestion = ({ question, source }) => html`
    <li><${Button} onClick=${() => asking.start(question)}><span>${question}</span><small>${source}</small><//></li>
  `;
  useTitle("");
  return html`
    <div class="page home">
      <div class="column">
        <h1>What would you like to know or change?</h1>
        <${Composer} name="new" placeholder="Ask a question, or describe a change…" started=${openRun} />
        ${missing.length > 0 && html`<p class="hint">Some systems need your own credentials (${missing.join(", ")}). <a href="#/account">Add them</a></p>`}
        <ul class="suggestions" aria-label="Suggested questions">${suggestions?.data.map(suggestion)}</ul>
        <${Problem} error=${asking.error} />
      </div>
    </div>
  `;
}
