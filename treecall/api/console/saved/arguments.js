// The fields in which a person fills in a saved task's arguments.

import { parseIfJson, textOf } from "../core/exact.js";
import { inWords } from "../core/text.js";
import { Field, html } from "../ui/basics.js";

const PREFIX = "argument.";

const usualOf = ({ default: value, relative }) => relative ?? textOf(value);

/** `given` has the values that take the place of the defaults. */
export function ArgumentFields({ task, given = {} }) {
  const field = ([name, argument]) => html`
    <${Field} label=${inWords(name)} hint=${argument.relative && "Write a date as 2027-01-31, or a relative one such as “today -7 days”."}>
      <input name=${PREFIX + name} required defaultValue=${name in given ? textOf(given[name]) : usualOf(argument)} />
    <//>
  `;
  return Object.entries(task.arguments).map(field);
}

/** Picks the arguments out of a form's values. One that is left at its default stays out, and so follows that default. */
export function argumentsIn(values, task) {
  const given = {};
  for (const [name, argument] of Object.entries(task.arguments)) {
    const text = values[PREFIX + name];
    if (text === usualOf(argument)) continue;
    // The server reads a text as the kind of its default. With no default, only JSON can say that it is a number or a list.
    given[name] = usualOf(argument) === "" ? (parseIfJson(text) ?? text) : text;
  }
  return given;
}
