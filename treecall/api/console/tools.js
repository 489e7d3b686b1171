// The catalog: search it, see why a tool ranks where it does, and try a call.

import { isInDoubt, json } from "./api.js";
import { chip, code, el, field, fill } from "./dom.js";
import { indented, stringify } from "./exact.js";
import { guard } from "./guard.js";
import { counted, shortened } from "./text.js";

const LISTED = 100;
const BLANKS = { integer: 0, number: 0, boolean: false, array: [], object: {} };

export async function toolsView(view, { signal }) {
  const query = el("input", { type: "search", "aria-label": "Search the tools", placeholder: "Describe a task, to see which tools it would get" });
  const [summary, found] = [el("p.hint", { role: "status" }), el("ul.items")];
  const panel = el("aside.panel", { "aria-label": "The selected tool" }, el("p.muted", {}, "Select a tool to try it."));
  const form = el("form.bar", { role: "search", onsubmit: (event) => (event.preventDefault(), load()) }, query, el("button.primary", {}, "Search"));
  fill(view, el(".split", {}, el(".main", {}, el("h1", {}, "Tools"), form, summary, found), panel));
  query.focus();
  let asked = 0;

  async function load() {
    const [text, turn] = [query.value.trim(), ++asked];
    summary.textContent = "Searching…";
    const page = await (text ? json("tools/search", { body: { query: text, k: 20 }, signal }) : json(`tools?limit=${LISTED}`, { signal }));
    if (turn !== asked) return;
    const rest = page.total > LISTED ? `; search to find those after the first ${LISTED}` : "";
    const offered = page.data.filter((tool) => tool.offered).length;
    summary.textContent = text ? `The best ${page.data.length}. A run would begin with the ${offered} marked “Offered”.` : counted(page.total, "tool") + rest;
    fill(found, page.data.map((tool) => el("li", {}, entry(tool, page.data[0].score, select))));
  }

  function select(tool, button) {
    for (const other of found.querySelectorAll("button")) other.ariaCurrent = other === button ? "true" : null;
    const close = () => (panel.classList.remove("open"), button.focus());
    fill(panel, trial(tool, query.value, close)).classList.add("open");
    panel.onkeydown = (event) => {
      if (event.key === "Escape") close();
    };
    panel.querySelector("textarea").focus();
  }
  await load();
}

function entry(tool, best, select) {
  // A score is a logarithm, so this is the tool's weight beside the best one's.
  const rank = tool.reason && el("small.rank", {}, el("meter", { value: Math.exp(tool.score - best), "aria-label": "Match" }), tool.reason);
  const about = el("small", {}, tool.description.split("\n")[0] || `${tool.method} ${tool.path}`);
  const text = el("span.text", {}, el("code", {}, el("strong", {}, tool.name)), about, rank);
  const marks = el("span.marks", {}, tool.offered && chip("Offered", "good"), tool.is_write && chip("Write", "write"), chip(tool.source));
  return el("button.item", { onclick: (event) => select(tool, event.currentTarget) }, text, marks);
}

function trial(tool, question, close) {
  const { properties = {}, required = [] } = tool.parameters;
  const blank = Object.fromEntries(required.map((name) => [name, properties[name]?.enum?.[0] ?? BLANKS[properties[name]?.type] ?? ""]));
  const given = el("textarea.mono", { rows: Math.min(required.length + 3, 12), spellcheck: "false", "aria-label": "Arguments" }, stringify(blank, 2));
  const result = el("div", { "aria-live": "polite" });
  const button = el("button.primary", {}, tool.is_write ? "Send the write" : "Call");
  const call = async () => {
    try {
      JSON.parse(given.value);
    } catch (error) {
      return fill(result, el("p.warning", {}, `The arguments are not JSON: ${error.message}`));
    }
    fill(result, el("p.muted", {}, "Calling…"));
    try {
      // As typed, since parsing would round a long id.
      const body = `{"question": ${JSON.stringify(question)}, "arguments": ${given.value}}`;
      const { ok, status, observation } = await json(`tools/${encodeURIComponent(tool.name)}/call`, { body });
      fill(result, field(["What a model would see ", chip(String(status ?? "No reply"), ok ? "good" : "bad")], code(indented(observation))));
    } catch (error) {
      const doubt = tool.is_write && isInDoubt(error) ? " The write may have been carried out. Check before you send it again." : "";
      const connect = [`Connect your ${tool.source} account first. `, el("a", { href: "#/account" }, "Your accounts")];
      fill(result, el("p.warning", {}, error.code === "sign_in_needed" ? connect : error.message + doubt));
    }
  };
  if (tool.is_write) guard(button, [[button, call]]);
  else button.onclick = (event) => event.detail > 1 || call();
  const note = tool.is_write ? "This changes something. It is sent only under “writes: allow”." : "";
  return [
    el(".bar", {}, el("h2", {}, tool.name), el("button.close", { onclick: close }, "Close")),
    el("p", {}, el("code", {}, `${tool.method} ${tool.path}`)),
    tool.description && el("p.prose.muted", {}, shortened(tool.description, 1000)),
    field("Arguments", given),
    el(".bar", {}, el("span.hint", {}, note), button),
    result,
    el("details", {}, el("summary", {}, "Its schema"), code(stringify(tool.parameters, 2))),
  ];
}
