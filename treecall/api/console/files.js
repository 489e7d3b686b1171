// A run's files. A plain link would lack the key, so each is fetched and then saved.

import { send } from "./api.js";
import { el } from "./dom.js";
import { counted, visible } from "./text.js";

export function save(blob, name) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Those that the answer links to. */
const linked = (run) => run.files.filter(({ url }) => run.answer?.includes(`](${url})`));

export function files(run) {
  const button = ({ id, name, bytes }) => {
    const onclick = async () => save(await send(`files/${id}/content`, (response) => response.blob()), name);
    return el("button", { onclick, title: counted(bytes, "byte") }, `Download ${visible(name)}`);
  };
  return linked(run).length > 0 && el(".bar.files", {}, linked(run).map(button));
}

export function withoutLinks(run) {
  const escaped = (name) => name.replace(/[\\[\]<>`*&]/g, "\\$&");
  return linked(run).reduce((text, { name, url }) => text.replaceAll(`[${escaped(name)}](${url})`, () => name), run.answer);
}
