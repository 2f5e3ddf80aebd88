// A worker: it answers the page's `Requests`, one at a time.
import type {
  Action,
  Answer,
  Example,
  Frame,
  Order,
  Painting,
  Question,
  Report,
  Requests,
} from "../protocol";
import { call, placeFiles, Refusal, start, takeOutput } from "./core";
import { Surface } from "./surface";

let hasStage = false;

function answer(message: Answer, transfer: Transferable[] = []) {
  self.postMessage(message, { transfer });
}

function draw(order: Order): { canvas: OffscreenCanvas; words: string } {
  const surface = new Surface(order);
  return { canvas: surface.canvas, words: call("paint", { surface, picture: order.picture }) };
}

function paint(order: Order): Painting {
  const { canvas, words } = draw(order);
  return { bitmap: canvas.transferToImageBitmap(), words };
}

/** Returns why it was refused, if it was. */
function act(action: Action): string {
  try {
    if (action.do === "open" || action.do === "edit") placeFiles(action.value.files);
    if (action.do === "open" || (action.do === "edit" && !hasStage)) {
      call("open", action.value);
      hasStage = true;
    } else if (hasStage) {
      call("act", action);
    }
    return "";
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

const requests: Requests = {
  start,
  paint,
  schema: () => call("schema"),
  examples: () => (JSON.parse(call("examples")) as { examples: Example[] }).examples,
  example: (name) => call("example", name),
  decode: (bytes) => call("decode", bytes),
  png: (order) => draw(order).canvas.convertToBlob(),
  svg: (order) => new Blob([call<string>("svg", order)], { type: "image/svg+xml" }),

  frame({ actions, seconds, orders, stale }) {
    const refusals = actions.map(act);
    if (!hasStage) return { refusals, moved: false, paintings: [] };
    const moved = call<boolean>("advance", seconds) || actions.length > 0;
    return {
      refusals,
      moved,
      lesson: actions.length > 0 ? call("lesson") : undefined,
      status: call("status"),
      paintings: moved || stale ? orders.map(paint) : [],
    };
  },

  job(job) {
    placeFiles(job.files);
    const progress = (task: string, fraction: number) => answer({ progress: { task, fraction } });
    const report = call<Report>("job", { job, progress });
    return job.output ? { ...report, output: takeOutput() } : report;
  },
};

self.onmessage = async ({ data: { id, name, given } }: MessageEvent<Question>) => {
  try {
    const value = await requests[name](given as never);
    const paintings =
      name === "frame" ? (value as Frame).paintings : name === "paint" ? [value as Painting] : [];
    answer(
      { id, value },
      paintings.map(({ bitmap }) => bitmap),
    );
  } catch (error) {
    const fatal = !(error instanceof Refusal);
    answer({ id, error: error instanceof Error ? error.message : "an internal error", fatal });
  }
};
