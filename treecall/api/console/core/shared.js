// A value that lives outside the components, and redraws those that use it when it changes.

import { useLayoutEffect, useState } from "preact/hooks";

export class Shared {
  #listeners = new Set();

  constructor(value) {
    this.value = value;
  }

  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener(value);
  }

  /** This is a hook. */
  use() {
    const [, setSeen] = useState(this.value);
    useLayoutEffect(() => {
      this.#listeners.add(setSeen);
      setSeen(this.value);
      return () => this.#listeners.delete(setSeen);
    }, []);
    return this.value;
  }
}
