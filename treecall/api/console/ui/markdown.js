// Turns Markdown into elements. HTML, images and unsafe links stay the text that they were, and nothing is fetched.

import DOMPurify from "dompurify";
import { Marked } from "marked";

const SAFE_ADDRESS = /^(https?:\/\/|mailto:)/i;
const LONE_MARKER = /^ *(\d+[.)]|[-+*]) *(\n|$)/;
const ALLOWED = {
  ALLOWED_TAGS: "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul".split(" "),
  ALLOWED_ATTR: ["href", "align", "start"],
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
};

const asText = ({ raw }) => raw.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  // A tokenizer that finds nothing leaves its signs to be read as text, and one that returns false leaves them to the
  // library. Markdown would hide a line such as "[note]: late", and take the answer "30." for an empty list.
  tokenizer: { html() {}, tag() {}, def() {}, list: (text) => (LONE_MARKER.test(text) ? undefined : false) },
  // A renderer that returns false leaves the token to the library's own.
  renderer: {
    image: asText,
    link: (token) => !SAFE_ADDRESS.test(token.href) && asText(token),
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

/** Gives the top-level elements. A link to one of the addresses in `unlinked` becomes its text. */
export function elementsOf(text, unlinked = []) {
  const fragment = DOMPurify.sanitize(marked.parse(text), ALLOWED);
  for (const link of fragment.querySelectorAll("a")) {
    if (unlinked.includes(link.getAttribute("href"))) link.replaceWith(...link.childNodes);
    else Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  return [...fragment.children];
}

/** Reads a rendered table as values. A cell is a number only if that number is written in just the same way. */
export function valuesOf(table) {
  const [columns, ...rows] = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
  const value = (text) => (text !== "" && String(Number(text)) === text && Number.isFinite(Number(text)) ? Number(text) : text);
  return { columns, rows: rows.map((row) => row.map(value)) };
}
