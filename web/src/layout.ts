// The tabs, the editor's width, and the dialogs' common behaviour.
import { byId, fill, make } from "./dom";

/** Returns a function that selects one. */
export function makeTabs(ids: string[], selected: (id: string) => void) {
  const select = (id: string) => {
    for (const tab of tabs) {
      tab.ariaSelected = `${tab.name === id}`;
      tab.tabIndex = tab.name === id ? 0 : -1;
    }
    selected(id);
  };
  const tabs = ids.map((id, i) => {
    const tab = make(
      "button",
      { role: "tab", name: id, onclick: () => select(id) },
      id[0].toUpperCase() + id.slice(1),
    );
    tab.setAttribute("aria-controls", id);
    tab.onkeydown = (event) => {
      const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!way) return;
      event.preventDefault();
      tabs.at((i + way) % tabs.length)!.focus();
    };
    return tab;
  });
  fill(byId("tabs"), tabs);
  return select;
}

export function startLayout() {
  const divider = byId("divider");
  const setWidth = (pixels: number) => {
    const percent = Math.round(Math.max(20, Math.min(65, (100 * pixels) / innerWidth)));
    document.body.style.setProperty("--side", `${percent}%`);
    divider.ariaValueNow = `${percent}`;
  };
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) =>
    divider.hasPointerCapture(pointerId) && setWidth(clientX);
  divider.onkeydown = (event) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!way) return;
    event.preventDefault();
    setWidth(divider.offsetLeft + (way * innerWidth) / 25);
  };

  const present = byId("present");
  present.onclick = () => (present.ariaPressed = `${document.body.classList.toggle("presenting")}`);
  byId("show-help").onclick = () => byId<"dialog">("help").showModal();
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector<HTMLElement>(".close")!.onclick = () => dialog.close();
    dialog.onpointerdown = ({ target }) => target === dialog && dialog.close();
  }
}

/** Whether the focused element has a use of its own for this key. */
export function isTaken({ target, key, ctrlKey, metaKey, altKey, defaultPrevented }: KeyboardEvent) {
  const element = target as Element;
  const typing = element.closest("dialog, select, .cm-editor, input:not([type=checkbox], [type=range])");
  const pressing = key === " " && element.matches("button, summary, [type=checkbox]");
  const sliding = key.length > 1 && element.matches("[type=range]");
  return ctrlKey || metaKey || altKey || defaultPrevented || typing !== null || pressing || sliding;
}
