// All about one step: the model's reasoning, the exact requests, and the replies with what was cut from them.

import { useState } from "preact/hooks";
import { fetchBlob, save } from "../core/downloads.js";
import { indented, stringify } from "../core/exact.js";
import { useFetch } from "../core/hooks.js";
import { scriptOf } from "../core/status.js";
import { counted, number, requestText, seconds, visible } from "../core/text.js";
import { Button, Code, Fold, html, Pending } from "../ui/basics.js";
import { CallChips, CallLine } from "./calls.js";
import { piecesOf } from "./cuts.js";

const MOST_READ = 2_000_000;
const MOST_SHOWN = 200_000;
const CALLS_AT_ONCE = 100;

const Part = ({ title, children }) => html`<div class="part"><h4>${title}</h4>${children}</div>`;

export function Detail({ run, node, close }) {
  const { prompt, cached, completion } = node.tokens;
  return html`
    <section class="detail stack" aria-label="The selected step">
      <div class="bar">
        <h3>Step ${node.id}</h3>
        <span class="hint">${prompt > 0 && `${counted(prompt, "token")} read, ${number(cached)} cached, ${number(completion)} written, in ${seconds(node.model_seconds)}`}</span>
        <${Button} kind="quiet" icon="close" label="Close the step" onClick=${close} />
      </div>
      ${node.thought && html`<${Part} title="Reasoning"><p class="prose">${node.thought}</p><//>`}
      ${node.text && html`<${Part} title=${node.kind === "malformed" ? "What the model was told" : "What it said"}><p class="prose">${node.text}</p><//>`}
      ${node.calls.map((call) => html`<${Call} run=${run} call=${call} />`)}
    </section>
  `;
}

function Call({ run, call }) {
  const script = scriptOf(call);
  const [shown, setShown] = useState(CALLS_AT_ONCE);
  const made = (one) => html`
    <${Fold} title=${html`<${CallLine} call=${one} run=${run} />`}>
      ${one.request && html`<${Code}>${requestText(one.request)}<//>`}
      ${one.reply ? html`<${Reply} run=${run} name=${one.reply} />` : one.observation && html`<${Code}>${one.observation}<//>`}
    <//>
  `;
  const seen = call.observation !== null && html`<${Code}>${call.reply ? call.observation : indented(call.observation)}<//>`;
  const isShortened = call.reply && !script;
  return html`
    <div class="call stack">
      <div class="line">
        <strong>${script?.kind ?? call.name}</strong><${CallChips} call=${call} run=${run} />
        ${call.ok !== null && html`<span class="hint">${seconds(call.seconds)}</span>`}
      </div>
      <${Code}>${call.request ? requestText(call.request) : visible(script?.text ?? stringify(call.arguments, 2))}<//>
      ${isShortened
        ? html`
            <${Part} title="The reply"><${Reply} run=${run} name=${call.reply} seen=${call.observation} /><//>
            <${Fold} title="Exactly what the model saw">${seen}<//>
          `
        : seen && html`<${Part} title=${script ? "What came of it" : "What the model saw"}>${seen}<//>`}
      ${script && call.reply && html`<${Fold} title="Its whole output"><${Reply} run=${run} name=${call.reply} /><//>`}
      ${call.origin === "api" && call.status && !call.reply && html`<p class="hint">Nothing was cut from this reply.</p>`}
      ${call.calls.length > 0 && html`<${Part} title="Its calls">${call.calls.slice(0, shown).map(made)}<//>`}
      ${call.calls.length > shown && html`<${Button} onClick=${() => setShown(Infinity)}>Show all ${number(call.calls.length)}<//>`}
    </div>
  `;
}

/** Shows a whole reply. If it is given what the model has `seen`, it marks the rest. */
function Reply({ run, name, seen }) {
  const fetched = useFetch(async (signal) => {
    const blob = await fetchBlob(`runs/${run.id}/replies/${name}`, { signal });
    const text = await blob.slice(0, MOST_READ).text();
    const whole = seen && blob.size <= MOST_READ ? piecesOf(text, seen) : [{ text: indented(text) }];
    const pieces = [];
    let room = MOST_SHOWN;
    for (const piece of whole) {
      if (room > 0) pieces.push({ ...piece, text: piece.text.slice(0, room) });
      room -= piece.text.length;
    }
    return { blob, pieces, isWhole: room >= 0 };
  }, [name]);
  if (!fetched.data) return html`<${Pending} of=${fetched} />`;
  const { blob, pieces, isWhole } = fetched.data;
  return html`
    ${pieces.some(({ isCut }) => isCut) && html`<p class="hint">The model got a shorter form. It did not see <mark>what is marked</mark>.</p>`}
    <${Code}>${pieces.map(({ text, isCut }) => (isCut ? html`<mark>${text}</mark>` : text))}<//>
    ${!isWhole && html`
      <div class="bar"><span class="hint">This is the start of ${counted(blob.size, "byte")}.</span><${Button} icon="download" onClick=${() => save(blob, "reply")}>Download<//></div>
    `}
  `;
}
