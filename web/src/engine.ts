// A worker with its own copy of the core. Nothing else runs a scenario, so the page itself never waits.
import { fromBase64, inflate } from "./packing";
import type { Answer, Progress, Requests } from "./protocol";

/** The worker's code, put here by build.js. */
declare const WORKER_SOURCE: string;

/** The worker has ended: it failed, or with no message, it was cancelled. */
export class Stopped extends Error {}

const workerAddress = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
let compiled: Promise<WebAssembly.Module> | undefined;

function compileCore() {
  const bytes = inflate(fromBase64(document.getElementById("core")!.textContent));
  return WebAssembly.compileStreaming(
    new Response(bytes, { headers: { "Content-Type": "application/wasm" } }),
  );
}

function explain(failure: string) {
  return /memory|allocation/i.test(failure)
    ? "The run ran out of memory. Your edits are safe: try a smaller model, or the command."
    : `The run was stopped by a failure (${failure}). Your edits are safe.`;
}

export class Engine {
  onProgress?: (progress: Progress) => void;
  private readonly worker = new Worker(workerAddress);
  private readonly waiting = new Map<
    number,
    { resolve: (value: never) => void; reject: (error: Error) => void }
  >();
  private readonly started: Promise<unknown>;
  private stopped?: Stopped;
  private questions = 0;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.hear(data);
    this.worker.onerror = ({ message }) => this.stop(explain(message));
    this.started = (compiled ??= compileCore()).then((core) => this.send("start", core));
    this.started.catch((error: Error) => this.stop(error instanceof Stopped ? "" : explain(error.message)));
  }

  /** Rejects with the message for bad input, or with `Stopped`. */
  async ask<Name extends keyof Requests>(
    name: Name,
    ...[given]: Parameters<Requests[Name]>
  ): Promise<Awaited<ReturnType<Requests[Name]>>> {
    await this.started;
    return this.send<Awaited<ReturnType<Requests[Name]>>>(name, given);
  }

  stop(why = "") {
    this.stopped ??= new Stopped(why);
    this.worker.terminate();
    for (const { reject } of this.waiting.values()) reject(this.stopped);
    this.waiting.clear();
  }

  private send<T>(name: keyof Requests, given: unknown) {
    return new Promise<T>((resolve, reject) => {
      if (this.stopped) throw this.stopped;
      const id = ++this.questions;
      this.waiting.set(id, { resolve, reject });
      this.worker.postMessage({ id, name, given });
    });
  }

  private hear(answer: Answer) {
    if ("progress" in answer) return this.onProgress?.(answer.progress);
    if ("error" in answer && answer.fatal) return this.stop(explain(answer.error));
    const asker = this.waiting.get(answer.id);
    this.waiting.delete(answer.id);
    if ("error" in answer) asker?.reject(new Error(answer.error));
    else asker?.resolve(answer.value as never);
  }
}

/** Lends `use` a worker of its own, which a heavy scenario can't be holding up. */
export async function withEngine<T>(use: (engine: Engine) => Promise<T>) {
  const engine = new Engine();
  try {
    return await use(engine);
  } finally {
    engine.stop();
  }
}
