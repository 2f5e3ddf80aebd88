// Links and saved pages, which may be a stranger's.
import { expect } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { example, fragment } from "./setting.ts";
import { test, User } from "./user.ts";

const titled = (title: string) => example("spring").replace('"Mass on a spring"', JSON.stringify(title));

const endless = example("spring").replace('step = "0.1 s"', 'step = "1e-7 s"');

test("a link carries the scenario and the settings to another browser", async ({ user, page, browser }) => {
  await user.visit();
  await user.seesMotion();
  await user.write(titled("Résumé 振動"));
  await user.enter("k", "90");
  await page.getByLabel("One pane").check();
  await expect(page.locator("#title")).toHaveText("Résumé 振動");
  await user.seesMotion();
  await user.button("Share").click();
  const other = new User(await browser.newPage(), await user.field("Link").inputValue());
  await other.visit();
  await expect(other.page.locator("#title")).toHaveText("Résumé 振動");
  await expect(other.field("k")).toHaveValue("90");
  await expect(other.page.getByLabel("One pane")).toBeChecked();
  await other.page.close();
});

test("a saved page works offline from disk, and keeps its reader's edits", async ({
  user,
  page,
  context,
}, info) => {
  const title = "</script><!-- saved";
  await user.visit(fragment(titled(title)));
  await user.seesMotion();
  writeFileSync(info.outputPath("lesson.html"), (await user.downloadFromMenu("Save as one file")).bytes);
  await context.setOffline(true);
  await page.goto(pathToFileURL(info.outputPath("lesson.html")).href);
  await user.seesMotion();
  await expect(page.locator("#title")).toHaveText(title);
  await user.write(titled("Mine"));
  await page.reload();
  await expect(page.locator("#title")).toHaveText("Mine");
  await user.tab("Compare");
  await expect(user.report).toContainText("104.1 px");
});

test("no link, example or other tab replaces the user's work", async ({ user, page, context }) => {
  await user.visit();
  await user.seesMotion();
  await user.write(titled("Mine"));
  await user.visit(fragment(titled("Theirs"), { name: "spring" }));
  await expect(page.locator("#title")).toHaveText("Theirs");
  await user.visit();
  await expect(page.locator("#title")).toHaveText("Mine");

  const other = new User(await context.newPage(), user.address);
  await other.visit();
  await other.seesMotion();
  await other.write(titled("In the other tab"));
  await expect(other.page.locator("#title")).toHaveText("In the other tab");
  await other.page.close();
  await user.write(titled("Mine, again"));
  await page.evaluate((hash) => (location.hash = hash), fragment(titled("Theirs"), { name: "spring" }));
  await expect(page.locator("#title")).toHaveText("Theirs");
  await user.write(titled("Theirs, edited"));
  for (const [place, title] of ["Theirs, edited", "Mine, again", "In the other tab"].entries()) {
    await user.button("Examples").click();
    await page.locator("#own-work strong").nth(place).click();
    await expect(page.locator("#title")).toHaveText(title);
  }
});

test("a link's text stays text", async ({ user, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const text = titled(markup)
    .replace(/about = .*/, `about = "${markup}"`)
    .replace('name = "position"', `$&\ntitle = "${markup}"`);
  await user.visit(fragment(text, { name: markup, data: [[markup, ""]] }));
  await expect(page.locator("#title, #about")).toHaveText([markup, markup]);
  expect((await user.downloadFromMenu("SVG")).bytes.toString()).not.toContain("<img");
  await user.tab("Compare");
  expect((await user.download(user.button("SVG").first())).bytes.toString()).toContain("&lt;img");
  await user.write(`"${markup}" = 1`);
  await expect(page.locator("#mistake")).toContainText(markup);
  await expect(page.locator("img:not(.cm-widgetBuffer)")).toHaveCount(0);
});

test("a damaged or oversized link is refused, and the page still opens", async ({ user, page }) => {
  for (const [hash, complaint] of [
    [fragment(example("orbit")).slice(0, 300), "damaged or cut short"],
    ["#s=%%%", "damaged or cut short"],
    [fragment("", { choices: [[1, 2]] }), "damaged or cut short"],
    [fragment(" ".repeat(5 * 2 ** 20)), "larger than the limits"],
    [fragment(" ".repeat(100 * 2 ** 20)), "larger than the limits"],
  ]) {
    await user.visit(hash);
    await expect(page.locator("#toast")).toContainText(complaint);
    await expect(page.locator("#title")).toHaveText("Mass on a spring");
  }
});

test("the command's limits hold for a link's scenario and settings", async ({ user, page }) => {
  await user.visit(
    fragment(example("spring").replace("-k/m * x", "(".repeat(5000) + "x" + ")".repeat(5000))),
  );
  await expect(page.locator("#mistake")).toContainText(/^Line 11: .*(deep|nest)/);
  const steps = Array.from({ length: 40 }, (_, i) => (i + 1) / 100).join(",");
  await user.visit(fragment(example("spring"), { choices: [["step", steps]] }));
  await expect(page.locator("#mistake")).toContainText("at most 32");
  await user.button("Back to the file's values").click();
  await user.seesMotion();
});

test("a heavy run leaves the page alive, and a heavy analysis can be cancelled", async ({ user, page }) => {
  await user.visit(
    fragment(endless, {
      choices: [
        ["duration", "90"],
        ["max-steps", "1e12"],
      ],
    }),
  );
  await expect(page.locator("#pace")).toContainText("reaching");
  await user.tab("Sweep");
  await page.getByRole("combobox", { name: "Method", exact: true }).selectOption("rk4");
  await page.waitForTimeout(1000);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await user.button("Cancel").click();
  await expect(user.report).toHaveText("Cancelled.");
  await expect.poll(() => page.workers().length).toBe(1);
});

test("a worker that never answers can be cancelled, or edited away", async ({ user, page }) => {
  const hang = () => page.workers()[0].evaluate("setTimeout(() => { for (;;); })");
  await user.visit();
  await user.seesMotion();
  await hang();
  await user.button("Cancel").click();
  await expect(page.locator("#halt")).toContainText("cancelled");
  await user.button("Run again").click();
  await user.seesMotion();
  await expect.poll(() => page.workers().length).toBe(1);
  await hang();
  await expect(page.locator("#busy")).toBeVisible();
  await user.write("a mistake");
  await expect(page.locator("#mistake")).toContainText("Line 1");
  await user.seesMotion();
  await user.write(titled("Lighter"));
  await expect(page.locator("#title")).toHaveText("Lighter");
});

test("running out of memory gives a message, and loses no edit", async ({ user, page }) => {
  await user.visit();
  await user.seesMotion();
  await page.workers()[0].evaluate(() => {
    WebAssembly.Memory.prototype.grow = () => {
      throw new RangeError("a small device");
    };
  });
  await user.write(`# large
state.u = { for = "i in 1..900000", start = 1, rate = "-u[i]" }
run = { method = "rk4", step = 0.1, duration = 1 }`);
  await expect(page.getByText("ran out of memory")).toBeVisible();
  await user.seesMotion();
  await page.reload();
  await expect(user.editor).toContainText("# large");
});
