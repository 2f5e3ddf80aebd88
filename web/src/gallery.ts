// The examples and the user's own work, to choose from.
import { button, byId, fill, make } from "./dom";
import { withEngine } from "./engine";
import type { Work } from "./packing";
import type { Example } from "./protocol";
import { allKept, dateOf, discard, type Kept } from "./shelf";
import { isDark } from "./theme";

const topics = {
  "Start here": "spring energy projectile thin-wall orbit",
  "Forces and control": "falling damped damping-per-tick pendulum pid",
  "Contacts and events": "bouncing-ball two-balls slope ball-pit rocket",
  "Constraints and rotation": "rope net tumbling spinning-top diode",
  "Many bodies, and fields": "cloth string heat gray-scott star-cluster",
  Orbits: "solar-system figure-eight arenstorf pleiades outer-solar-system",
  "Chaos and stiffness": "double-pendulum duffing lorenz brusselator van-der-pol-mu1000 hires robertson",
};

/** An example that no topic names comes under "More". */
function byTopic(examples: Example[]) {
  const groups = Object.entries(topics).map(([topic, names]) => ({
    topic,
    members: names.split(" ").flatMap((name) => examples.filter((example) => example.name === name)),
  }));
  const rest = examples.filter((example) => !groups.some(({ members }) => members.includes(example)));
  return rest.length > 0 ? [...groups, { topic: "More", members: rest }] : groups;
}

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
      const sections = await Promise.all(
        byTopic(await engine.ask("examples")).map(async ({ topic, members }) => {
          const texts = await Promise.all(members.map(({ name }) => engine.ask("example", name)));
          const cards = members.map((example, i) => this.card(example, texts[i]));
          return [make("h3", {}, topic), make("div", { className: "cards" }, ...cards)];
        }),
      );
      fill(byId("examples"), sections.flat());
      for (const card of byId("examples").querySelectorAll("button")) {
        const picture = { kind: "example", name: card.name } as const;
        const order = { picture, width: 272, height: 160, scale: devicePixelRatio, dark };
        const { bitmap } = await engine.ask("paint", order);
        const { width, height } = bitmap;
        const canvas = Object.assign(card.querySelector("canvas")!, { width, height });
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
