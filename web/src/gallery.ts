// The examples and the user's own work, to choose from.
import { button, byId, fill, make } from "./dom";
import { withEngine } from "./engine";
import type { Work } from "./packing";
import type { Example } from "./protocol";
import { allKept, dateOf, discard, type Kept } from "./shelf";
import { isDark } from "./theme";

const firstLessons = ["spring", "energy", "projectile", "thin-wall", "orbit"];

export function workOf(name: string, text: string): Work {
  return { name, text, choices: [], files: [], overlay: false };
}

export class Gallery {
  private readonly dialog = byId<"dialog">("gallery");
  private paintedDark?: boolean;

  constructor(
    private readonly page: { open: (work: Work, id?: string) => void; discarded: (id: string) => void },
  ) {}

  async show() {
    this.listOwnWork();
    this.dialog.showModal();
    if (this.paintedDark === isDark()) return;
    const dark = (this.paintedDark = isDark());
    await withEngine(async (engine) => {
      const rank = ({ name }: Example) => (firstLessons.indexOf(name) + 1 || Infinity) - 1;
      const examples = (await engine.ask("examples")).sort((a, b) => rank(a) - rank(b) || 0);
      const texts = await Promise.all(examples.map(({ name }) => engine.ask("example", name)));
      const cards = examples.map((example, i) => this.card(example, texts[i]));
      fill(byId("first-lessons"), cards.slice(0, firstLessons.length));
      fill(byId("more-examples"), cards.slice(firstLessons.length));
      for (const [i, { name }] of examples.entries()) {
        const picture = { kind: "example", name } as const;
        const { bitmap } = await engine.ask("paint", {
          picture,
          width: 320,
          height: 270,
          scale: devicePixelRatio,
          dark,
        });
        const canvas = Object.assign(cards[i].querySelector("canvas")!, {
          width: bitmap.width,
          height: bitmap.height,
        });
        canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(bitmap);
      }
    });
  }

  private choose(work: Work, id?: string) {
    this.dialog.close();
    this.page.open(work, id);
  }

  private card({ name, title, about }: Example, text: string) {
    return make(
      "button",
      { className: "card", name, onclick: () => this.choose(workOf(name, text)) },
      make("canvas", { ariaHidden: "true" }),
      make("strong", {}, title),
      make("span", {}, about),
    );
  }

  private listOwnWork() {
    const row = ({ id, work }: Kept) => {
      const begun = dateOf(id).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
      const remove = () => {
        if (!confirm(`Delete your ${work.name}.toml of ${begun}?`)) return;
        discard(id);
        this.page.discarded(id);
        this.listOwnWork();
      };
      const onclick = () => this.choose(work, id);
      return make(
        "li",
        {},
        make("button", { onclick }, make("strong", {}, `${work.name}.toml`), make("small", {}, begun)),
        button("Delete", remove, "quiet"),
      );
    };
    const rows = allKept().map(row);
    fill(byId("own-work"), rows);
    byId("own-section").hidden = rows.length === 0;
  }
}
