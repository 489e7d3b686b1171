// Picks the view by the address, and shows whatever goes wrong in one place.

import { accountView } from "./account.js";
import { conversationView } from "./conversation.js";
import { el, fill } from "./dom.js";
import { homeView } from "./home.js";
import { fetchMe, nameOf } from "./me.js";
import { clearNotices, notify } from "./notices.js";
import { runsView } from "./runs.js";
import { signInView } from "./sign-in.js";
import { recall } from "./tab.js";
import { toolsView } from "./tools.js";

const VIEWS = new Map([["runs", runsView], ["tools", toolsView], ["account", accountView]]);

const view = document.getElementById("view");
let leaving = new AbortController();
let me = null;

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, ...search] = location.hash.split("?");
  const [, page = "", id, node] = path.split("/");
  const loading = el("p.column.muted.loading", {}, "Loading…");
  clearNotices();
  fill(view, loading).focus({ preventScroll: true });
  document.title = "treecall";
  try {
    drawTop(page, id);
    me ??= await fetchMe({ signal });
    drawTop(page, id);
    const open = page === "runs" && id ? conversationView : (VIEWS.get(page) ?? homeView);
    await open(view, { id, node: Number(node) || null, query: new URLSearchParams(search.join("?")), me, signal });
  } catch (error) {
    if (signal.aborted || !loading.isConnected) throw error;
    if (error.status === 401 || (error.status === 403 && !me)) {
      clearNotices();
      drawTop(page, id);
      return signInView(view, { refusal: error, retry: route, signal });
    }
    fill(view, el(".column", {}, el("h1", {}, "This cannot be shown"), el("p.muted", {}, error.message), el(".bar", {}, el("button", { onclick: route }, "Try again"))));
  }
}

function drawTop(page, id) {
  for (const link of document.querySelectorAll("[data-page]")) link.ariaCurrent = link.dataset.page === page ? "page" : null;
  // From a run, the link leads back to the list as it was left.
  document.querySelector('[data-page="runs"]').href = (id && recall("list")) || "#/runs";
  const [who, name] = [document.getElementById("who"), me && nameOf(me)];
  who.hidden = !me || !(name || me.accounts.length || me.headers.length);
  who.ariaLabel = name ? `Account: ${name}` : "Account";
  fill(who, el("b", {}, [...(name || "Account")][0].toUpperCase()), el("span", {}, name || "Account"));
}

// The page stays as it is, since the person may be in the middle of reading or typing.
addEventListener("unauthorized", () => {
  me = null;
  notify("expired", "You are no longer signed in.", el("button.primary", { onclick: route }, "Sign in again"));
});
addEventListener("unhandledrejection", (event) => {
  const { name, status, message } = event.reason;
  if (name === "AbortError" || status !== undefined) event.preventDefault();
  if (name !== "AbortError" && status !== 401) notify("problem", message);
});
addEventListener("click", () => clearNotices("problem"), { capture: true });
addEventListener("hashchange", route);
// Back can bring a page out of the browser's memory, as it was before a sign-out.
addEventListener("pageshow", ({ persisted }) => persisted && ((me = null), route()));

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
};

route();
