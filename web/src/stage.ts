// Keeps the viewer going in its worker: a frame at a time, each with the user's latest actions.
import type { Easel } from "./easel";
import { Engine, Stopped } from "./engine";
import type { Action, Frame, Lesson, Order, Scenario, Status } from "./protocol";

export interface Audience {
  /** `good` is the scenario that plays; `isNew` if it isn't an edit of the one before. */
  lesson: (lesson: Lesson, good: Scenario, isNew: boolean) => void;
  status: (status: Status) => void;
  /** Why the text doesn't run, or nothing once it does. */
  mistake: (message: string) => void;
  refusal: (message: string) => void;
  /** The worker has been silent for a while, or has answered. */
  busy: (busy: boolean) => void;
  /** Nothing plays until the next edit or opening. */
  halted: (why: string) => void;
  /** What a worker must be told after it has opened a scenario. */
  switches: () => Action[];
}

const patienceMs = 1000;
const longestFrame = 0.25;
/** Of these, only the last of several in a row matters. */
const superseded = new Set<Action["do"]>(["edit", "slide", "scrub"]);

const loads = (action: Action) => action.do === "open" || action.do === "edit";

export class Stage {
  /** While false, time stands still. */
  watched = true;
  private engine = new Engine();
  private actions: Action[] = [];
  private sentAt?: number;
  private lastFrame = 0;
  private turn = 0;
  private going = false;
  private isUsed = false;
  private good?: Scenario;
  /** What played in a worker that an edit could not wait for. */
  private fallback?: Scenario;
  /** Brings `good` back after a failure, and says nothing of the text in the editor. */
  private comeback?: Action;

  /** `panes` is painted every frame, and the `others` take turns. */
  constructor(
    private readonly panes: Easel,
    private readonly others: Easel[],
    private readonly audience: Audience,
  ) {
    const tick = (now: number) => {
      requestAnimationFrame(tick);
      if (this.sentAt === undefined) void this.frame(now);
      else if (now - this.sentAt > patienceMs) audience.busy(true);
    };
    requestAnimationFrame(tick);
  }

  /** A worker for small questions, which is idle before anything is opened. */
  get firstEngine() {
    return this.engine;
  }

  act(action: Action) {
    const stuck = this.sentAt !== undefined && performance.now() - this.sentAt > patienceMs;
    if (action.do === "open") {
      if (this.isUsed) this.replaceWorker(); // a worker never gives memory back
      this.fallback = undefined;
    } else if (action.do === "edit" && stuck) {
      this.fallback = this.good ?? this.fallback;
      this.replaceWorker();
    }
    if (superseded.has(action.do) && this.actions.at(-1)?.do === action.do) this.actions.pop();
    this.actions.push(action);
    this.isUsed = true;
    if (loads(action) && !this.good) this.actions.push(...this.audience.switches());
  }

  cancel() {
    this.engine.stop();
  }

  repaint() {
    for (const easel of [this.panes, ...this.others]) easel.stale = true;
  }

  picture(format: "png" | "svg", order: Order) {
    return this.engine.ask(format, order);
  }

  private replaceWorker() {
    this.engine.stop();
    this.engine = new Engine();
    this.sentAt = undefined;
    this.good = undefined;
    this.actions = [];
    this.audience.busy(false);
  }

  private easelsToPaint() {
    const others = this.others.filter((easel) => easel.visible);
    const waiting = this.going ? [others[this.turn++ % others.length]] : others;
    return [this.panes, ...waiting].filter((easel) => easel?.visible);
  }

  private async frame(now: number) {
    const seconds = this.watched ? Math.min((now - this.lastFrame) / 1000, longestFrame) : 0;
    this.lastFrame = now;
    const easels = this.easelsToPaint();
    const stale = easels.some((easel) => easel.stale);
    if (this.actions.length === 0 && !(this.good && (stale || (this.going && this.watched)))) return;

    const { engine } = this;
    const actions = this.actions.splice(0);
    for (const easel of easels) easel.stale = false;
    this.sentAt = performance.now();
    try {
      const orders = easels.map((easel) => easel.order());
      const frame = await engine.ask("frame", { actions, seconds, orders, stale });
      if (engine !== this.engine) return;
      this.sentAt = undefined;
      this.audience.busy(false);
      this.show(frame, actions, easels);
    } catch (error) {
      if (engine === this.engine) this.recover(error as Error, actions);
    }
  }

  private show({ refusals, moved, lesson, status, paintings }: Frame, actions: Action[], easels: Easel[]) {
    const isNew = !this.good;
    actions.forEach((action, i) => {
      if (action.do === "open" || action.do === "edit") {
        if (!refusals[i]) this.good = action.value;
        if (action !== this.comeback) this.audience.mistake(refusals[i]);
      } else if (refusals[i]) {
        this.audience.refusal(refusals[i]);
      }
    });
    if (!this.good && this.fallback && !this.actions.some(loads)) this.bringBack(this.fallback);
    if (lesson && this.good) {
      this.good = { ...this.good, choices: lesson.choices };
      this.audience.lesson(lesson, this.good, isNew);
    }
    paintings.forEach((painting, i) => easels[i].show(painting));
    for (const easel of this.others)
      easel.stale ||= moved && (lesson !== undefined || !easels.includes(easel));
    this.going = status !== undefined && (status.playing || status.seeking);
    if (status) this.audience.status(status);
  }

  private bringBack(scenario: Scenario) {
    this.fallback = undefined;
    this.comeback = { do: "open", value: scenario };
    this.actions = [this.comeback, ...this.audience.switches()];
  }

  /** If an action was the cause, the last good run comes back. */
  private recover(error: Error, actions: Action[]) {
    const good = this.good ?? this.fallback;
    const why = error instanceof Stopped && !error.message ? "The run was cancelled." : error.message;
    const waiting = this.actions.filter(loads);
    this.replaceWorker();
    if (!good || actions.length === 0 || actions[0] === this.comeback) return this.audience.halted(why);
    this.bringBack(good);
    this.actions.push(...waiting);
    this.audience[actions.some(loads) ? "mistake" : "refusal"](`${why} The last good run is shown.`);
  }
}
