// A user at the page. Every test fails on an uncaught error, a breach of the page's policy or a request elsewhere.
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { example, fragment, serve } from "./setting.ts";

export class User {
  readonly panes: Locator;
  readonly editor: Locator;
  readonly report: Locator;

  constructor(
    readonly page: Page,
    readonly address: string,
  ) {
    this.panes = page.locator("#panes");
    this.editor = page.getByRole("textbox", { name: "Scenario" });
    this.report = page.locator(".analysis:visible .report:not([inert])");
  }

  async visit(hash = "") {
    await this.page.goto("about:blank");
    await this.page.goto(this.address + hash);
  }

  async openExample(name: string, choices: string[][] = []) {
    await this.visit(fragment(example(name), { name, choices }));
    await this.seesReadout(/time: /);
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(name: string) {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  async enter(name: string, text: string) {
    await this.field(name).fill(text);
    await this.field(name).press("Enter");
  }

  async write(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  tab(name: string) {
    return this.page.getByRole("tab", { name }).click();
  }

  seesReadout(words: RegExp) {
    return expect(this.panes).toHaveAttribute("aria-label", words);
  }

  async seesMotion() {
    const picture = () => this.panes.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    await this.seesReadout(/time: /);
    const before = await picture();
    await expect.poll(async () => (await picture()) !== before).toBe(true);
  }

  /** Pauses on the last tick. */
  async goToEnd() {
    await this.page.locator("#timeline").fill("10000");
  }

  async download(button: Locator) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  async downloadFromMenu(kind: string, run?: string) {
    await this.button("Download").click();
    if (run) await this.page.getByLabel("For the run of").selectOption(run);
    return this.download(this.page.getByRole("button", { name: new RegExp(`^${kind}`) }));
  }

  async drop(files: Record<string, string | Buffer>, target = "main") {
    const contents = Object.entries(files).map(([name, content]) => ({
      name,
      bytes: [...Buffer.from(content)],
    }));
    const dataTransfer = await this.page.evaluateHandle((dropped) => {
      const transfer = new DataTransfer();
      for (const { name, bytes } of dropped) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, contents);
    await this.page.dispatchEvent(target, "drop", { dataTransfer });
  }
}

export const test = base.extend<{ user: User }>({
  async user({ page, context }, use) {
    const { address, close } = await serve();
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => {
      if (!request.url().startsWith(address) && !/^(blob|data|file):/.test(request.url()))
        faults.push(request.url());
    });
    await use(new User(page, address));
    close();
    expect(faults).toEqual([]);
  },
});
