// Light or dark: the system's choice, until the user makes one.
import { byId } from "./dom";

const key = "stepwell:theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

export const isDark = () => root.dataset.theme === "dark";

export function startTheme(changed: () => void) {
  const show = (dark: boolean) => {
    root.dataset.theme = dark ? "dark" : "light";
    changed();
  };
  let chosen: string | null = null;
  try {
    chosen = localStorage.getItem(key);
  } catch {
    // Storage is switched off.
  }
  show(chosen ? chosen === "dark" : system.matches);
  system.onchange = () => show(system.matches);
  byId("theme").onclick = () => {
    show(!isDark());
    if (isDark() === system.matches) localStorage.removeItem(key);
    else localStorage.setItem(key, root.dataset.theme!);
  };
}
