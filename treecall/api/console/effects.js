// What came of each write. It is from the run's log, and stands beside whatever the model says.

import { chip, el } from "./dom.js";
import { hasEnded, unanswered } from "./status.js";
import { counted, shortened, visible } from "./text.js";

const MOST_OPEN = 5;
// The gravest first, which is the order in which they are listed.
const OUTCOMES = {
  unknown: ["Outcome unknown", "bad"],
  failed: ["Failed", "bad"],
  refused: ["Refused, not sent", "write"],
  denied: ["Denied by policy, not sent", "write"],
  unsent: ["Not sent", "write"],
  sending: ["Being sent", "live"],
  succeeded: ["Succeeded", "good"],
};

export function effects(run) {
  if (!run.effects.length) return run.caveat ? el("section.effects.unsettled", {}, el("p.warning", {}, visible(run.caveat))) : null;
  const sending = !hasEnded(run) && unanswered(run) ? run.effects.findLast(({ effect }) => effect === "unknown") : null;
  const rank = ({ effect }) => Object.keys(OUTCOMES).indexOf(effect);
  const writes = run.effects.map((one) => (one === sending ? { ...one, effect: "sending" } : one)).sort((a, b) => rank(a) - rank(b));
  const [list, rest] = [(some) => el("ul", {}, some.map(row)), writes.slice(MOST_OPEN)];
  const doubt = verdict(run, writes) ?? (run.caveat && visible(run.caveat));
  return el(
    doubt ? "section.effects.unsettled" : "section.effects",
    { "aria-label": "What came of each write" },
    doubt && el("p.warning", {}, doubt),
    list(writes.slice(0, MOST_OPEN)),
    rest.length > 0 && el("details", {}, el("summary", {}, counted(rest.length, "more write")), list(rest)),
  );
}

function verdict(run, writes) {
  const count = (outcome) => writes.filter(({ effect }) => effect === outcome).length;
  if (count("unknown")) return `${counted(count("unknown"), "write")} may have been carried out. Check before you ask again.`;
  // A run completes only if its failed writes were made up for.
  if (!hasEnded(run) || run.status === "completed" || count("succeeded") === writes.length) return null;
  return count("succeeded") ? `Only ${count("succeeded")} of ${writes.length} writes succeeded.` : "No change was made.";
}

function row({ tool, request, effect, status }) {
  const [label, tone] = OUTCOMES[effect] ?? [effect];
  const target = request && el("span.muted", {}, ` ${request.method} ${visible(shortened(request.url))}`);
  return el("li", {}, chip(effect === "failed" && status ? `${label}: ${status}` : label, tone), el("code", {}, tool, target));
}
