// Where a run stands.

import { chip } from "./dom.js";

const STATUSES = {
  running: ["Running", "live"],
  waiting_approval: ["Needs approval", "write"],
  waiting_sign_in: ["Needs a sign-in", "write"],
  waiting_client: ["Waiting for its client", "plain"],
  completed: ["Completed", "good"],
  incomplete: ["Incomplete", "write"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "plain"],
};

export const statuses = Object.entries(STATUSES).map(([status, [label]]) => [status, label]);
export const hasEnded = (run) => run.status !== "running" && !run.status.startsWith("waiting");
export const hasChangedSomething = (run) => run.effects.some(({ effect }) => effect === "succeeded" || effect === "unknown");
export const isQuestion = (run) => run.stop_reason === "needs_input";
export const needsPerson = (run) => Boolean(run.pending || run.sign_in);
export const statusChip = (run) => (isQuestion(run) ? chip("Question", "live") : chip(...(STATUSES[run.status] ?? [run.status])));

/** Writes that have left and have no reply. In a run that has ended, they never will. */
export function unanswered(run) {
  const calls = run.nodes.flatMap((node) => node.calls).flatMap((call) => [call, ...call.calls]);
  return calls.filter((call) => call.effect === "unknown" && call.ok === null).length;
}
