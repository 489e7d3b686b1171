// What came of each change. It is from the run's log, and stands beside whatever the model says.

import { useMemo } from "preact/hooks";
import { parseIfJson } from "../core/exact.js";
import { hasEnded, OUTCOMES, unanswered } from "../core/status.js";
import { counted, number, visible } from "../core/text.js";
import { Chip, html } from "../ui/basics.js";
import { Gist, Write, Writes } from "./writes.js";

/** Picks the API's own sentence out of a cause such as `HTTP 409: {"detail": "It is locked"}`. */
function causeOf({ cause }) {
  const [, status, body] = cause.match(/^HTTP (\d+): (.*)/s) ?? [];
  const reply = parseIfJson(body ?? "");
  const said = [reply?.message, reply?.detail, reply?.error, reply?.error?.message].find((one) => typeof one === "string" && one);
  return said ? `${said} (HTTP ${status})` : cause;
}

const chipFor = ({ outcome }) => html`<${Chip} tone=${OUTCOMES[outcome][1]}>${OUTCOMES[outcome][0]}<//>`;
const COLUMNS = [
  { name: "Outcome", isNarrow: true, extra: 14, text: ({ outcome }) => OUTCOMES[outcome][0], show: chipFor },
  { name: "Why", text: causeOf },
];

function withOutcomes(run) {
  const sending = !hasEnded(run) && unanswered(run) ? run.effects.findLast(({ effect }) => effect === "unknown") : null;
  return run.effects.map((one) => {
    if (one === sending) return { ...one, outcome: "sending" };
    return { ...one, outcome: one.left_out ? "left_out" : one.effect };
  });
}

/** The children are the actions that go with it, such as Undo. */
export function Effects({ run, children }) {
  const writes = useMemo(() => withOutcomes(run), [run]);
  const groups = Map.groupBy(writes, ({ outcome }) => outcome);
  const count = (outcome) => groups.get(outcome)?.length ?? 0;
  const deciders = [...new Set(writes.map((write) => write.decided_by).filter(Boolean))];
  const isTroubled = ["failed", "unknown", "denied", "unsent"].some(count);

  function headline() {
    if (!hasEnded(run)) return `${counted(count("succeeded"), "change")} made so far`;
    if (count("succeeded")) return `${counted(count("succeeded"), "change")} made`;
    return count("unknown") ? "No change is confirmed" : "No change was made";
  }
  const tally = ([outcome, [label, tone]]) =>
    outcome !== "succeeded" && count(outcome) > 0 && html`<${Chip} tone=${tone}>${number(count(outcome))} ${label.toLowerCase()}<//>`;

  return html`
    <section class="card effects ${isTroubled ? "troubled" : ""}" aria-label="What came of each change">
      <header>
        <div class="bar">
          <h2>${headline()}</h2>
          ${writes.length > 1 && Object.entries(OUTCOMES).map(tally)}
          <span class="hint">${deciders.length > 0 && `Decided by ${deciders.join(", ")}`}</span>
          ${children}
        </div>
        <${Gist} writes=${writes} />
      </header>
      ${count("unknown") > 0 && html`<p class="callout bad">${counted(count("unknown"), "change")} may have been made. Check before you ask again.</p>`}
      ${writes.length > 1
        ? html`<${Writes} label="The changes and their outcomes" writes=${writes} more=${COLUMNS} file="changes" />`
        : html`<${Write} write=${writes[0]} more=${[["Outcome", chipFor(writes[0])], ["Why", visible(causeOf(writes[0])) || null]]} />`}
    </section>
  `;
}
