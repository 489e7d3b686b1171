// The changes that wait for a person, and the buttons that decide them.

import { useMemo, useState } from "preact/hooks";
import { isInDoubt, json } from "../core/api.js";
import { useKept } from "../core/hooks.js";
import { useMe } from "../core/me.js";
import { keep } from "../core/tab.js";
import { counted, number, visible } from "../core/text.js";
import { Fold, html } from "../ui/basics.js";
import { useGuard } from "../ui/guard.js";
import { Gist, Write, Writes } from "./writes.js";

/** A plan of up to this many rows is shown whole, so that nothing is approved from behind a scroll bar. */
const WHOLE = 50;
const TALLEST = 14;
const MOST_REMARKS = 5;

const remarkOn = ({ warning, why }) => [warning, why].filter(Boolean).join(" ");
const NOTE = { name: "Note", text: remarkOn, show: (write) => html`<span class=${write.warning ? "warning" : "muted"}>${visible(remarkOn(write))}</span>` };

/** Tells one plan from the next. Each gets an `Approval` of its own, so that each has to be read before it is decided. */
export const planKey = ({ batch }) => batch.map(({ id }) => id).join();

/** `decided` is awaited once the server has taken a decision. */
export function Approval({ run, decided }) {
  const { batch, notes, may_ask_again } = useMemo(() => run.pending, []);
  const mayApprove = useMe().may_approve;
  const [area, guarded] = useGuard();
  const [reason, setReason] = useState("");
  const [unticked, setUnticked] = useKept(`unticked.${run.id}`, []);
  const isSeveral = batch.length > 1;
  const off = new Set(unticked);
  const ids = batch.map(({ id }) => id);
  const ticked = ids.filter((id) => !off.has(id));
  const leftOut = ids.length - ticked.length;
  // Somebody who may not approve cannot leave rows out by approving the others, and so refuses the ticked ones.
  const refused = mayApprove ? ids : ticked;

  const ticks = {
    has: (index) => !off.has(ids[index]),
    set(indexes, isOn) {
      for (const index of indexes) off[isOn ? "delete" : "add"](ids[index]);
      setUnticked([...off]);
    },
  };

  async function decide(body) {
    try {
      await json(`runs/${run.id}/approval`, { body });
    } catch (error) {
      if (error.code === "stale_approval") error.message = "Those changes were no longer waiting, so nothing was decided.";
      if (isInDoubt(error)) error.message += " Your decision may have arrived. If it has not, the changes go on waiting.";
      throw error;
    }
    keep(`unticked.${run.id}`, null);
    await decided();
  }
  const refuse = () => decide({ ids: refused, approve: false, reason });
  const approve = () => decide({ ids: ticked, approve: true, refuse_rest: leftOut > 0, reason: leftOut ? reason : "" });
  const label = (verb, { length }) => (isSeveral ? `${verb} ${length === ids.length ? "all " : ""}${number(length)}` : verb);

  return html`
    <section class="card approval" aria-label="Changes that wait for approval">
      <div ref=${area} class="reading" />
      <header>
        <h2>${isSeveral ? `Make these ${number(batch.length)} changes?` : "Make this change?"}</h2>
        <${Gist} writes=${batch} />
      </header>
      <${Remarks} notes=${notes} batch=${batch} />
      ${isSeveral || leftOut > 0
        ? html`<${Writes} label="The changes" writes=${batch} more=${[NOTE]} ticks=${ticks} tallest=${batch.length > WHOLE ? TALLEST : WHOLE} />`
        : html`<${Write} write=${batch[0]} />`}
      ${may_ask_again && html`<p class="hint">More changes may follow these. You would be asked again.</p>`}
      ${!mayApprove && html`<p class="hint">You may refuse changes, but somebody else has to approve them.</p>`}
      <div class="bar decision">
        <input
          aria-label="Reason" maxlength="10000" value=${reason} onInput=${({ target }) => setReason(target.value)}
          placeholder=${isSeveral ? "Reason for leaving out or refusing" : "Reason for refusing"}
        />
        <button disabled=${refused.length === 0} ...${guarded(refuse)}>${label("Refuse", refused)}</button>
        ${mayApprove && html`
          <button class="primary" disabled=${ticked.length === 0} ...${guarded(approve)}>
            ${label("Approve", ticked)}${leftOut > 0 && ticked.length > 0 && `, leave out ${number(leftOut)}`}
          </button>
        `}
      </div>
    </section>
  `;
}

/** Each warning stands in full above the rows, where neither a narrow column nor a filter can hide it. */
function Remarks({ notes, batch }) {
  const groups = useMemo(() => [...Map.groupBy(batch.keys(), (index) => remarkOn(batch[index]))].filter(([text]) => text), []);
  function withRows([text, indexes]) {
    if (indexes.length === batch.length) return text;
    const some = indexes.slice(0, 8).map((index) => index + 1).join(", ");
    return `${indexes.length > 1 ? "Rows" : "Row"} ${some}${indexes.length > 8 ? ` and ${number(indexes.length - 8)} more` : ""}: ${text}`;
  }
  const list = (texts) => html`<ul>${texts.map((text) => html`<li>${visible(text)}</li>`)}</ul>`;
  const rest = groups.slice(MOST_REMARKS);
  if (!notes.length && !groups.length) return null;
  return html`
    <div class="callout write remarks">
      ${list([...notes, ...groups.slice(0, MOST_REMARKS).map(withRows)])}
      ${rest.length > 0 && html`<${Fold} title=${counted(rest.length, "more warning")}>${list(rest.map(withRows))}<//>`}
    </div>
  `;
}
