// The box in which a person types a message and attaches files to it.

import { useRef, useState } from "preact/hooks";
import { useAction, useKept, useLifetime } from "../core/hooks.js";
import { startRun } from "../core/starting.js";
import { visible } from "../core/text.js";
import { Button, focusAtFirst, Form, html, Problem } from "../ui/basics.js";

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, media_type: file.type, data: reader.result.split("base64,").at(-1) });
    reader.onerror = () => reject(Object.assign(new Error(`${file.name} cannot be read. Attach it again.`), { status: 400 }));
    reader.readAsDataURL(file);
  });
}

/** The box of a chat comes after its turns, so the person may already be busy with a plan or the steps. */
const focusIfFree = (element) => void (document.activeElement.closest(".thread, .steps, dialog") || focusAtFirst(element));

/** `name` is what the unsent text is kept under. While `stop` is given, a run is under way and nothing can be sent. */
export function Composer({ name, placeholder, note, continues, started, stop }) {
  const [text, setText] = useKept(`draft.${name}`, "");
  const [files, setFiles] = useState([]);
  const [picker, form, life] = [useRef(), useRef(), useLifetime()];
  const box = () => form.current.elements.message;

  const sending = useAction(async (input) => {
    const options = { origin: name, message: input, files: await Promise.all(files.map(encoded)) };
    const run = await startRun("runs", { input, continues }, options);
    setText(null);
    setFiles([]);
    if (life.aborted) return;
    focusAtFirst(box());
    started(run);
  });
  const isHeld = Boolean(stop || sending.isBusy);
  const send = ({ message }) => !isHeld && message.trim() && sending.start(message);

  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.current.requestSubmit();
  }

  function attachFrom(event, { files: more }) {
    if (!more?.length) return;
    event.preventDefault();
    setFiles([...files, ...more]);
    picker.current.value = "";
  }

  function remove(file) {
    setFiles(files.filter((other) => other !== file));
    box().focus();
  }
  const attached = (file) => html`
    <li class="attachment">${visible(file.name)}<${Button} kind="quiet" icon="close" label="Remove ${file.name}" onClick=${() => remove(file)} /></li>
  `;

  return html`
    <${Form} ref=${form} class="composer" submit=${send} onDragOver=${(event) => event.preventDefault()} onDrop=${(event) => attachFrom(event, event.dataTransfer)}>
      <${Problem} error=${sending.error} />
      <div class="box">
        ${files.length > 0 && html`<ul class="attachments">${files.map(attached)}</ul>`}
        <textarea
          ref=${focusIfFree} name="message" rows="1" aria-label="Message" placeholder=${placeholder} value=${text} readonly=${sending.isBusy}
          onInput=${({ target }) => setText(target.value || null)} onKeyDown=${onKeyDown}
        />
        <input ref=${picker} type="file" multiple hidden onChange=${(event) => attachFrom(event, event.target)} />
        <${Button} kind="quiet" icon="attach" label="Attach files" onClick=${() => picker.current.click()} />
        ${stop
          ? html`<${Button} key="stop" icon="stop" label="Stop" onClick=${stop} />`
          : html`<${Button} key="send" kind="primary" type="submit" icon="send" label="Send" disabled=${isHeld || !text.trim()} />`}
      </div>
      ${note && html`<p class="hint">${note}</p>`}
    <//>
  `;
}
