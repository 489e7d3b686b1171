// The HTTP API. The key lasts as long as the tab, and is sent only as a header.

const login = document.getElementById("login");
let asking = null;

export const hasKey = () => sessionStorage.getItem("key") !== null;

export function askForKey(note = "It is kept until you close this tab.") {
  asking ??= new Promise((resolve) => {
    const secret = document.getElementById("secret");
    document.getElementById("login-note").textContent = note;
    login.returnValue = secret.value = "";
    login.onclose = () => {
      asking = null;
      if (login.returnValue) sessionStorage.setItem("key", secret.value.trim());
      document.getElementById("key").hidden = false;
      secret.value = "";
      resolve(Boolean(login.returnValue));
    };
    login.showModal();
  });
  return asking;
}

/** `body` is a value, or JSON that is already text. Rejects with the server's own message. */
export async function send(path, { body, signal, headers = {} } = {}) {
  const key = sessionStorage.getItem("key");
  const response = await fetch(`v1/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { ...headers, "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: typeof body === "string" ? body : JSON.stringify(body),
    signal,
  });
  if (response.status === 401 && (await (key ? askForKey("That key was not accepted.") : askForKey()))) {
    return send(path, { body, signal, headers });
  }
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  const error = new Error(reply?.error?.message ?? `The server answered ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export const json = async (path, options) => (await send(path, options)).json();

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Shows a run as it is, and again whenever its log grows, until it has ended. */
export async function follow(id, show, signal) {
  const path = `runs/${encodeURIComponent(id)}`;
  const refresh = async () => {
    const run = await json(path, { signal });
    show(run);
    return run.status;
  };
  for (let seen = false; !signal.aborted; ) {
    try {
      const status = await refresh();
      seen = true;
      if (status.startsWith("waiting")) await pause(1000); // Somebody else may decide.
      else if (status !== "running") return;
      else {
        const events = (await send(`${path}/events`, { signal })).body.getReader();
        // Events that come meanwhile are read together, so a fast run costs few fetches.
        while (!(await events.read()).done) await Promise.all([refresh(), pause(200)]);
      }
    } catch (error) {
      if (!seen || (error.status < 500 && error.status !== 429)) throw error;
      await pause(2000); // The server may be restarting.
    }
  }
}
