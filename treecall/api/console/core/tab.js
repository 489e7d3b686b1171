// What the console keeps until the tab closes: the key, the caller's own credentials, unsent text and ticks.

export const recall = (name) => JSON.parse(sessionStorage.getItem(`treecall.${name}`));

/** Null forgets it. */
export function keep(name, value) {
  if (value === null) sessionStorage.removeItem(`treecall.${name}`);
  else sessionStorage.setItem(`treecall.${name}`, JSON.stringify(value));
}

export function forgetAll() {
  for (const name of Object.keys(sessionStorage)) {
    if (name.startsWith("treecall.")) sessionStorage.removeItem(name);
  }
}
