// A job in a worker of its own, with a bar and Cancel while it lasts.
import { button, byId, fill, make, saveAs, toast } from "./dom";
import { type Engine, withEngine } from "./engine";
import type { Job } from "./protocol";

export async function runWithProgress(engine: Engine, job: Job, place: HTMLElement) {
  const label = make("span", {}, "starting");
  const bar = make("progress", { ariaLabel: "Progress" });
  const row = make(
    "div",
    { className: "progress" },
    label,
    bar,
    button("Cancel", () => engine.stop()),
  );
  engine.onProgress = ({ task, fraction }) => {
    label.textContent = task;
    if (fraction > 0 && fraction <= 1) bar.value = fraction;
    else bar.removeAttribute("value");
  };
  place.append(row);
  try {
    return await engine.ask("job", job);
  } finally {
    row.remove();
  }
}

/** Makes the job's `output`, and saves it as `name` with that extension. */
export function download(name: string, job: Job) {
  fill(byId("toast"), []);
  withEngine((engine) => runWithProgress(engine, job, byId("downloading"))).then(
    ({ output, notes }) => {
      saveAs(`${name}.${job.output}`, output!);
      if (notes.length > 0) toast(notes.join("\n"));
    },
    ({ message }: Error) => message && toast(message, true),
  );
}
