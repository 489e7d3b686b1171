// Elements are only ever built from nodes and strings, so nothing that an API or a model says can be markup.

export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Redraws, and gives the focus back to the element with the same `data-focus`. */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  fill(element, ...children);
  if (focused) element.querySelector(`[data-focus="${focused}"]`)?.focus({ preventScroll: true });
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);
export const chip = (text, tone = "plain") => el(`span.chip.${tone}`, {}, text);
export const code = (text) => el("pre", { tabindex: 0 }, text);
export const field = (label, ...content) => el("section.field", {}, el("h4", {}, label), content);

const STATUSES = {
  running: ["Running", "live"],
  waiting_approval: ["Needs approval", "write"],
  waiting_client: ["Waiting for its client", "plain"],
  completed: ["Completed", "good"],
  incomplete: ["Incomplete", "write"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "plain"],
};
export const statuses = Object.entries(STATUSES).map(([status, [label]]) => [status, label]);
export const statusChip = (status) => chip(...STATUSES[status]);

export function requestText({ method, url, headers, body, credentials }) {
  const lines = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  lines.push(...credentials.map((place) => `(credentials: ${place})`));
  // What a person approves must not be able to hide or reorder a part of itself.
  const visible = (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`;
  return [...lines, ...(body === null ? [] : ["", body])].join("\n").replace(/\p{Cf}/gu, visible);
}

/** Indents JSON without parsing its values, so that long numbers keep their digits. */
export function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const line = () => "\n" + "  ".repeat(Math.min(depth, 40));
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return (depth += 1), token + line();
    if (token === "}" || token === "]") return (depth -= 1), line() + token;
    return token === "," ? token + line() : token === ":" ? ": " : token.trim() && token;
  });
}
