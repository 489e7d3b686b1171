// Writes numbers, times, names and requests for people.

const DAY = 86_400_000;

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);
export const shortened = (text, most = 300) => (text.length > most ? `${text.slice(0, most)}…` : text);

const dateAndTime = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

/** Takes a Unix time or an ISO one, and writes it in the reader's own time zone. */
export const when = (time) => dateAndTime.format(new Date(typeof time === "number" ? time * 1000 : time));

/** Counts the midnights since a Unix time. */
export const daysAgo = (time) => Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time * 1000).setHours(0, 0, 0, 0)) / DAY);

/** Turns the first and the last day that a person has chosen into the API's `since` and `until`. */
export function period({ from, to }) {
  function midnight(day, later) {
    const moment = new Date(`${day}T00:00`);
    moment.setDate(moment.getDate() + later);
    return moment.toJSON();
  }
  return { since: from && midnight(from, 0), until: to && midnight(to, 1) };
}

/** Turns a name such as `edit_ticket` or `editTicket` into "Edit ticket". */
export function inWords(name) {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/[_\-\s]+/g, " ").trim().toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** What a person approves must not be able to hide or reorder a part of itself. */
export const visible = (text) => text.replace(/(?![\n\t])[\p{Cf}\p{Cc}]/gu, (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`);

export function requestText({ method, url, headers, body, credentials }) {
  const lines = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  lines.push(...credentials.map((place) => `(credentials: ${place})`));
  return visible([...lines, ...(body === null ? [] : ["", body])].join("\n"));
}
