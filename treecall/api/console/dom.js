// Elements are only ever built from nodes and strings, so nothing that an API or a model says can be markup.

export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Redraws, and gives the focus back to the element with the same `data-focus`. */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  fill(element, ...children);
  if (focused) element.querySelector(`[data-focus="${focused}"]`)?.focus({ preventScroll: true });
}

const drawn = new WeakMap();

/** Redraws only if `content` has changed, so that scrolling, selecting and typing go on. Returns whether it did. */
export function draw(element, content, make) {
  const text = JSON.stringify(content);
  if (drawn.get(element) === text) return false;
  drawn.set(element, text);
  redraw(element, make());
  return true;
}

export const chip = (text, tone = "plain") => el(`span.chip.${tone}`, {}, text);
export const code = (text) => el("pre", { tabindex: 0 }, text);
export const field = (label, ...content) => el("section.field", {}, el("h4", {}, label), content);

/** Opens in a new tab, which gets neither this tab's key nor a way to steer it. */
export const outwardLink = (url, label) => el("a.button.primary", { href: url, target: "_blank", rel: "noopener noreferrer" }, label);
