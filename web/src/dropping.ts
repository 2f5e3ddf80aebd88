// Files that the user drops on the page.
import { byId } from "./dom";

/** `onEditor` says where they fell. */
export function acceptDrops(take: (files: File[], onEditor: boolean) => void) {
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") === true;
  const root = document.documentElement;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    root.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) root.classList.remove("dropping");
  });
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    root.classList.remove("dropping");
    take([...event.dataTransfer!.files], byId("source").contains(event.target as Node));
  });
}

/** The path by which a scenario's table names a file, which a browser gives without its folder. */
export function pathInScenario(text: string, name: string) {
  const paths = [...text.matchAll(/\bfile\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)')/g)].map(
    (match) => match[1] ?? match[2],
  );
  return paths.find((path) => path.split("/").at(-1) === name);
}
