// Finds the parts of a full reply that the model did not see.
//
// A shortened reply is laid out anew, so the two cannot be compared as texts. A value counts as seen if it and its
// field's name are both in what the model saw. Common values such as `true` are everywhere, so a record also counts as
// cut if none of the values that only it has is there.

import { parseIfJson, stringify, textOf } from "../core/exact.js";

const isNested = (value) => typeof value === "object" && value !== null;
const leavesOf = (value) => (isNested(value) ? Object.values(value).flatMap(leavesOf) : [value]);
const LEAST_START = 12;

/** Gives the reply as pieces of `text`, each of which `isCut` or is not. JSON is indented. */
export function piecesOf(reply, seen) {
  const value = parseIfJson(reply);
  const pieces = [];
  function add(text, isCut) {
    if (pieces.at(-1)?.isCut === isCut) pieces.at(-1).text += text;
    else if (text) pieces.push({ text, isCut });
  }
  if (isNested(value)) addJson(value, seen, add);
  else for (const line of reply.split(/(?<=\n)/)) addText(line, seenStart(line.trimEnd(), seen), add);
  return pieces;
}

/** Gives the length of the longest start of `text` that the model saw. A few letters could be there by chance. */
function seenStart(text, seen) {
  if (seen.includes(text.trim())) return Infinity;
  let length = LEAST_START - 1;
  while (length < text.length && seen.includes(text.slice(0, length + 1))) length += 1;
  return length < LEAST_START ? 0 : length;
}

function addText(text, seenLength, add) {
  if (seenLength > 0) add(text.slice(0, seenLength), false);
  if (seenLength < text.length) add(text.slice(seenLength), true);
}

function addJson(whole, seen, add) {
  const counts = Map.groupBy(leavesOf(whole), (leaf) => leaf);
  const words = new Set(seen.match(/-?\d+(?:\.\d+)?(?!\w)|\w+/g));
  function isSeen(leaf) {
    const text = typeof leaf === "string" ? textOf(leaf) : String(leaf);
    if (/^(-?\d+(\.\d+)?|\w+)$/.test(text)) return words.has(text);
    const found = seen.indexOf(text);
    return found >= 0 ? !/\w\w/.test(text.slice(-1) + (seen[found + text.length] ?? "")) : seen.includes(stringify(text));
  }
  function isRecordSeen(record) {
    const own = leavesOf(record).filter((leaf) => counts.get(leaf).length === 1);
    // One number could be there as a count, so without a text it takes most of them.
    const texts = own.filter((leaf) => typeof leaf === "string" && isSeen(leaf));
    return own.length === 0 || texts.length > 0 || own.filter(isSeen).length * 2 > own.length;
  }

  function write(value, lead, end, depth, isCut) {
    const indent = "  ".repeat(depth);
    if (!isNested(value) || !Object.keys(value).length) {
      const line = `${indent}${lead}${stringify(value)}${end}\n`;
      if (isCut || isNested(value) || isSeen(value)) return add(line, isCut);
      const start = typeof value === "string" ? Math.min(seenStart(stringify(value), seen), line.length) : 0;
      return addText(line, start && indent.length + lead.length + start, add);
    }
    const [isList, entries] = [Array.isArray(value), Object.entries(value)];
    add(`${indent}${lead}${isList ? "[" : "{"}\n`, isCut);
    entries.forEach(([name, inner], at) => {
      const isGone = isCut || (isList ? isNested(inner) && !isRecordSeen(inner) : !seen.includes(name));
      write(inner, isList ? "" : `${stringify(name)}: `, at < entries.length - 1 ? "," : "", depth + 1, isGone);
    });
    add(`${indent}${isList ? "]" : "}"}${end}\n`, isCut);
  }
  write(whole, "", "", 0, false);
}
