// The catalog: search it, see why a tool ranks where it does, and try a call.

import { json } from "./api.js";
import { chip, code, counted, el, field, fill, indented } from "./dom.js";

const LISTED = 100;
const BLANKS = { integer: 0, number: 0, boolean: false, array: [], object: {} };

export async function toolsView(view, signal) {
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
    summary.textContent = text ? `The best ${page.data.length}` : counted(page.total, "tool") + rest;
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
  return el("button.item", { onclick: (event) => select(tool, event.currentTarget) }, text, tool.is_write && chip("Write", "write"), chip(tool.source));
}

function trial(tool, question, close) {
  const { properties = {}, required = [] } = tool.parameters;
  const blank = Object.fromEntries(required.map((name) => [name, properties[name]?.enum?.[0] ?? BLANKS[properties[name]?.type] ?? ""]));
  const given = el("textarea.mono", { rows: Math.min(required.length + 3, 12), spellcheck: "false", "aria-label": "Arguments" }, JSON.stringify(blank, null, 2));
  const result = el("div", { "aria-live": "polite" });
  const onclick = async ({ target }) => {
    try {
      JSON.parse(given.value);
    } catch (error) {
      return fill(result, el("p.warning", {}, `The arguments are not JSON: ${error.message}`));
    }
    target.disabled = true;
    try {
      // As typed, since parsing would round a long id.
      const body = `{"question": ${JSON.stringify(question)}, "arguments": ${given.value}}`;
      const { ok, status, observation } = await json(`tools/${encodeURIComponent(tool.name)}/call`, { body });
      fill(result, field(["What a model would see ", chip(String(status ?? "No reply"), ok ? "good" : "bad")], code(indented(observation))));
    } finally {
      target.disabled = false;
      target.focus();
    }
  };
  const note = tool.is_write ? "This changes something. It is sent only under “writes: allow”." : "";
  return [
    el(".bar", {}, el("h2", {}, tool.name), el("button.close", { onclick: close }, "Close")),
    el("p", {}, el("code", {}, `${tool.method} ${tool.path}`)),
    tool.description && el("p.prose.muted", {}, tool.description.slice(0, 1000)),
    field("Arguments", given),
    el(".bar", {}, el("span.hint", {}, note), el("button.primary", { onclick }, tool.is_write ? "Send the write" : "Call")),
    result,
    el("details", {}, el("summary", {}, "Its schema"), code(JSON.stringify(tool.parameters, null, 2))),
  ];
}
