// A scenario with its settings and data as text: for storage, a link or a saved page. What is read may be a stranger's.
import type { Choices, Scenario } from "./protocol";

/** The switches of the view that travel with a scenario. */
export interface Work extends Scenario {
  overlay: boolean;
}

const largestPacked = 96 * 2 ** 20; // a table of 64 MiB in base64, and a scenario
const mostEntries = 1000;
export const largestScenario = 4 * 2 ** 20;
export const largestData = 64 * 2 ** 20;

export function toBase64(bytes: Uint8Array) {
  const chunk = 0x8000;
  let binary = "";
  for (let i = 0; i < bytes.length; i += chunk)
    binary += String.fromCharCode(...bytes.subarray(i, i + chunk));
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function fromBase64(text: string) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export function inflate(bytes: Uint8Array<ArrayBuffer>) {
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
}

export function toJson({ name, text, choices, overlay, files }: Work) {
  const data = files.map((file) => [file.name, toBase64(file.bytes)]);
  return JSON.stringify({ format: 1, name, text, choices, overlay, data });
}

function pairsOf(value: unknown): Choices {
  const isPair = (item: unknown) =>
    Array.isArray(item) && item.length === 2 && item.every((part) => typeof part === "string");
  if (!Array.isArray(value) || value.length > mostEntries || !value.every(isPair)) throw new TypeError();
  return value as Choices;
}

/** As a file may be named on any system. */
export function fileName(name: string) {
  return name.replace(/[\p{C}\\/:*?"<>|]/gu, "_").slice(0, 100) || "scenario";
}

export function fromJson(json: string): Work {
  const { format, name, text, choices, overlay, data } = JSON.parse(json) as Record<string, unknown>;
  if (format !== 1 || typeof name !== "string" || typeof text !== "string") throw new TypeError();
  const files = pairsOf(data).map(([file, bytes]) => ({ name: file, bytes: fromBase64(bytes) }));
  return { name: fileName(name), text, choices: pairsOf(choices), overlay: overlay === true, files };
}

export async function pack(work: Work) {
  const stream = new Blob([toJson(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  return toBase64(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/** Throws an error that says what is wrong with it, to follow "it". */
export async function unpack(packed: string): Promise<Work> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size > largestPacked) throw new RangeError();
      next.enqueue(chunk);
    },
  });
  const work = await Promise.resolve()
    .then(() => new Response(inflate(fromBase64(packed)).pipeThrough(limit)).text())
    .then(fromJson)
    .catch(() => undefined);
  if (size > largestPacked || (work && work.text.length > largestScenario))
    throw new Error("is larger than the limits: 4 MiB for a scenario, and 64 MiB of data");
  if (!work) throw new Error("is damaged or cut short");
  return work;
}
