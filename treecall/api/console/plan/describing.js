// Works out what to say of a write: what it does, to which record, and with which values.
// A write that waits and its effect afterwards have the same fields, so both are described here.

import { parseIfJson, stringify, textOf } from "../core/exact.js";
import { inWords } from "../core/text.js";

const ROUTINE_HEADERS = ["accept", "content-type", "if-match", "idempotency-key"];
/** This part of a path is the same for a whole API, and says nothing of a record. */
export const API_ROOT = /^\/((api|rest|v[\d.]+)\/)*/;
const EMPTY = "(empty)";

const descriptions = new WeakMap();

/** Gives the first sentence of what an operation's document says of it. The rest is for programmers. */
export const actionIn = (summary) => summary.replace(/(?<=\p{L}{2})\.(\s+\p{Lu}.*)?$/su, "");
export const actionOf = ({ summary, tool }) => actionIn(summary) || inWords(tool);

/** Drops JSON's quotes and brackets, unless the value could then be taken for another. */
function forPeople(text) {
  const value = parseIfJson(text);
  const isPlain = (one) => typeof one === "string" && /^[^\s(](.*\S)?$/s.test(one) && parseIfJson(textOf(one)) === undefined;
  if (value === null || (Array.isArray(value) && value.length === 0)) return EMPTY;
  if (Array.isArray(value) && value.every((one) => isPlain(one) && !one.includes(","))) return value.join(", ");
  return isPlain(value) ? value : text;
}

function addressOf(request) {
  const [, path = "", query = ""] = request?.url.match(/^(?:[a-z]+:\/\/[^/]*)?([^?]*)\??(.*)$/is) ?? [];
  return { path, query: [...new URLSearchParams(query)] };
}

const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function bodyOf({ request }) {
  if (!request?.body) return [];
  const value = parseIfJson(request.body);
  return isRecord(value) ? Object.entries(value).map(([field, own]) => [field, stringify(own)]) : [["Content", request.body]];
}

/** Gives the values of a body that none of the `changed` fields stands for. It looks inside an envelope. */
function unchanged(value, changed) {
  if (!isRecord(value)) return [];
  const has = (one) => isRecord(one) && Object.entries(one).some(([field, own]) => changed.has(field) || has(own));
  return Object.entries(value).flatMap(([field, own]) => {
    if (changed.has(field)) return [];
    return has(own) ? unchanged(own, changed) : [[field, stringify(own)]];
  });
}

/**
 * Gives the `names` of the records in the write's address, the outermost first, and its `fields`. `others` is a text
 * with what an update sends beside its changes: values that stay the same, but also a password or a flag, which no
 * record shows.
 */
export function describe(write) {
  if (!descriptions.has(write)) descriptions.set(write, descriptionOf(write));
  return descriptions.get(write);
}

function descriptionOf(write) {
  const { path, query } = addressOf(write.request);
  const body = bodyOf(write);
  const isOfField = ({ argument }) => [...body, ...query].some(([field]) => field === argument.split(/[.[]/)[0]);
  const inAddress = write.names.filter((one) => !isOfField(one));

  function given([field, text]) {
    const names = write.names.filter(({ argument }) => argument === field).map(({ name, id }) => `${name} (${id})`);
    const isNamed = names.length === [parseIfJson(text)].flat().length && names.length > 0;
    return { field, after: isNamed ? names.join(", ") : forPeople(text) };
  }
  const changes = write.changes.map(({ field, before, after }) => ({ field, before: forPeople(before), after: forPeople(after) }));
  const headers = Object.entries(write.request?.headers ?? {}).filter(([name]) => !ROUTINE_HEADERS.includes(name.toLowerCase()));
  const changed = new Set(changes.map(({ field }) => field.split(".")[0]));
  const others = changes.length ? unchanged(parseIfJson(write.request?.body ?? ""), changed).map(given) : [];
  return {
    path,
    names: inAddress,
    others: others.map(({ field, after }) => `${field}: ${after}`).join("; "),
    fields: [...(changes.length ? changes : body.map(given)), ...query.map(given), ...headers.map(given)],
  };
}

/**
 * Gives the `name` and the `id` of a described write's record, or its address if no name is known. `place` is where a
 * named record lies, such as repos/acme/billing/issues, and is empty if that is only the name of a list.
 */
export function recordOf({ path, names }) {
  const { id = "" } = names.at(-1) ?? {};
  const name = names.map((one) => one.name || one.id).join(" › ") || path;
  // What follows the last known id may name a record too, as in /issues/7/labels/3, so it must not be hidden.
  const segment = `/${id.split("/").at(-1)}/`;
  const at = names.length ? `${path}/`.lastIndexOf(segment) : -1;
  const rest = at < 0 ? "" : path.slice(at + segment.length - 1);
  const place = path.slice(0, Math.max(at, 0)).replace(API_ROOT, "");
  const shownId = /^\d+$/.test(id) ? `#${id}` : id;
  return { name, id: `${name.endsWith(id) ? "" : shownId} ${rest}`.trim(), place: place.includes("/") ? place : "" };
}

export const changeInWords = ({ before, after }) => (before === undefined ? after : `${before} → ${after}`);
