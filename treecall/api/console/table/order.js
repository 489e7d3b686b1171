// Filters and sorts a table's rows, without moving them: an order is a list of their indexes.

import { isLongInteger, textOf } from "../core/exact.js";

const collator = new Intl.Collator([], { numeric: true });

export const isNumber = (value) => typeof value === "number" || isLongInteger(value);
const isBlank = (value) => value === null || value === undefined || value === "";

/** Says whether a column has numbers, and nothing else but blanks. */
export const hasNumbers = (rows, column) => rows.some((row) => isNumber(row[column])) && rows.every((row) => isNumber(row[column]) || isBlank(row[column]));

/** Gives each row as one text in lower case, which is what a filter looks through. */
export const searchable = (rows) => rows.map((row) => row.map(textOf).join("\n").toLowerCase());

/** A row has to have every word. */
export function filtered(order, texts, filter) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return order.filter((index) => words.every((word) => texts[index].includes(word)));
}

/** `sign` is 1 for ascending and -1 for descending. Blanks come last either way. */
export function sorted(rows, { column, sign }) {
  const isNumeric = hasNumbers(rows, column);
  const keys = rows.map(({ [column]: value }) => {
    if (isBlank(value)) return null;
    if (!isNumeric) return textOf(value);
    return isLongInteger(value) ? BigInt(textOf(value)) : value;
  });
  const compare = isNumeric ? (a, b) => (a > b) - (a < b) : collator.compare;
  return [...rows.keys()].sort((a, b) => {
    if (keys[a] === null || keys[b] === null) return (keys[a] === null) - (keys[b] === null);
    return sign * compare(keys[a], keys[b]);
  });
}
