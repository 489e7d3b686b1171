// Numbers, times and requests, as text.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);
export const when = (time) => new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const shortened = (text, most = 300) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** What a person approves must not be able to hide or reorder a part of itself. */
export const visible = (text) => text.replace(/(?![\n\t])[\p{Cf}\p{Cc}]/gu, (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`);

export function requestText({ method, url, headers, body, credentials }) {
  const lines = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  lines.push(...credentials.map((place) => `(credentials: ${place})`));
  return visible([...lines, ...(body === null ? [] : ["", body])].join("\n"));
}
