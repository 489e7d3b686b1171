// Modal dialogs. The browser's own element keeps the focus inside, closes on Escape, and gives the focus back.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../core/hooks.js";
import { Button, Form, html, Problem } from "./basics.js";

export function Dialog({ title, close, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog.showModal();
    dialog.querySelector("input, select")?.focus();
    return () => dialog.close();
  }, []);
  return html`
    <dialog ref=${element} aria-label=${title} onClose=${close} onKeyDown=${(event) => event.stopPropagation()}>
      <header class="bar"><h2>${title}</h2><${Button} kind="quiet" icon="close" label="Close" onClick=${close} /></header>
      ${children}
    </dialog>
  `;
}

/** It closes once `submit` has succeeded with the form's values, and shows the error if that fails. */
export function FormDialog({ title, verb, kind = "primary", submit, close, children }) {
  const action = useAction(async (values) => {
    await submit(values);
    close();
  });
  return html`
    <${Dialog} title=${title} close=${close}>
      <${Form} class="stack" submit=${action.start}>
        ${children}
        <${Problem} error=${action.error} />
        <div class="bar end">
          <${Button} onClick=${close}>Cancel<//>
          <${Button} kind=${kind} type="submit" aria-disabled=${action.isBusy}>${verb}<//>
        </div>
      <//>
    <//>
  `;
}
