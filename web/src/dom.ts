// Elements. Text is only ever added as text, never as markup.

type Child = Node | string | false | undefined;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: NoInfer<Partial<HTMLElementTagNameMap[Tag]>> = {},
  ...children: Child[]
) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  fill(element, children);
  return element;
}

export function fill(element: Element, children: Child[]) {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** One of index.html's. */
export function byId<Tag extends keyof HTMLElementTagNameMap = "div">(id: string) {
  return document.getElementById(id) as HTMLElementTagNameMap[Tag];
}

export function button(label: string, onclick: () => void, className = "") {
  return make("button", { type: "button", onclick, className }, label);
}

/** Leaves the element alone if it already says so. It is hidden while empty. */
export function say(element: HTMLElement, text: string) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === "";
}

/** Returns whether the options are new. If so, the one chosen stays chosen if it can, and else `fallback` is. */
export function offer(select: HTMLSelectElement, labels: string[], fallback = 0) {
  if (labels.length === select.length && labels.every((label, i) => select.options[i].value === label))
    return false;
  const kept = labels.indexOf(select.value);
  fill(
    select,
    labels.map((label) => new Option(label, label)),
  );
  select.selectedIndex = kept >= 0 ? kept : fallback;
  return true;
}

export function saveAs(name: string, content: Blob) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function chooseFiles(use: (files: File[]) => void, options: { accept?: string; multiple?: boolean }) {
  const input = make("input", { type: "file", ...options });
  input.onchange = () => use([...input.files!]);
  input.click();
}

let toastTimer = 0;

/** A passing message. One that is `lasting` stays until it is closed. */
export function toast(text: string, lasting = false) {
  const box = byId("toast");
  const close = () => fill(box, []);
  fill(box, [make("div", {}, make("span", {}, text), button("Close", close, "quiet"))]);
  clearTimeout(toastTimer);
  if (!lasting) toastTimer = window.setTimeout(close, 6000);
}
