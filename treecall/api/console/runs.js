// A new task, and the past runs.

import { json } from "./api.js";
import { chip, counted, el, fill, number, redraw, seconds, statusChip, statuses } from "./dom.js";

const PAGE = 25;

export async function homeView(view, signal) {
  const task = el("textarea", { rows: 3, required: true, "aria-label": "Task", placeholder: "Describe a task…" });
  const planner = el("select", { "aria-label": "Planner" }, el("option", { value: "" }, "Default planner"));
  const start = el("button.primary", {}, "Run");
  const form = el("form.composer", {}, task, el(".bar", {}, planner, el("span.hint", {}, "Enter runs it"), start));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (start.disabled) return;
    start.disabled = true;
    try {
      const body = { input: task.value, planner: planner.value || null, background: true };
      location.hash = `#/runs/${(await json("runs", { body })).id}`;
    } finally {
      start.disabled = false;
    }
  };
  task.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const recent = el("section");
  fill(view, el(".column.home", {}, el("h1", {}, "What should be done?"), form, recent));
  task.focus();

  const [models, page] = await Promise.all([json("models", { signal }), json("runs?limit=6", { signal })]);
  const names = models.data.map((model) => model.id.split("/")[1]).filter((name) => name && name !== "no-tools");
  planner.append(...names.map((name) => el("option", {}, name)));
  if (page.total) fill(recent, el("h2", {}, "Recent runs"), list(page.data));
  task.focus();
}

export async function runsView(view, signal) {
  const options = [["", "Any status"], ...statuses].map(([value, label]) => el("option", { value }, label));
  const filter = el("select", { "aria-label": "Status", onchange: () => load(0) }, options);
  const body = el("div");
  fill(view, el(".column", {}, el(".bar", {}, el("h1", {}, "Runs"), filter), body));

  async function load(offset) {
    const status = filter.value && `&status=${filter.value}`;
    const { data, total } = await json(`runs?limit=${PAGE}&offset=${offset}${status}`, { signal });
    const turn = (label, to) =>
      el("button", { disabled: to < 0 || to >= total, "data-focus": label, onclick: () => load(to) }, label);
    const place = el("span.hint", {}, `${number(offset + 1)} to ${number(offset + data.length)} of ${number(total)}`);
    const pager = total > PAGE && el(".bar", {}, place, turn("Newer", offset - PAGE), turn("Older", offset + PAGE));
    redraw(body, total ? [list(data), pager] : el("p.muted", {}, "There are none."));
  }
  await load(0);
}

function list(runs) {
  const row = (run) => {
    const when = new Date(run.created * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const facts = [when, run.planner, counted(run.nodes.length, "step"), seconds(run.seconds)].join(" · ");
    const rating = run.rating && chip(`Marked ${run.rating}`, run.rating);
    const text = el("span.text", {}, el("strong", {}, run.input.slice(0, 300)), el("small", {}, facts));
    return el("li", {}, el("a.item", { href: `#/runs/${run.id}` }, text, rating, statusChip(run.status)));
  };
  return el("ul.items", {}, runs.map(row));
}
