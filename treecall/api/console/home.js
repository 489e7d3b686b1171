// A new task.

import { json } from "./api.js";
import { composer } from "./composer.js";
import { el, fill } from "./dom.js";
import { missingCredentials } from "./me.js";
import { runList } from "./runs.js";
import { keep } from "./tab.js";

export async function homeView(view, { me, signal }) {
  const planner = el("select", { "aria-label": "Planner" }, el("option", { value: "" }, "Default planner"));
  const started = (run) => {
    keep(`planner.${run.conversation}`, planner.value || null);
    location.hash = `#/runs/${run.id}`;
  };
  const task = composer({ name: "new", label: "Task", verb: "Run", rows: 3, extra: planner, fields: () => ({ planner: planner.value || null }), started, signal });
  task.update({ placeholder: "Describe a task…", note: "Enter runs it" });
  const missing = missingCredentials(me);
  const reminder = missing.length > 0 && el("p.hint", {}, `Some tools need your own credentials (${missing.join(", ")}). `, el("a", { href: "#/account" }, "Add them"));
  const recent = el("section");
  fill(view, el(".column.home", {}, el("h1", {}, "What should be done?"), task.form, reminder, recent));
  task.focus();

  const page = await json("runs?limit=6", { signal, poll: true });
  if (page.total) fill(recent, el("h2", {}, "Recent runs"), runList(page.data));
  const models = await json("models", { signal, poll: true });
  const names = models.data.map((model) => model.id.split("/")[1]).filter((name) => name && name !== "no-tools");
  planner.append(...names.map((name) => el("option", {}, name)));
}
