// The Watch tab: the panes, the transport, the plots and the next step, with their pointer gestures and keys.
import { showOnSlider, stepByKeys, typedField } from "./controls";
import { byId, fill, make, offer, say } from "./dom";
import { Easel } from "./easel";
import type { Action, Lesson, Order, Point, Status } from "./protocol";

type Act = (action: Action) => void;

/** One finger or button drags; two fingers pinch. */
function followPointers(easel: Easel, act: Act) {
  const { canvas } = easel;
  const placeOf = (event: MouseEvent) => ({ x: event.offsetX / easel.zoom, y: event.offsetY / easel.zoom });
  const down = new Map<number, Point>();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, placeOf(event));
  };
  canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => down.delete(pointerId);
  canvas.onpointermove = (event) => {
    const { pointerId, shiftKey, buttons } = event;
    const { x, y } = placeOf(event);
    const from = down.get(pointerId);
    if (!from) return;
    down.set(pointerId, { x, y });
    const other = [...down].find(([id]) => id !== pointerId)?.[1];
    if (!other)
      return act({
        do: "drag",
        value: { ...from, dx: x - from.x, dy: y - from.y, pan: shiftKey || buttons > 1 },
      });
    const factor =
      (1 + Math.hypot(x - other.x, y - other.y)) / (1 + Math.hypot(from.x - other.x, from.y - other.y));
    act({ do: "zoom", value: { ...other, factor } });
  };
  canvas.ondblclick = () => act({ do: "fit" });
  canvas.onwheel = (event) => {
    event.preventDefault();
    const notches = Math.max(-1, Math.min(1, event.deltaY / (event.ctrlKey ? 25 : 100)));
    act({ do: "zoom", value: { ...placeOf(event), factor: 1.25 ** -notches } });
  };
}

export class Watch {
  readonly panes = new Easel(byId<"canvas">("panes"), () => ({ kind: "panes" }));
  readonly overlay = byId<"input">("overlay");
  private readonly switches = {
    overlay: this.overlay,
    between: byId<"input">("between"),
    loop: byId<"input">("loop"),
  };
  private readonly timeline = byId<"input">("timeline");
  private readonly stepRun = byId<"select">("step-run");
  private readonly stepScalar = byId<"select">("step-scalar");
  private readonly magnify = byId<"input">("magnify");
  private readonly nextStep = new Easel(byId<"canvas">("step-picture"), () => ({
    kind: "step",
    run: Math.max(0, this.stepRun.selectedIndex),
    scalar: Math.max(0, this.stepScalar.selectedIndex),
    magnify: this.magnify.checked,
  }));
  private readonly plots = [1, 2, 3].map((place) => {
    const choice = make("select", { ariaLabel: `Plot ${place}` });
    const canvas = make("canvas", { role: "img" });
    const easel = new Easel(canvas, () => ({ kind: "plot", index: Math.max(0, choice.selectedIndex) }));
    choice.onchange = () => (easel.stale = true);
    return { choice, easel, element: make("div", { className: "plot" }, choice, canvas) };
  });
  readonly others = [...this.plots.map(({ easel }) => easel), this.nextStep];
  private readonly showPlayback: (text: string) => void;
  private isPaused = false;

  constructor(private readonly act: Act) {
    fill(
      byId("plots"),
      this.plots.map(({ element }) => element),
    );
    followPointers(this.panes, act);
    stepByKeys(this.timeline, () =>
      act({ do: "scrub", value: this.timeline.valueAsNumber / Number(this.timeline.max) }),
    );
    this.showPlayback = typedField(byId<"input">("playback"), (value) => act({ do: "playback", value }));
    const buttons: Record<string, Action> = {
      restart: { do: "restart" },
      back: { do: "tick", value: -1 },
      play: { do: "play" },
      forward: { do: "tick", value: 1 },
      slower: { do: "faster", value: false },
      faster: { do: "faster", value: true },
      fit: { do: "fit" },
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).onclick = () => act(action);
    for (const box of Object.values(this.switches)) box.onchange = () => this.switchActions().forEach(act);
    for (const input of [this.stepRun, this.stepScalar, this.magnify])
      input.onchange = () => (this.nextStep.stale = true);
    byId("show-plots").onchange = byId("show-step").onchange = () => this.arrange();
  }

  switchActions(): Action[] {
    return (["overlay", "between", "loop"] as const).map((name) => ({
      do: name,
      value: this.switches[name].checked,
    }));
  }

  /** The panes and the plots that are shown, for a file. */
  poster(): Order {
    const plots = this.plots.filter(({ easel }) => easel.visible).map(({ choice }) => choice.selectedIndex);
    return { picture: { kind: "poster", plots }, width: 1280, height: 800, scale: 1.5, dark: false };
  }

  showLesson(lesson: Lesson, isNew: boolean) {
    if (isNew)
      for (const list of [this.stepRun, this.stepScalar, ...this.plots.map(({ choice }) => choice)])
        fill(list, []);
    this.plots.forEach(({ choice, element }, i) => {
      offer(choice, lesson.plots, lesson.preferredPlots[i]);
      element.hidden = i >= lesson.plots.length;
    });
    offer(
      this.stepRun,
      lesson.runs.map(({ label }) => label),
      lesson.runs.length - 1,
    );
    offer(this.stepScalar, lesson.scalars, lesson.firstScalar);
    this.showPlayback(lesson.playback);
  }

  showStatus({ time, fraction, playing, moving, pace, notes }: Status) {
    say(byId("time"), time);
    say(byId("pace"), pace);
    say(byId("notes"), notes.join("\n"));
    showOnSlider(this.timeline, fraction);
    this.timeline.ariaValueText = time;
    byId("play").ariaLabel = moving ? "Pause" : "Play";
    this.isPaused = !playing;
    this.arrange();
  }

  /** The viewer's keys. Returns whether this is one. */
  press({ key, shiftKey }: KeyboardEvent) {
    const middle = { x: -1, y: -1 }; // outside every pane
    const drag = (dx: number, dy: number): Action => ({
      do: "drag",
      value: { ...middle, dx, dy, pan: shiftKey },
    });
    const move = (way: number): Action =>
      shiftKey ? { do: "skip", value: way / 20 } : { do: "tick", value: way };
    const keys: Record<string, Action | string | undefined> = {
      " ": "play",
      arrowright: move(1),
      arrowleft: move(-1),
      ".": "forward",
      ",": "back",
      r: "restart",
      home: "restart",
      end: { do: "end" },
      "+": "faster",
      "=": "faster",
      "-": "slower",
      l: "loop",
      h: { do: "scaleStep", value: 0.5 },
      d: { do: "scaleStep", value: 2 },
      f: "float",
      o: "overlay",
      b: "between",
      z: { do: "zoom", value: { ...middle, factor: 1.5 } },
      x: { do: "zoom", value: { ...middle, factor: 1 / 1.5 } },
      "0": "fit",
      p: "show-plots",
      n: "show-step",
      j: drag(-20, 0),
      k: drag(20, 0),
      i: drag(0, -20),
      m: drag(0, 20),
    };
    const meaning = keys[key.toLowerCase()];
    if (typeof meaning === "string") byId(meaning).click();
    else if (meaning) this.act(meaning);
    return meaning !== undefined;
  }

  private arrange() {
    byId("plots").hidden = !byId<"input">("show-plots").checked;
    byId("next-step").hidden = !(this.isPaused && byId<"input">("show-step").checked);
  }
}
