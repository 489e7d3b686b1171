// A box for one SQL statement, which completes the names of tables and columns.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Form, html, Problem } from "./basics.js";
import { completions } from "./completion.js";

const CLOSED = { options: [] };

/** `action` is from `useAction`, and is started with the text. The children stand beside the Run button. */
export function SqlEditor({ text, setText, tables = [], action, takesFocus, children }) {
  const [box, id] = [useRef(), useId()];
  const [{ start, options, at = 0 }, setOffer] = useState(CLOSED);
  useLayoutEffect(() => void (takesFocus && box.current.focus()), []);

  function onInput({ target }) {
    setText(target.value);
    setOffer(completions(target.value, target.selectionStart, tables));
  }

  function take(option) {
    box.current.setRangeText(option.text, start, box.current.selectionStart, "end");
    setText(box.current.value);
    setOffer(CLOSED);
  }

  function run() {
    setOffer(CLOSED);
    if (box.current.value.trim()) action.start(box.current.value);
  }

  function onKeyDown(event) {
    const move = (by) => setOffer({ start, options, at: (at + by + options.length) % options.length });
    const accept = () => take(options[at]);
    const inList = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Tab: accept, Enter: accept, Escape: () => setOffer(CLOSED) };
    const isRun = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    const act = isRun ? run : options.length > 0 && !event.shiftKey && inList[event.key];
    if (!act || event.isComposing) return;
    event.preventDefault();
    act();
  }

  // The box keeps the focus while an option is pressed, or the list would close before the click.
  const option = (one, index) => html`
    <li id="${id}-${index}" role="option" aria-selected=${index === at} onMouseDown=${(event) => event.preventDefault()} onClick=${() => take(one)}>
      <code>${one.text}</code><small>${one.kind}</small>
    </li>
  `;
  return html`
    <${Form} class="sql-editor stack" submit=${run}>
      <div class="sql-box">
        <textarea
          ref=${box} class="mono" rows="3" value=${text} aria-label="SQL statement" placeholder="SELECT … FROM … WHERE …"
          spellcheck=${false} autocapitalize="off" aria-autocomplete="list"
          aria-controls=${options.length ? id : null} aria-activedescendant=${options.length ? `${id}-${at}` : null}
          onInput=${onInput} onKeyDown=${onKeyDown} onBlur=${() => setOffer(CLOSED)} onClick=${() => setOffer(CLOSED)}
          onKeyUp=${({ key }) => void (/^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && setOffer(CLOSED))}
        />
        ${options.length > 0 && html`<ul id=${id} role="listbox" aria-label="Completions">${options.map(option)}</ul>`}
      </div>
      <div class="bar">
        <span class="hint">Tab completes a name. Ctrl+Enter runs the statement.</span>
        ${children}
        <${Button} kind="primary" type="submit" aria-disabled=${action.isBusy}>Run<//>
      </div>
      <${Problem} error=${action.error} />
    <//>
  `;
}
