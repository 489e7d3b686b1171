// Who is signed in, the sources that they have connected, and the credentials that they bring themselves.

import { json, pause } from "./api.js";
import { chip, draw, el, fill, outwardLink } from "./dom.js";
import { fetchMe, nameOf, signOut } from "./me.js";
import { keep, recall } from "./tab.js";

const POLL = 2000;
const LONGEST_VALUE = 16_384;

export async function accountView(view, { me, signal }) {
  const accounts = el("ul.items");
  const section = (title, text, content) => el("section.group", {}, el("h2", {}, title), el("p.hint", {}, text), content);
  fill(
    view,
    el(
      ".column",
      {},
      el("h1", {}, "Account"),
      identity(me),
      me.accounts.length > 0 && section("Connected accounts", "Your runs use these sources as you.", accounts),
      me.headers.length > 0 && section("Your own credentials", "They are kept until you close this tab, and sent as headers with each request.", headerForm(me.headers)),
    ),
  );

  async function refresh(poll) {
    Object.assign(me, await fetchMe({ signal, poll }));
    show();
  }

  function show() {
    const disconnect = async (source) => {
      await json(`accounts/${encodeURIComponent(source)}`, { method: "DELETE", repeatable: true });
      await refresh(false);
    };
    draw(accounts, me.accounts.map(({ source, connected }) => [source, connected]), () => me.accounts.map((one) => account(one, disconnect)));
    // Each fetch brings new links, and old ones expire.
    me.accounts.forEach(({ url }, at) => accounts.children[at].querySelector("a")?.setAttribute("href", url));
  }

  // An account is connected in another tab.
  for (show(); me.accounts.length > 0; await pause(POLL, signal)) await refresh(true);
}

function identity(me) {
  if (me.key === null) return el("p.muted", {}, "This service has no keys, so everybody who can reach it shares its runs and accounts.");
  const rights = [me.may_write ? "may write" : "may only read", me.may_write && (me.may_approve ? "may approve" : "may not approve"), me.is_admin && "administrator"];
  const about = [me.person ? `Signed in through ${me.key}` : "API key", ...rights].filter(Boolean).join(" · ");
  const text = el("span.text", {}, el("strong", {}, nameOf(me)), el("small", {}, about));
  return el(".items", {}, el(".item.still", {}, text, el("button", { onclick: signOut }, "Sign out")));
}

function account({ source, connected, url }, disconnect) {
  const action = connected ? el("button", { onclick: () => disconnect(source) }, "Disconnect") : outwardLink(url, "Connect");
  const state = connected ? chip("Connected", "good") : chip("Not connected");
  return el("li.item.still", {}, el("span.text", {}, el("strong", {}, source)), state, action);
}

function headerForm(names) {
  const saved = el("span.hint", { role: "status" });
  const inputs = names.map((name) => {
    const input = el("input", { type: "password", name, autocomplete: "off", pattern: "[ -~]*", title: "Printable ASCII only", maxlength: LONGEST_VALUE });
    input.value = recall("headers")?.[name] ?? "";
    if (name.toLowerCase() === "authorization") input.placeholder = "The whole value, such as Bearer TOKEN";
    return input;
  });
  const onsubmit = (event) => {
    event.preventDefault();
    keep("headers", Object.fromEntries(inputs.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value)));
    saved.textContent = "Saved for this tab.";
  };
  const fields = inputs.map((input) => el("label.field", {}, el("code", {}, input.name), input));
  return el("form.card", { onsubmit, oninput: () => (saved.textContent = "") }, fields, el(".bar", {}, saved, el("button.primary", {}, "Save")));
}
