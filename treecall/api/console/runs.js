// Past runs. The filters and the page are in the address, so Back and a reload come to the same place.

import { json } from "./api.js";
import { chip, el, fill, redraw } from "./dom.js";
import { statusChip, statuses } from "./status.js";
import { keep } from "./tab.js";
import { counted, number, seconds, shortened, when } from "./text.js";

const PAGE = 25;
const LAST_PAGE = 1_000_000;
const TYPING = 300;

export async function runsView(view, { query, signal }) {
  const menu = (name, label, choices) => {
    const options = choices.map(([value, text]) => el("option", { value, selected: value === query.get(name) }, text));
    return el("select", { name, "aria-label": label, onchange: () => load(1) }, options);
  };
  let [asked, typing] = [0, 0];
  const oninput = () => (clearTimeout(typing), (typing = setTimeout(load, TYPING, 1)));
  const form = el(
    "form.bar",
    { role: "search", onsubmit: (event) => (event.preventDefault(), load(1)) },
    el("input", { type: "search", name: "q", value: query.get("q"), maxlength: 500, "aria-label": "Search the runs", placeholder: "Words in the task", oninput }),
    menu("status", "Status", [["", "Any status"], ...statuses]),
    menu("rating", "Rating", [["", "Any rating"], ["good", "Marked good"], ["bad", "Marked bad"]]),
  );
  // Remembers the row by which the list was left.
  const body = el(".listing", { onclick: ({ target }) => history.replaceState({ row: target.closest("a")?.hash }, "") });
  fill(view, el(".column", {}, el("h1", {}, "Runs"), form, body));

  async function load(page) {
    clearTimeout(typing);
    signal.throwIfAborted();
    const [turn, offset] = [++asked, (page - 1) * PAGE];
    const filters = [...new FormData(form)].filter(([, value]) => value.trim());
    const place = new URLSearchParams(page > 1 ? [...filters, ["page", page]] : filters);
    history.replaceState(null, "", place.size ? `#/runs?${place}` : "#/runs");
    keep("list", location.hash);
    const { data, total } = await json(`runs?${new URLSearchParams([...filters, ["limit", PAGE], ["offset", offset]])}`, { signal });
    if (turn !== asked) return;
    const pages = Math.max(Math.ceil(total / PAGE), 1);
    if (page > pages) return load(pages);
    const to = (label, other) => el("button", { disabled: other < 1 || other > pages, "data-focus": label, onclick: () => load(other) }, label);
    const range = el("span.hint", {}, `${number(offset + 1)} to ${number(offset + data.length)} of ${number(total)}`);
    const pager = pages > 1 && el(".bar", {}, range, to("Newer", page - 1), to("Older", page + 1));
    redraw(body, total ? [pager, runList(data)] : el("p.muted", {}, filters.length ? "No run matches." : "There are none yet."));
  }

  const row = history.state?.row;
  await load(Math.min(Math.max(parseInt(query.get("page")) || 1, 1), LAST_PAGE));
  [...body.querySelectorAll("a")].find((link) => link.hash === row)?.focus();
}

export function runList(runs) {
  const row = (run) => {
    const facts = [when(run.created), run.continues && "follow-up", run.planner, counted(run.nodes.length, "step"), seconds(run.seconds)];
    const rating = run.rating && chip(`Marked ${run.rating}`, run.rating);
    const text = el("span.text", {}, el("strong", {}, shortened(run.input)), el("small", {}, facts.filter(Boolean).join(" · ")));
    return el("li", {}, el("a.item", { href: `#/runs/${run.id}` }, text, el("span.marks", {}, rating, statusChip(run))));
  };
  return el("ul.items", {}, runs.map(row));
}
