// The C++ core, and the files in memory that it reads and writes.
import create, { type Core } from "stepwell-core";
import type { DataFile } from "../protocol";

/** Bad input. Any other error leaves the core in an unknown state. */
export class Refusal extends Error {}

const largestFile = 256 * 2 ** 20;
const fileTooLarge = 22; // EFBIG

let core: Core;
const placed: string[] = [];

export async function start(module: WebAssembly.Module) {
  core = await new Promise<Core>((resolve, reject) => {
    const instantiateWasm = (imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) =>
      WebAssembly.instantiate(module, imports).then(done, reject);
    create({ instantiateWasm }).then(resolve, reject);
  });
  const { FS } = core;
  FS.mkdirTree("/scenario");
  FS.chdir("/scenario");
  // Files are outside the core's memory, whose limit would not stop them from taking the whole tab down.
  const write = FS.write;
  FS.write = (stream, ...rest) => {
    if (stream.position > largestFile) throw new FS.ErrnoError(fileTooLarge);
    return write(stream, ...rest);
  };
}

export function call<T>(name: string, given?: unknown): T {
  const answer = core.call(name, given);
  if ("value" in answer) return answer.value as T;
  if (answer.exhausted) throw new RangeError("out of memory");
  throw new Refusal(
    answer.error.startsWith("can't write /output")
      ? `The file would be larger than the page's limit of ${largestFile / 2 ** 20} MiB. The command has no such limit.`
      : answer.error,
  );
}

/** Puts these beside the scenario, in place of those before. */
export function placeFiles(files: DataFile[]) {
  for (const name of new Set(placed.splice(0))) core.FS.unlink(name);
  for (const { name, bytes } of files) {
    try {
      core.FS.mkdirTree(`/scenario/${name.slice(0, name.lastIndexOf("/") + 1)}`);
      core.FS.writeFile(name, bytes);
      placed.push(name);
    } catch {
      throw new Refusal(`'${name}' can't be the name of a data file`);
    }
  }
}

export function takeOutput(): Blob {
  const output = new Blob([core.FS.readFile("/output")]);
  core.FS.unlink("/output");
  return output;
}
