// A chat: its turns, the box for the next message, and the steps of one turn if the address asks for them.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useTitle } from "../core/hooks.js";
import { go } from "../core/router.js";
import { isQuestion, needsPerson } from "../core/status.js";
import { counted, shortened } from "../core/text.js";
import { StepsPane } from "../steps/pane.js";
import { Button, html, Pending, Problem } from "../ui/basics.js";
import { Page } from "../ui/page.js";
import { Composer } from "./composer.js";
import { Heading, openChat } from "./heading.js";
import { stop } from "./outcome.js";
import { Turn } from "./turn.js";
import { useLinked, useTurns } from "./turns.js";

const NEAR_THE_END = 80;

export function ConversationPage({ id, part }) {
  const shown = useRef([]);
  const linked = useLinked(id, shown);
  if (linked.data) return html`<${Conversation} key=${linked.data.id} linked=${linked.data} id=${id} part=${part} shown=${shown} />`;
  shown.current = [];
  if (linked.error) return html`<${Page} title="This chat cannot be shown"><${Pending} of=${linked} /><//>`;
  return html`<div class="page"><${Pending} of=${linked} /></div>`;
}

function Conversation({ linked, id, part, shown }) {
  const { chat, runs, add, update, earlier, loadingEarlier } = useTurns(linked);
  const [scroller, isAtEnd] = [useRef(), useRef(true)];
  const last = runs.at(-1);
  const selected = runs.find((run) => run.id === id) ?? last;
  const waiting = runs.findLast(needsPerson);
  const title = chat.data?.title || shortened(runs[0].input, 200);
  const isOwn = chat.data?.is_own;
  shown.current = runs.map((run) => run.id);
  useTitle(`${waiting ? "● " : ""}${shortened(title, 60)}`);

  function reveal(run) {
    const turn = document.getElementById(run.id);
    if (turn.offsetHeight <= scroller.current.clientHeight) turn.scrollIntoView({ block: "nearest" });
    else (turn.querySelector(".approval") ?? turn.querySelector(".response")).scrollIntoView({ block: "start" });
  }
  useLayoutEffect(() => reveal(selected), [selected.id, Boolean(chat.data)]);
  // News moves the page only for a person who is at its end, or who is needed.
  useLayoutEffect(() => {
    if (chat.data && (isAtEnd.current || needsPerson(last))) reveal(last);
  }, [last.status, last.pending?.id]);
  useLayoutEffect(() => {
    openChat.set(linked.conversation);
    return () => openChat.set(null);
  }, []);

  // The focus goes back to the link by which the steps were opened.
  const hadSteps = useRef(false);
  useLayoutEffect(() => {
    if (hadSteps.current && !part) {
      document.querySelector(`#${selected.id} .steps-link`)?.focus({ preventScroll: true });
      if (waiting) reveal(waiting);
    }
    hadSteps.current = Boolean(part);
  }, [part]);

  function started(run) {
    add([run]);
    shown.current.push(run.id);
    go(`#/runs/${run.id}`, { replace: true });
  }

  function turn(run, at) {
    const parent = runs.find((other) => other.id === run.continues);
    const props = { run, update, started, isOwn, isLast: run === last, parent, isBranch: parent && parent !== runs[at - 1] };
    return html`<${Turn} key=${run.id} continues=${last.status === "running" ? null : last.id} ...${props} />`;
  }

  const onScroll = ({ target }) => void (isAtEnd.current = target.scrollHeight - target.scrollTop - target.clientHeight < NEAR_THE_END);
  return html`
    <div class="conversation ${part ? "with-steps" : ""}">
      <div class="talk">
        <${Heading} title=${title} chat=${chat} />
        <div class="scroller" ref=${scroller} onScroll=${onScroll}>
          <div class="thread">
            ${earlier > 0 && html`<${Button} onClick=${loadingEarlier.start}>${counted(earlier, "earlier message")}<//>`}
            <${Problem} error=${chat.error ?? loadingEarlier.error} retry=${chat.reload} />
            ${runs.map(turn)}
          </div>
        </div>
        ${isOwn && html`
          <${Composer}
            name=${linked.conversation} continues=${last.id} started=${started} stop=${last.status === "running" && (() => stop(last))}
            placeholder=${isQuestion(last) ? "Answer the question…" : "Follow up…"}
            note=${last.pending && "A message does not decide the changes that wait."}
          />
        `}
        ${isOwn === false && html`<p class="hint not-own">Only ${chat.data.person ?? "the person who started it"} can reply in this chat. <a href="#/inbox">Go to the inbox</a></p>`}
      </div>
      ${part && html`<${StepsPane} key=${selected.id} run=${selected} chosen=${selected.nodes[part - 1]} isPersonNeeded=${Boolean(waiting)} />`}
    </div>
  `;
}
