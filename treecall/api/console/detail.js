// All about one step.

import { send } from "./api.js";
import { code, el, field, fill } from "./dom.js";
import { save } from "./files.js";
import { indented, stringify } from "./exact.js";
import { counted, number, requestText, seconds } from "./text.js";
import { callChips, callLine, isProgram } from "./tree.js";

const MOST_SHOWN = 200_000;

export function detail(run, node, close, signal) {
  if (!node) return null;
  const { prompt, cached, completion } = node.tokens;
  const facts = [
    ["Prompt", counted(prompt, "token")],
    ["Cached", number(cached)],
    ["Written", number(completion)],
    ["Model", seconds(node.model_seconds)],
  ];
  return [
    el(".bar", {}, el("h2", {}, `Step ${node.id}`), el("button.close", { onclick: close }, "Close")),
    el("dl.facts", {}, facts.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)))),
    node.thought && field("Thought", el("p.prose", {}, node.thought)),
    node.text && field(node.kind === "malformed" ? "What the model was told" : "What it said", el("p.prose", {}, node.text)),
    node.calls.map((call) => callDetail(run, call, signal)),
  ];
}

function callDetail(run, call, signal) {
  const seen = call.observation !== null && field("What the model saw", code(call.reply ? call.observation : indented(call.observation)));
  const whole = call.reply && code("Loading…");
  if (whole) showWhole(whole, `runs/${run.id}/replies/${call.reply}`, signal);
  if (isProgram(call)) {
    return el(
      "section.call",
      {},
      el(".line", {}, el("h3", {}, "Program"), callChips(call, run), call.ok !== null && el("span.muted", {}, seconds(call.seconds))),
      code(call.arguments.code),
      whole ? el(".pair", {}, seen, field("All that it printed", whole)) : seen,
      call.calls.length > 0 && field("Its calls", call.calls.map((made) => madeByProgram(run, made, signal))),
    );
  }
  return el(
    "section.call",
    {},
    el(".line", {}, el("h3", {}, call.name), callChips(call, run), call.ok !== null && el("span.muted", {}, seconds(call.seconds))),
    call.request ? field("Request", code(requestText(call.request))) : field("Arguments", code(stringify(call.arguments, 2))),
    whole ? el(".pair", {}, seen, field("The full reply", whole)) : seen,
    call.origin === "api" && call.status && !whole && el("p.hint", {}, "Nothing was cut from this reply."),
  );
}

// A program can make hundreds of calls, so a reply is fetched when its call is opened.
function madeByProgram(run, call, signal) {
  const reply = code(call.reply ? "Loading…" : call.observation ?? "");
  const summary = el("summary", {}, callLine({ ...call, observation: null }, run));
  const made = el("details", {}, summary, call.request && code(requestText(call.request)), call.ok !== null && reply);
  if (call.reply) made.addEventListener("toggle", () => showWhole(reply, `runs/${run.id}/replies/${call.reply}`, signal), { once: true });
  return made;
}

async function showWhole(element, path, signal) {
  const reply = await send(path, (response) => response.blob(), { signal });
  const text = await reply.slice(0, MOST_SHOWN).text();
  fill(element, indented(text));
  if (reply.size <= MOST_SHOWN) return;
  element.after(el(".bar", {}, el("span.hint", {}, `The start of ${counted(reply.size, "byte")}`), el("button", { onclick: () => save(reply, "reply") }, "Download")));
}
