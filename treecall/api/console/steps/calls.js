// Sums up one call in a line, with chips for how it ended.

import { stringify } from "../core/exact.js";
import { hasEnded, scriptOf } from "../core/status.js";
import { counted, shortened, visible } from "../core/text.js";
import { Chip, html } from "../ui/basics.js";

const FAULTS = { tool: "No such tool", arguments: "Wrong arguments", denied: "Not allowed", refused: "Refused" };
const PROGRAM_ENDS = { finished: "Done", raised: "Failed", stopped: "Stopped", refused: "Not run" };

const chip = (text, tone) => html`<${Chip} tone=${tone}>${text}<//>`;

export function CallLine({ call, run }) {
  const script = scriptOf(call);
  const values = Object.entries(call.arguments).map(([name, value]) => `${name}=${stringify(value)}`);
  return html`
    <span class="line">
      ${script ? html`<strong>${script.kind}</strong>` : html`<code><strong>${call.name}</strong>(${visible(shortened(values.join(", ")))})</code>`}
      ${call.calls.length > 0 && chip(counted(call.calls.length, "call"))}
      <${CallChips} call=${call} run=${run} />
    </span>
  `;
}

function endOf(call) {
  const named = PROGRAM_ENDS[call.program] ?? FAULTS[call.fault];
  if (named) return named;
  if (call.origin === "runtime" && !call.ok) return scriptOf(call) ? "Not all done" : "Not sent";
  return call.status ?? (call.ok ? "Done" : "No reply");
}

export function CallChips({ call, run }) {
  // A run that is stopped leaves its last call without a result.
  const isCutOff = call.ok === null && hasEnded(run);
  const isUnknown = [call, ...call.calls].some((one) => one.effect === "unknown" && (one.ok !== null || hasEnded(run)));
  return [
    call.is_write && (isUnknown ? chip("Change, not confirmed", "bad") : chip("Change", "write")),
    isCutOff && !isUnknown && chip(call.is_write && !scriptOf(call) ? "Not sent" : "Stopped"),
    call.origin === "cache" && chip("Shared"),
    call.ok !== null && chip(endOf(call), call.ok ? "good" : "bad"),
  ];
}
