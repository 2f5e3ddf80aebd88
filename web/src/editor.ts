// The scenario's text, with its mistakes marked.
import {
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type Completion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, type KeyBinding, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { complete, type Schema } from "./completion";
import { byId, say } from "./dom";

const leave: KeyBinding = {
  key: "Escape",
  run({ contentDOM }) {
    contentDOM.blur();
    return true;
  },
};

export class Editor {
  schema: Schema = {};
  methods: Completion[] = [];
  private readonly view = new EditorView({ parent: byId("editor") });
  private readonly extensions: Extension;
  private file = "";

  constructor(edited: (text: string) => void) {
    this.extensions = [
      lineNumbers(),
      history(),
      highlightActiveLine(),
      bracketMatching(),
      closeBrackets(),
      StreamLanguage.define({
        ...toml,
        languageData: { ...toml.languageData, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
      }),
      syntaxHighlighting(classHighlighter),
      autocompletion({ override: [(context) => complete(context, this.schema, this.methods)], icons: false }),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, leave]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Scenario", tabindex: "0" }),
      EditorView.domEventHandlers({ drop: (event) => event.dataTransfer!.files.length > 0 }), // the page takes files
      EditorView.updateListener.of((update) => {
        if (update.docChanged) edited(update.state.doc.toString());
      }),
    ];
  }

  /** With a history of its own. */
  open(file: string, text: string) {
    this.file = file;
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
    this.view.scrollDOM.scrollTop = 0;
    this.mark("", []);
  }

  focus() {
    this.view.focus();
    this.view.dispatch({ scrollIntoView: true });
  }

  /** The messages are the command's: "FILE:LINE:COLUMN: what", then the line itself. */
  mark(mistake: string, warnings: string[]) {
    const marks = mistake
      ? [this.locate(mistake, "error")]
      : warnings.map((one) => this.locate(one, "warning"));
    const placed = marks.filter((mark) => mark !== undefined);
    this.view.dispatch(setDiagnostics(this.view.state, placed));

    const bar = byId<"button">("mistake");
    const at = mistake ? placed.at(0) : undefined;
    say(bar, at ? `Line ${this.view.state.doc.lineAt(at.from).number}: ${at.message}` : mistake);
    if (mistake && this.view.hasFocus) this.focus(); // the bar may have covered the cursor
    bar.onclick = () => {
      if (at) this.view.dispatch({ selection: { anchor: at.from } });
      this.focus();
    };
  }

  private locate(message: string, severity: "error" | "warning"): Diagnostic | undefined {
    const { doc } = this.view.state;
    const place =
      message.startsWith(this.file) && /^:(\d+):(\d+): (.*)/.exec(message.slice(this.file.length));
    if (!place) return undefined;
    const line = doc.line(Math.min(Number(place[1]), doc.lines));
    const column = Number(place[2]) - 1; // in characters, of which some take two units here
    const offset = [...line.text.slice(0, 2 * column)].slice(0, column).join("").length;
    const [word] = /^(?:[\p{L}\p{N}_']+|.|)/u.exec(line.text.slice(offset))!;
    return { from: line.from + offset, to: line.from + offset + word.length, severity, message: place[3] };
  }
}
