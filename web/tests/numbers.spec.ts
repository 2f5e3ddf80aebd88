// The page's results beside the command's.
import { expect } from "@playwright/test";
import { command, example, fragment, root } from "./setting.ts";
import { test, type User } from "./user.ts";

const scenario = (name: string) => `${root}/scenarios/${name}.toml`;

/** Without the times taken, and where it ran. */
function results(json: string): unknown {
  const local = new Set(["seconds", "threads", "instruction_set"]);
  return JSON.parse(json, (key, value: unknown) => (local.has(key) ? undefined : value));
}

async function downloadedJson(user: User) {
  return (await user.download(user.report.getByRole("button", { name: "Download JSON" }))).bytes.toString();
}

// Their rates use only + - * / and sqrt.
for (const [name, method, precision] of [
  ["spring", "rk4", "float"],
  ["orbit", "verlet", "double"],
  ["lorenz", "dop853", "double"],
  ["robertson", "rodas5p", "double"],
  ["bouncing-ball", "rk4", "double"],
]) {
  test(`${name} by ${method} in ${precision} has the command's bits`, async ({ user }) => {
    const choices = Object.entries({ method, precision, ...(/dop|rodas/.test(method) && { rtol: "1e-8" }) });
    await user.openExample(name, choices);
    const { bytes } = await user.downloadFromMenu("CSV");
    const options = choices.map(([option, value]) => `--${option}=${value}`);
    expect(bytes.toString()).toBe(command(["run", scenario(name), ...options, "--confirm=false", "-o", "-"]));
  });
}

test("with sines, a run agrees to rounding", async ({ user }) => {
  const numbers = (csv: string) => csv.trim().split("\n").at(-1)!.split(",").map(Number);
  await user.openExample("pendulum", [["method", "rk4"]]);
  const ours = numbers((await user.downloadFromMenu("CSV")).bytes.toString());
  const theirs = numbers(command(["run", scenario("pendulum"), "--method", "rk4", "-o", "-"]));
  expect(ours).toHaveLength(theirs.length);
  theirs.forEach((value, i) => expect(Math.abs(ours[i] - value)).toBeLessThan(1e-11 * (1 + Math.abs(value))));
});

test("run confirms the digits of the exact solution", async ({ user }) => {
  await user.openExample("spring");
  await user.tab("Run");
  await expect(user.report).toContainText("A tighter run confirms every digit shown.");
  const shown = await user.report.getByRole("row").nth(1).getByRole("cell").nth(2).innerText();
  const decimals = shown.split(".")[1].length;
  expect(decimals).toBeGreaterThanOrEqual(4);
  expect(Math.abs(Number(shown) - 80 * Math.cos(Math.sqrt(40) * 10))).toBeLessThanOrEqual(10 ** -decimals);
});

test("compare, converge, stability and advise show the command's tables, and plots", async ({ user }) => {
  await user.openExample("spring");
  for (const [name, ...options] of [
    ["compare"],
    ["converge"],
    ["stability"],
    ["advise", "--within", "x=1%"],
  ]) {
    await user.tab(name);
    await expect(user.report.locator("figure canvas").first()).toHaveJSProperty("ariaBusy", "false");
    const printed = command([name, scenario("spring"), ...options]).replace(/ +/g, " ");
    const rows = await user.report.getByRole("row").allInnerTexts();
    expect(rows.length).toBeGreaterThan(2);
    for (const row of rows)
      expect(printed).toContain(
        row
          .replace(/\s+/g, " ")
          .replace(/ ([\d.]+ [mnu]?s|-) ?$/, "")
          .trim(),
      );
  }
  await user.button("Watch this method").click();
  await user.seesReadout(/^[^\n]*\n$/);
});

test("a sweep has the command's rows and statistics", async ({ user, page }) => {
  const words = ["sweep", scenario("spring"), "--method", "rk4", "--vary", "k=10..50:99"];
  await user.openExample("spring");
  await user.tab("Sweep");
  await page.getByRole("combobox", { name: "Method", exact: true }).selectOption("rk4");
  await user.enter("Vary", "k=10..50:99");
  await expect(user.report).toContainText("99 members");
  const { bytes } = await user.download(user.button("Download CSV"));
  expect(bytes.toString()).toBe(command([...words, "-o", "-"]));
  expect(results(await downloadedJson(user))).toEqual(results(command([...words, "--json"])));
});

test("run and sweep start from a file's only method, and near a parameter's value", async ({ user }) => {
  await user.visit(
    fragment(`parameters.tau = 2
state.y = { start = 1, rate = "-y / tau" }
run = { method = "euler", step = 1, duration = 2 }`),
  );
  await user.seesMotion();
  await user.tab("Run");
  await expect(user.report.getByRole("row").nth(1)).toContainText("0.25"); // (1 - 1/2)^2
  await user.tab("Sweep");
  await expect(user.field("Vary")).toHaveValue("tau=1..3:101");
  await expect(user.report).toContainText("101 ran to the end");
});

test("dropped printouts are identified, however they were saved", async ({ user }) => {
  const rows = (method: string) => command(["run", "spring", "--method", method, "-o", "-"]);
  await user.openExample("spring");
  await user.drop({
    "ada.csv": rows("heun"),
    "bo.csv": Buffer.from(`\ufeff${rows("rk4").replaceAll("\n", "\r\n")}`, "utf16le"),
    "cy.csv": "no numbers",
  });
  await expect(user.report.getByRole("row").nth(1)).toContainText(/ada.csv.*(heun|midpoint|ralston)/);
  await expect(user.report.getByRole("row").nth(2)).toContainText(/bo.csv.*rk4/);
  await expect(user.report.getByRole("row").nth(3)).toContainText(/cy.csv.*unreadable/);
  expect((await user.download(user.button("Download CSV"))).bytes.toString()).toContain("bo.csv");
});

test("a dropped data file fills a table, and survives a reload", async ({ user, page }) => {
  const text = `table.push = { x = { file = "data/push.csv", column = "DURÉE" }, y = { file = "data/push.csv", column = "F" } }
state.y = { start = 0, rate = "push(t)" }
run = { method = "rk4", step = 0.5, duration = 2 }`;
  await user.visit(fragment(text));
  await expect(page.locator("#mistake")).toContainText("push.csv");
  await user.drop({ "push.csv": Buffer.from("durée;F\r\n0;0\r\n2;3,5\r\n", "latin1") });
  await user.seesMotion();
  await page.reload();
  await user.seesMotion();
  expect((await user.downloadFromMenu("CSV")).bytes.toString()).toMatch(/\n4,2,3.5\n$/); // the triangle's area
});

test("the scenario, its pictures and its header download", async ({ user }) => {
  await user.openExample("spring");
  expect((await user.downloadFromMenu("Scenario")).bytes.toString()).toBe(example("spring"));
  expect((await user.downloadFromMenu("PNG")).bytes.subarray(1, 4).toString()).toBe("PNG");
  expect((await user.downloadFromMenu("SVG")).bytes.toString()).toMatch(/<svg[^]*>Mass on a spring</);
  const header = await user.downloadFromMenu("C\\+\\+ header", "rk4");
  expect(header.name).toBe("spring.hpp");
  expect(header.bytes.toString()).toBe(
    command(["export", "spring.toml", "--method", "rk4"], `${root}/scenarios`),
  );
});
