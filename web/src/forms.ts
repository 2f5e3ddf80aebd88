// What each analysis asks the user, and which of the viewer's settings it takes over.
import type { Choices, Command, Job, Lesson } from "./protocol";

export interface Field {
  /** The command's option. */
  name: string;
  label: string;
  /** Shown while it is empty. */
  hint?: string;
  /** What it holds until the user changes it. */
  start?: (lesson: Lesson) => string;
  /** Several values are separated by semicolons. */
  repeats?: boolean;
  /** It is a list, whose first entry leaves the option out. */
  options?: (lesson: Lesson, results: string[]) => string[];
}

export interface Form {
  command: Command;
  about: string;
  fields: Field[];
  takes: string[];
  /** What the user has yet to give, if anything. */
  invitation?: (job: Job) => string | false;
  /** It runs one of the panes' runs, or else a method that is chosen automatically. */
  picksRun?: boolean;
  hasCsv?: boolean;
}

const problem = ["set", "seed", "start", "duration"];
const everything = [...problem, "precision", "method", "step", "rtol", "atol", "fixed"];

/** Over its `min` and `max`. One without those may make no sense at 0, so it stays near its value. */
function firstParameterVaried({ controls }: Lesson) {
  const free = controls.filter((control) => control.isParameter && control.range);
  const parameter = free.find((control) => control.isBounded) ?? free.at(0);
  if (!parameter?.range) return "";
  const value = Number(parameter.text);
  const ends = parameter.isBounded || !value ? parameter.range : [0.5 * value, 1.5 * value];
  const [low, high] = ends.map((end) => `${Number(end.toPrecision(12))} ${parameter.unit}`.trim());
  return `${parameter.name}=${low}..${high}:101`;
}

const members: Field = { name: "members", label: "Random samples", hint: "none" };

export const forms: Form[] = [
  {
    command: "run",
    about: "The answer at the end, with only the digits that a tighter run confirms.",
    fields: [{ name: "rtol", label: "Tolerance", hint: "for six digits" }],
    takes: [...problem, "precision"],
    picksRun: true,
    hasCsv: true,
  },
  {
    command: "compare",
    about: "Each method at each step, measured against the true motion.",
    fields: [
      { name: "step", label: "Steps", hint: "such as 0.1, 0.05" },
      { name: "vary", label: "Vary", hint: "such as k=1,2", repeats: true },
    ],
    takes: everything,
  },
  {
    command: "converge",
    about: "Halves the step again and again, to find the order at which the error falls.",
    fields: [{ name: "levels", label: "Steps to try", hint: "as needed" }],
    takes: everything,
  },
  {
    command: "stability",
    about: "Each method's largest stable step, and the variable that sets it.",
    fields: [],
    takes: [...problem, "method", "step"],
  },
  {
    command: "advise",
    about: "The cheapest method and step that keep the errors within your bounds.",
    fields: [
      {
        name: "within",
        label: "Errors within",
        hint: "x=1px; energy=0.1%",
        start: ({ groups, readOut }) => `${groups[readOut]}=1%`,
        repeats: true,
      },
      { name: "step", label: "At a step of", hint: "any, or 60 Hz" },
      { name: "vary", label: "Vary", hint: "such as k=1..2:11", repeats: true },
    ],
    takes: [...problem, "precision"],
  },
  {
    command: "sweep",
    about:
      "Many runs over a parameter's values: LOW..HIGH:COUNT, a list, uniform(LOW,HIGH) or normal(MEAN,SD).",
    fields: [
      { name: "vary", label: "Vary", hint: "k=1..2:41; m=1,2", start: firstParameterVaried, repeats: true },
      members,
      { name: "which", label: "Draw", options: (_, results) => ["the first result", ...results] },
      { name: "after", label: "Each event after", hint: "off" },
    ],
    invitation: ({ choices }) =>
      !choices.some(([name]) => name === "vary" || name === "members") &&
      "Under Vary, name one of the scenario's [parameters], and its values.",
    takes: [...problem, "precision"],
    picksRun: true,
    hasCsv: true,
  },
  {
    command: "identify",
    about: "Which method each program really implements, from the rows that it printed for this scenario.",
    fields: [
      {
        name: "expect",
        label: "Expect",
        options: ({ methods }) => ["any method", ...methods.map(({ name }) => name)],
      },
      { name: "columns", label: "Columns", hint: "such as t,x,x'" },
      { name: "step", label: "Step", hint: "from the times" },
    ],
    invitation: ({ printouts }) => !printouts?.length && "Drop CSV files here.",
    takes: ["set", "seed", "start"],
    hasCsv: true,
  },
];

/** With `upper` laid over `lower`: each name that it has takes its values from there. */
export function under(lower: Choices, upper: Choices): Choices {
  return [...lower.filter(([name]) => !upper.some(([other]) => other === name)), ...upper];
}
