// JSON whose long integers keep their digits. JavaScript's own numbers would round an id such as 1234567890123456789.

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
const VALUES = new RegExp(`${STRING}|-?\\d[\\d.eE+-]*`, "g");
const TOKENS = new RegExp(`${STRING}|\\{\\s*\\}|\\[\\s*\\]|[{}[\\],:]|\\s+`, "g");
// Random, so that no text from an API can pass for a number.
const MARK = `integer${crypto.getRandomValues(new Uint32Array(3)).join("")}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** A long integer becomes a marked string, which `stringify` writes as the number again. */
export function parse(text) {
  const marked = (value) => (/^-?\d{16,}$/.test(value) ? `"${MARK}${value}"` : value);
  return JSON.parse(/\d{16}/.test(text) ? text.replace(VALUES, marked) : text);
}

/** Gives undefined for a text that is not JSON. */
export function parseIfJson(text) {
  // A failed parse is slow, and a long plan has thousands of plain words.
  if (!/^\s*([[{"\d-]|(true|false|null)\s*$)/.test(text)) return undefined;
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export const isLongInteger = (value) => typeof value === "string" && value.startsWith(MARK);

/** Gives a text as it is, null as no text, and any other value as JSON. */
export function textOf(value) {
  if (typeof value === "string") return isLongInteger(value) ? value.slice(MARK.length) : value;
  return typeof value === "object" && value !== null ? stringify(value) : String(value ?? "");
}

/** Gives a value as a cell shows it: a list of plain texts or numbers loses JSON's brackets and quotes. */
export function cellText(value) {
  const isPlain = (one) => typeof one === "number" || (typeof one === "string" && one.trim() !== "" && !one.includes(","));
  return Array.isArray(value) && value.every(isPlain) ? value.map(textOf).join(", ") : textOf(value);
}

export const stringify = (value, indent) => JSON.stringify(value, null, indent).replace(MARKED, "$1");

/** Indents JSON without parsing its values. Any other text stays as it is. */
export function indented(text) {
  if (parseIfJson(text) === undefined) return text;
  let depth = 0;
  const line = () => "\n" + "  ".repeat(Math.min(depth, 40));
  return text.replace(TOKENS, (token) => {
    if (token === "{" || token === "[") return (depth += 1), token + line();
    if (token === "}" || token === "]") return (depth -= 1), line() + token;
    return token === "," ? token + line() : token === ":" ? ": " : token.trim() && token;
  });
}
