// Completes a scenario's keys and choices, from the JSON Schema that the core gives.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";

export interface Schema {
  description?: string;
  type?: string | string[];
  enum?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  items?: Schema;
  anyOf?: Schema[];
}

const tokens =
  /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*|[\p{L}\p{N}_-]+|[^ \t]/gu;

/** Where the end of some TOML is: the keys that lead there, and what may come next. */
function placeAfter(text: string): { path: string[]; expects: "header" | "key" | "value" | "nothing" } {
  let table: string[] = [];
  let path: string[] = [];
  let expects: "header" | "key" | "value" = "key";
  const open: { path: string[]; isTable: boolean }[] = [];
  let last = "";
  for (const [token] of text.matchAll(tokens)) {
    last = token;
    if (token === "\n" && open.length === 0) {
      if (expects === "header") table = path;
      [path, expects] = [[...table], "key"];
    } else if (token === "[" && expects !== "value") {
      [path, expects] = [[], "header"];
    } else if (token === "[" || token === "{") {
      open.push({ path: [...path], isTable: token === "{" });
      if (token === "{") expects = "key";
    } else if (token === "," && open.at(-1)?.isTable) {
      [path, expects] = [[...open.at(-1)!.path], "key"];
    } else if ((token === "]" || token === "}") && open.length > 0) {
      [path, expects] = [open.pop()!.path, "value"];
    } else if (token === "=") {
      expects = "value";
    } else if (expects !== "value" && /^[\p{L}\p{N}_"'-]/u.test(token)) {
      path.push(token.replace(/^["']|["']$/g, ""));
    }
  }
  return { path, expects: last.startsWith("#") ? "nothing" : expects };
}

/** The table that a key's value is, or is a list of. */
function tableOf(schema: Schema): Schema {
  return schema.items ?? schema.anyOf?.find((form) => form.properties) ?? schema;
}

function schemaAt(root: Schema, path: string[]) {
  let schema: Schema | undefined = root;
  for (const key of path) {
    const table: Schema | undefined = schema && tableOf(schema);
    schema = table?.properties?.[key] ?? (table?.additionalProperties || undefined);
  }
  return schema;
}

export function complete(
  context: CompletionContext,
  root: Schema,
  methods: Completion[],
): CompletionResult | null {
  const word = context.matchBefore(/[\p{L}\p{N}_-]*/u)!;
  const before = context.state.sliceDoc(0, word.from);
  const { path, expects } = placeAfter(before);
  const schema = schemaAt(root, path);
  const inQuotes = /["']$/.test(before);
  if (!schema || expects === "nothing" || (!word.text && !context.explicit && !inQuotes)) return null;
  if (expects === "value") {
    const choices =
      path.join(".") === "run.method" ? methods : (schema.enum ?? []).map((label) => ({ label }));
    const options = choices.map((choice) => ({
      ...choice,
      apply: inQuotes ? choice.label : `"${choice.label}"`,
    }));
    return { from: word.from, options };
  }
  const hasValue = /^\s*=/.test(
    context.state.sliceDoc(context.pos, context.state.doc.lineAt(context.pos).to),
  );
  const options = Object.entries(tableOf(schema).properties ?? {})
    .filter(([, key]) => expects === "key" || tableOf(key).type === "object")
    .map(([label, key]) => ({
      label,
      info: key.description,
      apply: expects === "key" && !hasValue ? `${label} = ` : label,
    }));
  return { from: word.from, options };
}
