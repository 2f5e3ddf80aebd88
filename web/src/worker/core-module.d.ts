// What emscripten makes of src/web.
declare module "stepwell-core" {
  export interface Core {
    call: (name: string, given: unknown) => { value: unknown } | { error: string; exhausted: boolean };
    FS: {
      mkdirTree: (path: string) => void;
      chdir: (path: string) => void;
      writeFile: (path: string, bytes: Uint8Array) => void;
      readFile: (path: string) => Uint8Array<ArrayBuffer>;
      unlink: (path: string) => void;
      write: (stream: { position: number }, ...rest: unknown[]) => number;
      ErrnoError: new (code: number) => Error;
    };
  }
  export default function create(options: {
    instantiateWasm: (imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) => object;
  }): Promise<Core>;
}
