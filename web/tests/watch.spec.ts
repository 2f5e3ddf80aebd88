// The editor and the viewer.
import { expect } from "@playwright/test";
import { readdirSync } from "node:fs";
import { example, root } from "./setting.ts";
import { test } from "./user.ts";

test("it opens on a lesson that moves, and the first lessons lead the gallery", async ({ user, page }) => {
  await user.visit();
  await user.seesMotion();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mass on a spring");
  await user.button("Examples").click();
  await expect(page.locator(".card")).toHaveCount(readdirSync(`${root}/scenarios`).length);
  const names = await page
    .locator(".card")
    .evaluateAll((cards) => cards.map((card) => card.getAttribute("name")));
  expect(names.slice(0, 5)).toEqual(["spring", "energy", "projectile", "thin-wall", "orbit"]);
});

test("every example plays", async ({ user, page }) => {
  await user.visit();
  for (const file of readdirSync(`${root}/scenarios`)) {
    await test.step(file, async () => {
      await user.drop({ [file]: example(file.replace(".toml", "")) });
      await expect(page.locator("#file-name")).toHaveText(file);
      await expect(page.locator("#title")).toHaveText(
        /^title = "(.*)"/m.exec(example(file.replace(".toml", "")))![1],
      );
      await expect(page.locator("#timeline")).not.toHaveValue("0");
      await expect(page.locator("#mistake")).toBeHidden();
      await expect(page.locator("#halt")).toBeHidden();
    });
  }
});

test("an edit reruns, a mistake is marked while the last good run stays, and a reload keeps it", async ({
  user,
  page,
}) => {
  await user.visit();
  await user.seesMotion();
  await user.write(example("spring").replace("rk4", "heun"));
  await user.seesReadout(/heun/);
  await user.write(example("spring").replace("-k/m * x", "-kk/m * x"));
  await expect(page.locator("#mistake")).toHaveText(/^Line 11: .*kk/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("kk");
  await user.seesMotion();
  await user.seesReadout(/heun/);
  await page.reload();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("kk");
  await user.write(example("spring"));
  await user.seesMotion();
  await expect(page.locator("#mistake")).toBeHidden();
});

test("keys, tables and choices complete from the schema", async ({ user, page }) => {
  await user.visit();
  await user.seesMotion();
  for (const [before, typed, offered] of [
    ["[state.x]\n", "acc", "acceleration"],
    ["[run]\n", "dur", "duration"],
    ["", "[para", "parameters"],
    ["[parameters]\nk = { value = 1, ", "ma", "max"],
    ["[scene]\nbody = [{ at = [0, 1] }, { ", "rad", "radius"],
    ["[run]\nmethod = ", '"dop8', "dop853"],
    ["[[plot]]\nkind = ", '"pha', "phase"],
  ]) {
    await user.write(`#\n${before}`);
    await page.keyboard.type(typed);
    await expect(page.locator(".cm-tooltip-autocomplete li").first()).toHaveText(offered);
  }
});

test("the controls change the runs, and survive a reload", async ({ user, page }) => {
  await user.visit();
  await user.enter("x0", "40");
  await user.enter("step", "20 Hz");
  await page.getByLabel("Add a method").selectOption("euler");
  await user.button("Remove rk4").click();
  await user.seesReadout(/^semi-implicit-euler \(step 0.05 s\).*\neuler \(step 0.05 s\).*\n$/);
  await page.reload();
  await expect(user.field("x0")).toHaveValue("40");
  await user.enter("k", "3 kg");
  await expect(page.locator("#toast")).toContainText("kg");
  await expect(user.field("k")).toHaveValue("40");
  await page.getByLabel("m slider").press("End");
  await expect(user.field("m")).toHaveValue("10");
  await user.button("Back to the file's values").click();
  await user.seesReadout(/rk4 \(step 0.1 s\)/);
});

test("keys pause, tick and show the next step", async ({ user, page }) => {
  await user.visit();
  await user.seesMotion();
  for (const key of ["Space", "r", "ArrowRight", "ArrowRight", "ArrowLeft"]) await user.panes.press(key);
  await expect(page.locator("#time")).toHaveText("0.10 s");
  await user.panes.press("r");
  // At rest at the start, and half a step later moving at -k/m x0 h/2 = -160 px/s.
  await expect(page.locator("#step-picture")).toHaveAttribute("aria-label", /^k1: 0; k2: -160;/);
  await user.panes.press("+");
  await expect(user.field("Playback")).toHaveValue("2");
  await user.panes.press("o");
  await expect(page.getByLabel("One pane")).toBeChecked();
});

test("a scene in space turns by dragging and by keys", async ({ user, page }) => {
  const picture = () => user.panes.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await user.openExample("lorenz", [["duration", "2"]]);
  await user.goToEnd();
  await user.seesReadout(/time: 2\.0/);
  await page.waitForTimeout(500);
  const fitted = await picture();
  await user.panes.dragTo(user.panes, { targetPosition: { x: 50, y: 200 } });
  await expect.poll(async () => (await picture()) === fitted).toBe(false);
  await user.panes.press("0");
  await expect.poll(async () => (await picture()) === fitted).toBe(true);
  await user.panes.press("k");
  await expect.poll(async () => (await picture()) === fitted).toBe(false);
});

test("E leads to the editor, and Escape back to the keys", async ({ user, page }) => {
  await user.visit();
  await user.seesMotion();
  for (const key of ["c", "e"]) await page.keyboard.press(key);
  await expect(user.editor).toBeFocused();
  for (const key of ["Escape", "o"]) await page.keyboard.press(key);
  await expect(page.getByLabel("One pane")).toBeChecked();
  await expect(page.locator("#saved")).toBeHidden(); // no key was typed
});

test("Open takes a scenario that Notepad saved, and a program's rows", async ({ user, page }) => {
  const open = async (name: string, text: string) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), user.button("Open").click()]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  };
  await user.visit();
  await user.seesMotion();
  await open("mine.toml.txt", "state.y = { start = 1, rate = 'y' }\r\nrun = { step = 0.5, duration = 2 }");
  await expect(page.locator("#file-name")).toHaveText("mine.toml");
  await open("ada.csv", "t,y\n0,1\n0.5,1.5\n1,2.25\n1.5,3.375\n2,5.0625\n");
  await expect(user.report.getByRole("row").nth(1)).toContainText(/ada.csv.*euler/);
});

test("on a phone nothing is wider than the screen, or than its field", async ({ user, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await user.openExample("orbit");
  expect(await user.field("mu").evaluate((field) => field.scrollWidth - field.clientWidth)).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await user.tab("Compare");
  await expect(user.report.locator("table")).toBeVisible();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
