// What passes between the page, its workers and the C++ of src/web.

/** Settings as typed, under the names of the command's options. */
export type Choices = [name: string, value: string][];

export interface DataFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface Scenario {
  /** Without ".toml". */
  name: string;
  text: string;
  choices: Choices;
  /** What its tables read. */
  files: DataFile[];
}

export interface Point {
  x: number;
  y: number;
}

export type Action =
  | { do: "open" | "edit"; value: Scenario }
  | { do: "play" | "restart" | "end" | "reset" | "fit" }
  | { do: "tick" | "skip" | "scrub" | "scaleStep" | "readOut"; value: number }
  | { do: "faster" | "float" | "overlay" | "between" | "loop"; value: boolean }
  | { do: "playback" | "method"; value: string }
  | { do: "choose"; value: { choices: Choices } }
  | { do: "type"; value: { control: number; text: string } }
  | { do: "slide"; value: { control: number; fraction: number } }
  | { do: "zoom"; value: Point & { factor: number } }
  | { do: "drag"; value: Point & { dx: number; dy: number; pan: boolean } };

export interface Control {
  name: string;
  unit: string;
  text: string;
  isParameter: boolean;
  /** The file gives its `range`. */
  isBounded: boolean;
  enabled: boolean;
  fraction?: number;
  range?: [number, number];
}

export interface Method {
  name: string;
  about: string;
  shown: boolean;
  color: { light: string; dark: string };
}

export interface Run {
  label: string;
  method: string;
  /** Those that repeat it alone. */
  choices: Choices;
}

/** The scenario that is being played. */
export interface Lesson {
  title: string;
  about: string;
  warnings: string[];
  choices: Choices;
  controls: Control[];
  methods: Method[];
  runs: Run[];
  float: boolean;
  playback: string;
  groups: string[];
  readOut: number;
  scalars: string[];
  firstScalar: number;
  plots: string[];
  preferredPlots: number[];
}

export interface Status {
  time: string;
  fraction: number;
  playing: boolean;
  moving: boolean;
  seeking: boolean;
  pace: string;
  notes: string[];
}

export type Picture =
  | { kind: "panes" }
  | { kind: "plot" | "figure"; index: number }
  | { kind: "step"; run: number; scalar: number; magnify: boolean }
  | { kind: "poster"; plots: number[] }
  | { kind: "example"; name: string };

/** A picture at a size in CSS pixels, each of which is `scale` of the device's. */
export interface Order {
  picture: Picture;
  width: number;
  height: number;
  scale: number;
  dark: boolean;
}

export interface Painting {
  bitmap: ImageBitmap;
  /** For a screen reader. */
  words: string;
}

export interface Frame {
  /** For each action, why it was refused; or empty. */
  refusals: string[];
  /** Whether the pictures have changed. */
  moved: boolean;
  /** Given after any action. */
  lesson?: Lesson;
  /** Absent until a scenario has opened. */
  status?: Status;
  paintings: Painting[];
}

export type Command =
  "run" | "compare" | "converge" | "stability" | "advise" | "sweep" | "identify" | "export";

export interface Job extends Scenario {
  command: Command;
  /** The kind of file to make; empty for a report to read. */
  output: "" | "csv" | "json" | "hpp";
  printouts?: DataFile[];
}

export interface Table {
  headings: { text: string; right: boolean }[];
  rows: { cells: string[]; runsOn: boolean }[];
}

export interface Block {
  kind: "lines" | "list" | "table" | "code";
  /** The lines, the items, or the language and the code. */
  texts: string[];
  table: Table;
}

export interface Figure {
  name: string;
  title: string;
  width: number;
  height: number;
}

export interface Report {
  blocks: Block[];
  figures: Figure[];
  notes: string[];
  /** What `advise` recommends. */
  best?: Choices;
  /** What a sweep can draw. */
  results?: string[];
  output?: Blob;
}

export interface Example {
  name: string;
  title: string;
  about: string;
}

/** What a worker can be asked. */
export interface Requests {
  start: (core: WebAssembly.Module) => Promise<void>;
  schema: () => string;
  examples: () => Example[];
  example: (name: string) => string;
  /** A file's text, however it was saved. */
  decode: (bytes: Uint8Array) => string;
  /** Acts, lets time pass, and paints the orders if anything has changed or they are `stale`. */
  frame: (given: { actions: Action[]; seconds: number; orders: Order[]; stale: boolean }) => Frame;
  job: (job: Job) => Report;
  paint: (order: Order) => Painting;
  png: (order: Order) => Promise<Blob>;
  svg: (order: Order) => Blob;
}

export interface Question {
  id: number;
  name: keyof Requests;
  given: unknown;
}

export interface Progress {
  task: string;
  /** Negative if unknown. */
  fraction: number;
}

/** After a `fatal` error the worker must be replaced. */
export type Answer =
  { id: number; value: unknown } | { id: number; error: string; fatal: boolean } | { progress: Progress };
