// The theme follows the system's until the person switches it.

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

export function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}
