// The page: one piece of work, its editor, its stage and its analyses.
import { Analysis } from "./analysis";
import type { Schema } from "./completion";
import { Controls } from "./controls";
import { byId, chooseFiles, fill, make, offer, saveAs, say, toast } from "./dom";
import { acceptDrops, pathInScenario } from "./dropping";
import { Editor } from "./editor";
import { withEngine } from "./engine";
import { forms, under } from "./forms";
import { Gallery, workOf } from "./gallery";
import { isTaken, makeTabs, startLayout } from "./layout";
import { fileName, largestData, largestScenario, type Work } from "./packing";
import { download } from "./progress";
import type { Action, DataFile, Lesson, Scenario } from "./protocol";
import { leaveLink, saveAsOneFile, share, workInLink, workInPage } from "./sharing";
import * as shelf from "./shelf";
import { Stage } from "./stage";
import { startTheme } from "./theme";
import { Watch } from "./watch";

/** Notepad and mail programs add ".txt". */
const scenarioEnding = /\.toml(\.txt)?$/i;

let work = workOf("", "");
/** Its place on the shelf, once the user has edited it. */
let workId: string | undefined;
/** It came in a link, and is stored nowhere until it is edited. */
let isVisiting = false;
let playing: { lesson: Lesson; scenario: Scenario } | undefined;
let mistake = "";
let roomOnShelf = "all";

const act = (action: Action) => stage.act(action);
const complain = ({ message }: Error) => toast(message, true);

const editor = new Editor((text) => edit({ text }));
const controls = new Controls(act);
const watch = new Watch(act);
const gallery = new Gallery({ open, discarded: leaveShelfPlace });
const analyses = forms.map(
  (form) =>
    new Analysis(form, {
      identify: (files) => void identify(files).catch(complain),
      watch(choices) {
        act({ do: "choose", value: { choices } });
        selectTab("watch");
      },
    }),
);
const selectTab = makeTabs(["watch", ...forms.map(({ command }) => command)], (id) => {
  stage.watched = id === "watch";
  byId("watch").hidden = !stage.watched;
  for (const analysis of analyses) analysis.setOpen(analysis.form.command === id);
});
const stage: Stage = new Stage(watch.panes, watch.others, {
  lesson: showLesson,
  status: (status) => watch.showStatus(status),
  mistake: showMistake,
  refusal: (message) => toast(message),
  busy: (busy) => (byId("busy").hidden = !busy),
  halted: showHalt,
  switches: () => watch.switchActions(),
});

function showHalt(why: string) {
  byId("halt").hidden = !why;
  say(byId("halt-reason"), why);
}

function showMistake(message: string) {
  mistake = message;
  editor.mark(mistake, []);
  showHalt(mistake && !playing ? "Nothing runs yet: see the message under the scenario." : "");
}

function showLesson(lesson: Lesson, scenario: Scenario, isRestarted: boolean) {
  const isNew = !playing;
  const isEdited = playing?.scenario.text !== scenario.text || isRestarted;
  playing = { lesson, scenario };
  document.body.classList.remove("idle");
  document.title = `${lesson.title.slice(0, 200)} · Stepwell`;
  say(byId("title"), lesson.title.slice(0, 200));
  say(byId("about"), lesson.about.slice(0, 2000));
  showHalt("");
  if (isEdited && !mistake && scenario.text === work.text) editor.mark("", lesson.warnings);
  editor.methods = lesson.methods.map(({ name, about }) => ({ label: name, info: about }));
  controls.show(lesson);
  watch.showLesson(lesson, isNew);
  for (const analysis of analyses) analysis.show(lesson, scenario);
  offer(
    byId<"select">("download-run"),
    lesson.runs.map(({ label }) => label),
  );
  const settings = { choices: lesson.choices, overlay: watch.overlay.checked };
  if (JSON.stringify([work.choices, work.overlay]) === JSON.stringify([settings.choices, settings.overlay]))
    return;
  work = { ...work, ...settings };
  store();
}

function showFiles() {
  const chip = (file: DataFile) => {
    const onclick = () => edit({ files: work.files.filter((other) => other !== file) });
    return make("button", { className: "chip", ariaLabel: `Remove ${file.name}`, onclick }, file.name);
  };
  fill(byId("data-files"), work.files.map(chip));
}

function store() {
  if (isVisiting) return;
  const room = workId ? shelf.keep({ id: workId, work }) : "all";
  shelf.noteOpen(work, workId);
  say(byId("saved"), !workId ? "" : room === "nothing" ? "Not saved" : "Saved in this browser");
  if (room !== roomOnShelf && room !== "all")
    toast(
      room === "text"
        ? "The data is too large for this browser to keep, so add it again after a reload. The scenario is kept."
        : "This browser can't keep your work: its storage is full or switched off. Download the scenario.",
      true,
    );
  roomOnShelf = room;
}

/** The next edit gets a place of its own. */
function leaveShelfPlace(id: string) {
  if (id === workId) workId = undefined;
}

function open(opened: Work, id?: string, visiting = false) {
  [work, workId, isVisiting, playing, mistake] = [opened, id, visiting, undefined, ""];
  if (!visiting) leaveLink();
  say(byId("file-name"), `${work.name}.toml`);
  say(byId("saved"), "");
  editor.open(`${work.name}.toml`, work.text);
  watch.overlay.checked = work.overlay;
  showFiles();
  showHalt("");
  say(byId("title"), work.name);
  say(byId("about"), "");
  document.body.classList.add("idle");
  for (const analysis of analyses) analysis.clear();
  selectTab("watch");
  store();
  act({ do: "open", value: work });
}

function edit(change: Partial<Work>) {
  work = { ...work, ...change };
  workId ??= shelf.newId();
  isVisiting = false;
  leaveLink();
  store();
  showFiles();
  act({ do: "edit", value: work });
}

async function read(file: File, limit: number): Promise<DataFile> {
  if (file.size > limit) throw new Error(`${file.name} is larger than the limit of ${limit / 2 ** 20} MiB.`);
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}

async function openFile(file: File) {
  const { bytes } = await read(file, largestScenario);
  const text = await withEngine((engine) => engine.ask("decode", bytes));
  open(workOf(fileName(file.name.replace(scenarioEnding, "")), text));
}

async function addData(chosen: File[]) {
  const added = await Promise.all(chosen.map((file) => read(file, largestData)));
  const unused = added.find(({ name }) => !pathInScenario(work.text, name));
  if (unused) toast(`Now name it in a table: file = "${unused.name}"`);
  const files = added.map(({ name, bytes }) => ({ name: pathInScenario(work.text, name) ?? name, bytes }));
  edit({ files: [...work.files.filter(({ name }) => !files.some((file) => file.name === name)), ...files] });
}

async function identify(files: File[]) {
  // One byte past the limit is enough for the report to say that this file alone is too large.
  const start = async (file: File) => new Uint8Array(await file.slice(0, largestData + 1).arrayBuffer());
  const printouts = await Promise.all(
    files.map(async (file) => ({ name: file.name, bytes: await start(file) })),
  );
  analyses.find(({ form }) => form.command === "identify")!.printouts = printouts;
  selectTab("identify");
}

/** A scenario is opened. Any other file is data if it falls on the editor or a table names it; else a printout. */
async function takeFiles(files: File[], onEditor: boolean) {
  const scenarios = files.filter(({ name }) => scenarioEnding.test(name));
  if (scenarios.length > 1) throw new Error(`Those are ${scenarios.length} scenarios. Open one at a time.`);
  if (scenarios.length > 0) await openFile(scenarios[0]);
  const others = files.filter((file) => !scenarios.includes(file));
  const data = others.filter(({ name }) => onEditor || pathInScenario(work.text, name));
  if (data.length > 0) await addData(data);
  if (data.length < others.length) await identify(others.filter((file) => !data.includes(file)));
}

function downloadRun(output: "csv" | "hpp") {
  if (!playing) throw new Error("Nothing runs yet.");
  const { lesson, scenario } = playing;
  const { method, choices } = lesson.runs[byId<"select">("download-run").selectedIndex];
  const job = { ...scenario, output, choices: under(choices, [["confirm", "false"]]) };
  if (output === "csv") download(fileName(`${work.name}_${method}`), { ...job, command: "run" });
  else download(work.name, { ...job, command: "export" });
}

async function downloadPicture(format: "png" | "svg") {
  if (!playing) throw new Error("Nothing runs yet.");
  saveAs(`${work.name}.${format}`, await stage.picture(format, watch.poster()));
}

const buttons: Record<string, () => unknown> = {
  "show-gallery": () => gallery.show(),
  "open-file": () => chooseFiles((files) => void takeFiles(files, false).catch(complain), { multiple: true }),
  "add-data": () => chooseFiles((files) => void addData(files).catch(complain), { multiple: true }),
  "show-downloads": () => byId<"dialog">("downloads").showModal(),
  share: () => share(work),
  "save-toml": () => saveAs(`${work.name}.toml`, new Blob([work.text])),
  "save-png": () => downloadPicture("png"),
  "save-svg": () => downloadPicture("svg"),
  "save-csv": () => downloadRun("csv"),
  "save-hpp": () => downloadRun("hpp"),
  "save-html": () => saveAsOneFile(work),
  "share-html": () => saveAsOneFile(work),
  cancel: () => stage.cancel(),
  "run-again": () => act({ do: "open", value: work }),
  reset() {
    act({ do: "reset" });
    work = { ...work, choices: [] };
    if (mistake || !playing) act({ do: "edit", value: work }); // a setting may have been the mistake
  },
};
for (const [id, action] of Object.entries(buttons)) {
  byId(id).onclick = () => {
    byId(id).closest("dialog")?.close();
    Promise.resolve().then(action).catch(complain);
  };
}

function focusEditor(event: KeyboardEvent) {
  event.preventDefault(); // or the key is typed there
  if (byId("present").ariaPressed === "true") byId("present").click();
  editor.focus();
}

addEventListener("keydown", (event) => {
  if (isTaken(event)) return;
  if (event.key === "?") byId("show-help").click();
  else if (event.key === "c") byId("present").click();
  else if (event.key === "e") focusEditor(event);
  else if (stage.watched && watch.press(event)) event.preventDefault();
});
addEventListener(
  "hashchange",
  () => void workInLink()?.then((linked) => open(linked, undefined, true), complain),
);

/** A link; else what this tab had open, what this page was saved with, what was last open, or the first lesson. */
async function start() {
  const engine = stage.firstEngine;
  editor.schema = JSON.parse(await engine.ask("schema")) as Schema;
  const inThisTab = shelf.openInThisTab();
  const received = await (workInLink() ?? (inThisTab ? undefined : workInPage()))?.catch(complain);
  if (received) return open(received, undefined, true);
  const earlier = inThisTab ?? shelf.lastOpen();
  open(earlier?.work ?? workOf("spring", await engine.ask("example", "spring")), earlier?.id);
}

byId("panels").append(...analyses.map(({ element }) => element));
startLayout();
startTheme(() => {
  stage.repaint();
  for (const analysis of analyses) analysis.repaint();
});
acceptDrops((files, onEditor) => void takeFiles(files, onEditor).catch(complain));
shelf.watchOtherTabs(leaveShelfPlace);
start().catch(({ message }: Error) =>
  showHalt(
    `Stepwell can't start in this browser (${message}). It needs Chrome, Edge, Firefox or Safari from 2023 on.`,
  ),
);
