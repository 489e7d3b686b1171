// Works out the widths of a table's columns from a sample of its rows, so that they hold still while it scrolls.

import { textOf } from "../core/exact.js";

const SAMPLE = 100;
const PADDING = 26;
const ARROW = 14;
const WIDEST = 520;

const ruler = document.createElement("canvas").getContext("2d");

/** Gives the tracks of a CSS grid, and the least width that they need, both as CSS. */
export function widthsOf(columns, rows) {
  ruler.font = `500 13.5px ${getComputedStyle(document.body).fontFamily}`;
  const measure = (value) => ruler.measureText(textOf(value).slice(0, 100)).width;
  const sample = rows.length > 2 * SAMPLE ? [...rows.slice(0, SAMPLE), ...rows.slice(-SAMPLE)] : rows;
  const widths = columns.map(({ name, extra = 0 }, at) => {
    const longest = sample.map((row) => textOf(row[at])).sort((a, b) => b.length - a.length).slice(0, 5);
    return Math.min(Math.ceil(Math.max(measure(name) + ARROW, ...longest.map((text) => measure(text) + extra))) + PADDING, WIDEST);
  });
  // A column that is wider than the style sheet's --firm gives way before the table scrolls sideways.
  const least = widths.map((width, at) => (columns[at].isNarrow ? `${width}px` : `min(${width}px, var(--firm))`));
  return {
    tracks: widths.map((width, at) => (columns[at].isNarrow ? least[at] : `minmax(${least[at]}, ${width}fr)`)).join(" "),
    least: least.join(" + "),
  };
}
