// Says where a run stands, and what its calls are.

/** Each status has its everyday name and a tone. */
export const STATUSES = {
  running: ["Working", "live"],
  waiting_approval: ["Needs approval", "write"],
  waiting_sign_in: ["Needs a sign-in", "write"],
  waiting_client: ["Waiting for its app", "plain"],
  completed: ["Done", "good"],
  incomplete: ["Partly done", "plain"],
  failed: ["Failed", "bad"],
  cancelled: ["Stopped", "plain"],
};

/** Each outcome of a write has its label and its tone. They are counted in this order. */
export const OUTCOMES = {
  succeeded: ["Done", "good"],
  sending: ["Being sent", "live"],
  left_out: ["Left out", "plain"],
  refused: ["Refused", "plain"],
  failed: ["Failed", "bad"],
  unknown: ["Not confirmed", "bad"],
  denied: ["Not allowed", "write"],
  unsent: ["Not sent", "write"],
};

/** These are the ways in which a run can have been started. */
export const ORIGINS = { task: "Chat", statement: "SQL", saved_task: "Saved task", schedule: "Schedule", undo: "Undo", direct_call: "Tool call" };

export const hasEnded = ({ status }) => status !== "running" && !status.startsWith("waiting");
export const hasChangedSomething = (run) => run.effects.some(({ effect }) => effect === "succeeded" || effect === "unknown");
export const isQuestion = (run) => run.stop_reason === "needs_input";
export const needsPerson = (run) => Boolean(run.pending || run.sign_in);

/** Counts the writes that have left and have no reply. In a run that has ended, they never will. */
export function unanswered(run) {
  const calls = run.nodes.flatMap((node) => node.calls).flatMap((call) => [call, ...call.calls]);
  return calls.filter((call) => call.effect === "unknown" && call.ok === null).length;
}

/** Gives the steps on the way to the answer, or to the latest step if there is no answer. */
export function pathOf(run) {
  const nodes = [];
  for (let id = run.answer_node ?? run.nodes.length; id && run.nodes[id - 1]; id = run.nodes[id - 1].parent) nodes.unshift(run.nodes[id - 1]);
  return nodes;
}

/** Gives the `kind` and the `text` of a call that is a statement or a program, and null for any other. */
export function scriptOf({ name, request, arguments: { sql, code } }) {
  if (!request && name === "run_sql" && typeof sql === "string") return { kind: "Statement", text: sql };
  if (!request && name === "run_program" && typeof code === "string") return { kind: "Program", text: code };
  return null;
}

/** A guided run chooses a table before it writes its statement. The statement then names that table. */
export const isTableChoice = ({ name, request }) => !request && name === "choose_table";
