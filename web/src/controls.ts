// The sliders and the methods.
import { byId, fill, make, offer } from "./dom";
import type { Action, Control, Lesson, Method } from "./protocol";

type Act = (action: Action) => void;

const positions = 1000;

/** Arrow keys move a slider by a step that shows, though it has many more places. */
export function stepByKeys(slider: HTMLInputElement, moved: () => void) {
  slider.oninput = moved;
  slider.onkeydown = (event) => {
    const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!way) return;
    event.preventDefault();
    slider.valueAsNumber += (way * Number(slider.max)) / 50;
    moved();
  };
}

/** While it is held, its handle follows the pointer alone. */
export function showOnSlider(slider: HTMLInputElement, fraction: number) {
  if (!slider.matches(":active")) slider.valueAsNumber = fraction * Number(slider.max);
  slider.style.setProperty("--filled", `${(100 * slider.valueAsNumber) / Number(slider.max)}%`);
}

/** A field that shows a value, except while the user is typing another. */
export function typedField(field: HTMLInputElement, accept: (text: string) => void) {
  let typing = false;
  field.oninput = () => (typing = true);
  field.onblur = () => (typing = false);
  field.onchange = () => {
    typing = false;
    accept(field.value.trim());
  };
  return (text: string) => {
    if (typing) return;
    field.value = text;
    field.style.setProperty("--letters", `${text.length}`);
  };
}

function dial({ name, unit, range }: Control, control: number, act: Act) {
  const field = make("input", { ariaLabel: name, spellcheck: false, autocomplete: "off" });
  const showText = typedField(field, (text) => act({ do: "type", value: { control, text } }));
  const slider = make("input", {
    type: "range",
    max: `${positions}`,
    ariaLabel: `${name} slider`,
    hidden: !range,
  });
  stepByKeys(slider, () =>
    act({ do: "slide", value: { control, fraction: slider.valueAsNumber / positions } }),
  );
  const label = make("span", { title: name }, name, unit && make("small", {}, ` ${unit}`));
  return {
    element: make("div", { className: "dial" }, label, field, slider),
    show({ text, fraction, enabled }: Control) {
      showText(text);
      field.disabled = slider.disabled = !enabled;
      slider.ariaValueText = `${text} ${unit}`;
      showOnSlider(slider, fraction ?? 0);
    },
  };
}

function chip({ name, about, color }: Method, act: Act) {
  const onclick = () => {
    act({ do: "method", value: name });
    byId("add-method").focus();
  };
  const element = make(
    "button",
    { className: "chip", title: about, ariaLabel: `Remove ${name}`, onclick },
    name,
  );
  element.style.setProperty("--light", color.light);
  element.style.setProperty("--dark", color.dark);
  return element;
}

export class Controls {
  private dials: ReturnType<typeof dial>[] = [];
  private layout = "";
  private methods = "";
  private readonly adder = byId<"select">("add-method");
  private readonly float = byId<"input">("float");
  private readonly readOut = byId<"select">("read-out");

  constructor(private readonly act: Act) {
    this.adder.onchange = () => {
      act({ do: "method", value: this.adder.value });
      this.adder.selectedIndex = 0;
    };
    this.float.onchange = () => act({ do: "float", value: this.float.checked });
    this.readOut.onchange = () => act({ do: "readOut", value: this.readOut.selectedIndex });
  }

  show(lesson: Lesson) {
    const layout = JSON.stringify(lesson.controls.map(({ name, unit, range }) => [name, unit, range]));
    if (layout !== this.layout) {
      this.layout = layout;
      this.dials = lesson.controls.map((control, i) => dial(control, i, this.act));
      fill(
        byId("dials"),
        this.dials.map(({ element }) => element),
      );
    }
    lesson.controls.forEach((control, i) => this.dials[i].show(control));
    this.showMethods(lesson.methods);
    this.float.checked = lesson.float;
    offer(this.readOut, lesson.groups);
    this.readOut.selectedIndex = lesson.readOut;
  }

  private showMethods(methods: Method[]) {
    const present = JSON.stringify(methods);
    if (present === this.methods) return;
    this.methods = present;
    fill(
      byId("chips"),
      methods.map((method) => method.shown && chip(method, this.act)),
    );
    fill(this.adder, [
      make("option", { disabled: true, selected: true }, "Add method"),
      ...methods.map(
        ({ name, about, shown }) => !shown && make("option", { value: name, title: about }, name),
      ),
    ]);
  }
}
