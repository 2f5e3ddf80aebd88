// Light or dark: the system's choice, until the user makes one.
import { byId } from "./dom";
import { attempt } from "./shelf";

const key = "stepwell:theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

export const isDark = () => root.dataset.theme === "dark";

export function startTheme(changed: () => void) {
  const show = (dark: boolean) => {
    root.dataset.theme = dark ? "dark" : "light";
    changed();
  };
  const chosen = attempt(() => localStorage.getItem(key));
  show(chosen ? chosen === "dark" : system.matches);
  system.onchange = () => show(system.matches);
  byId("theme").onclick = () => {
    show(!isDark());
    attempt(() => localStorage.setItem(key, isDark() === system.matches ? "" : root.dataset.theme!));
  };
}
