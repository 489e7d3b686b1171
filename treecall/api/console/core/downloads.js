// Saves files. A plain link would lack the key, so each is fetched first.

import { send } from "./api.js";

export function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

export const fetchBlob = (route, options) => send(route, (response) => response.blob(), options);

export async function download(route, name, options) {
  save(await fetchBlob(route, options), name);
}
