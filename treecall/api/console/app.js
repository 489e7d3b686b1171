// Picks the view by the address, and shows whatever goes wrong in one place.

import { askForKey, hasKey } from "./api.js";
import { runView } from "./run.js";
import { homeView, runsView } from "./runs.js";
import { toolsView } from "./tools.js";

const view = document.getElementById("view");
const problem = document.getElementById("problem");
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  problem.hidden = true;
  view.replaceChildren();
  view.focus({ preventScroll: true });
  const [, page = "", id, node] = location.hash.split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${page}` ? "page" : null;
  }
  document.title = "treecall";
  if (page === "runs" && id) await runView(view, id, Number(node) || null, leaving.signal);
  else await ({ runs: runsView, tools: toolsView }[page] ?? homeView)(view, leaving.signal);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name === "AbortError") return;
  problem.textContent = event.reason.message;
  problem.hidden = false;
});
addEventListener("click", () => (problem.hidden = true), { capture: true });
addEventListener("hashchange", route);

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
};
const key = document.getElementById("key");
key.hidden = !hasKey();
key.onclick = async () => (await askForKey()) && route();

route();
