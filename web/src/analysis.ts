// The tab of one command: its form, and its report, which follows the scenario while the tab is open.
import { button, chooseFiles, fill, make, offer, saveAs, toast } from "./dom";
import { Easel } from "./easel";
import { Engine } from "./engine";
import { type Field, type Form, under } from "./forms";
import { fileName } from "./packing";
import { download, runWithProgress } from "./progress";
import type { Choices, DataFile, Figure, Job, Lesson, Order, Report, Scenario } from "./protocol";
import { elementOf } from "./report";

const automatic = "automatic";
const settleMs = 250;

export class Analysis {
  readonly element: HTMLElement;
  /** The programs' output, for `identify`. */
  printouts: DataFile[] = [];
  private readonly method = make("select");
  private readonly inputs: (HTMLInputElement | HTMLSelectElement)[];
  private readonly typedIn = new Set<Element>();
  private readonly progress = make("div");
  private readonly result = make("div", { className: "report" });
  private shown?: { lesson: Lesson; scenario: Scenario };
  private results: string[] = [];
  private engine?: Engine;
  private painters: (() => void)[] = [];
  private timer = 0;

  constructor(
    readonly form: Form,
    private readonly page: { watch: (choices: Choices) => void; identify: (files: File[]) => void },
  ) {
    const labelled = (label: string, input: HTMLElement, className = "") =>
      make("label", { className }, make("span", {}, label), input);
    this.inputs = form.fields.map(({ options, hint }) =>
      options
        ? make("select")
        : make("input", { placeholder: hint, spellcheck: false, autocapitalize: "off" }),
    );
    const fields = make(
      "form",
      {},
      form.command === "identify" &&
        button("Choose files…", () => chooseFiles(page.identify, { multiple: true }), "primary"),
      form.picksRun && labelled("Method", this.method),
      ...form.fields.map(({ label, start }, i) => labelled(label, this.inputs[i], start ? "wide" : "")),
      make("button", {}, "Run"),
    );
    fields.oninput = ({ target }) => this.typedIn.add(target as Element);
    fields.onchange = () => this.runSoon();
    fields.onsubmit = (event) => {
      event.preventDefault();
      void this.run();
    };
    this.element = make(
      "section",
      { id: form.command, className: "analysis", role: "tabpanel", ariaLabel: form.command, hidden: true },
      make("p", { className: "about" }, form.about),
      fields,
      this.progress,
      this.result,
    );
  }

  /** For another scenario. */
  clear() {
    this.shown = undefined;
    this.typedIn.clear();
    this.results = [];
    for (const input of this.inputs) input.value = "";
    fill(this.method, []);
    fill(this.result, []);
  }

  show(lesson: Lesson, scenario: Scenario) {
    const before = this.shown?.scenario;
    this.shown = { lesson, scenario };
    this.fillFields();
    const same = before?.text === scenario.text && before.files === scenario.files;
    if (!same || JSON.stringify(before.choices) !== JSON.stringify(scenario.choices)) this.runSoon();
  }

  setOpen(open: boolean) {
    this.element.hidden = !open;
    this.engine?.stop();
    this.engine = undefined;
    fill(this.result, []);
    void this.run();
  }

  repaint() {
    for (const paint of this.painters) paint();
  }

  private fillFields() {
    const { lesson } = this.shown!;
    const labels = lesson.runs.map(({ label }) => label).filter((label) => label !== automatic);
    offer(this.method, [automatic, ...labels]);
    // As in the command, a lone method is the one meant.
    if (!this.typedIn.has(this.method)) this.method.selectedIndex = labels.length === 1 ? 1 : 0;
    this.form.fields.forEach(({ options, start }, i) => {
      const input = this.inputs[i];
      if (input instanceof HTMLSelectElement) {
        offer(input, options!(lesson, this.results));
        input.selectedIndex = Math.max(input.selectedIndex, 0);
      } else if (start && !this.typedIn.has(input)) {
        input.value = start(lesson);
      }
    });
  }

  private job(): Job {
    const { lesson, scenario } = this.shown!;
    const typed = ({ name, repeats }: Field, i: number): Choices => {
      const input = this.inputs[i];
      const text = input instanceof HTMLSelectElement && input.selectedIndex < 1 ? "" : input.value;
      const values = (repeats ? text.split(";") : [text]).map((value) => value.trim());
      return values.filter((value) => value).map((value) => [name, value]);
    };
    const picked = this.form.picksRun ? lesson.runs[this.method.selectedIndex - 1] : undefined;
    const taken = picked?.choices ?? scenario.choices.filter(([name]) => this.form.takes.includes(name));
    if (this.form.picksRun && !picked) taken.push(["method", "automatic"]);
    return {
      ...scenario,
      command: this.form.command,
      choices: under(taken, this.form.fields.flatMap(typed)),
      output: "",
      printouts: this.printouts,
    };
  }

  private runSoon() {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.run(), settleMs);
  }

  private async run() {
    clearTimeout(this.timer);
    if (this.element.hidden || !this.shown) return;
    this.result.inert = false;
    this.result.ariaBusy = "false";
    this.engine?.stop();
    this.engine = undefined;
    this.painters = [];
    const job = this.job();
    const invitation = this.form.invitation?.(job);
    if (invitation) return fill(this.result, [make("p", { className: "invitation" }, invitation)]);
    const engine = (this.engine = new Engine());
    this.result.inert = true;
    this.result.ariaBusy = "true";
    const outcome = await runWithProgress(engine, job, this.progress).catch((error: Error) => error);
    if (engine !== this.engine) return;
    this.result.inert = false;
    this.result.ariaBusy = "false";
    if (!(outcome instanceof Error)) return this.showReport(outcome, job, engine);
    const { message } = outcome;
    fill(this.result, [
      make("p", { className: message ? "error" : "", role: "alert" }, message || "Cancelled."),
    ]);
  }

  private showReport({ blocks, figures, notes, best, results }: Report, job: Job, engine: Engine) {
    const name = `${job.name}-${job.command}`;
    const heading = `${this.shown!.lesson.title} (${job.name}.toml)`; // which the page shows above
    if (blocks[0].texts[0].startsWith(heading))
      blocks[0].texts[0] = blocks[0].texts[0].slice(heading.length).replace(/^[,\s]+/, "");
    this.results = results ?? [];
    this.fillFields();
    // The advice ends by offering the header, with no command line to follow.
    const advice =
      best &&
      make(
        "div",
        { className: "actions" },
        button("C++ header", () =>
          download(job.name, { ...job, command: "export", output: "hpp", choices: best }),
        ),
        button("Watch this method", () => this.page.watch(best)),
      );
    fill(this.result, [
      ...blocks.map((block) =>
        block.kind === "code" && block.texts[0] === "sh" ? advice : elementOf(block),
      ),
      ...notes.map((note) => make("p", { className: "note" }, note)),
      make(
        "div",
        { className: "figures" },
        ...figures.map((figure, i) => this.figureOf(figure, i, job, engine)),
      ),
      make(
        "div",
        { className: "actions" },
        this.form.hasCsv && button("Download CSV", () => download(name, { ...job, output: "csv" })),
        button("Download JSON", () => download(name, { ...job, output: "json" })),
      ),
    ]);
  }

  private figureOf({ name, title, width, height }: Figure, index: number, job: Job, engine: Engine) {
    const picture = { kind: "figure", index } as const;
    const canvas = make("canvas", { role: "img", ariaLabel: `${title}: ${name}` });
    const paint = () => {
      if (!easel.visible) return;
      engine.ask("paint", easel.order()).then(
        (painting) => easel.show(painting),
        () => undefined, // a newer report is on its way
      );
    };
    const easel = new Easel(canvas, () => picture, paint);
    this.painters.push(paint);
    const order: Order = { picture, width, height, scale: 1, dark: false };
    const save = (format: "png" | "svg") =>
      button(
        format.toUpperCase(),
        () => {
          engine.ask(format, order).then(
            (file) => saveAs(`${fileName(`${job.name}-${name}`)}.${format}`, file),
            ({ message }: Error) => toast(message),
          );
        },
        "quiet",
      );
    const frame = make("div", {}, canvas);
    frame.style.setProperty("--shape", `${Math.min(width / height, 1.6)}`);
    return make(
      "figure",
      {},
      frame,
      make("figcaption", {}, make("span", {}, name), save("png"), save("svg")),
    );
  }
}
