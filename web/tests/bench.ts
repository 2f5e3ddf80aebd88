// Row 24 of docs/benchmarks.md. scripts/bench runs it.
import { chromium, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { env } from "node:process";
import { gzipSync } from "node:zlib";
import { command, fragment, launchOptions, pageFile, root, serve } from "./setting.ts";

function line(work: string, ours: string, target: string, met: boolean, peer = "", ratio = "") {
  const cells = ["24", work, ours, peer, ratio, target + (met ? "" : ", **missed**")];
  console.log(`|${cells.map((cell) => (cell ? ` ${cell} ` : " ")).join("|")}|`);
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** From the start of the navigation, in a browser that has never seen the page. */
async function firstMotion(page: Page, address: string) {
  await page.goto(address, { waitUntil: "commit" });
  const moved = () =>
    Number(document.querySelector<HTMLInputElement>("#timeline")?.value) > 0 && performance.now();
  return (await (await page.waitForFunction(moved)).jsonValue()) as number;
}

/** From asking the worker for a frame until it is on the canvases. */
function frameTimes(page: Page) {
  return page.evaluate(async () => {
    const times: number[] = [];
    // eslint-disable-next-line @typescript-eslint/unbound-method -- it is applied to each worker below
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message: unknown) {
      const start = performance.now();
      this.addEventListener("message", () => times.push(performance.now() - start), { once: true });
      post.call(this, message);
    };
    await new Promise((done) => setTimeout(done, 3000));
    return times;
  });
}

async function orbit(page: Page, address: string) {
  const steps = 1e7;
  const file = `${root}/bench/scenarios/kepler.toml`;
  const duration = `${steps * 0.01}`;
  await page.goto(address + fragment(readFileSync(file, "utf8"), { choices: [["duration", duration]] }));
  await page.getByText("Kepler orbit", { exact: true }).waitFor();
  await page.getByRole("tab", { name: "Run" }).click();
  await page.getByRole("combobox", { name: "Method", exact: true }).selectOption("rk4");
  await page.getByText("10,000,000 steps").waitFor({ timeout: 120_000 });
  env.STEPWELL_SIMD = "sse2"; // for which the command makes no machine code
  const [ours, theirs] = [[] as number[], [] as number[]];
  for (let round = 0; round < 3; ++round) {
    let [downloaded, printed] = ["", ""];
    const download = async () => {
      const [json] = await Promise.all([
        page.waitForEvent("download"),
        page.getByText("Download JSON").click(),
      ]);
      downloaded = readFileSync(await json.path(), "utf8");
    };
    ours.push(await timed(download));
    theirs.push(await timed(() => (printed = command(["run", file, "--duration", duration, "--json"]))));
    if (downloaded !== printed) throw new Error("the page's orbit is not the command's");
  }
  return [ours, theirs].map((times) => (1e6 * Math.min(...times)) / steps);
}

const megabytes = gzipSync(readFileSync(pageFile)).length / 1e6;
line("The page, compressed with gzip", `${megabytes.toFixed(2)} MB`, "under 3 MB", megabytes < 3);

const { address, close } = await serve();
const browser = await chromium.launch(launchOptions);
const newPage = () => browser.newPage({ viewport: { width: 1440, height: 900 } });
const starts: number[] = [];
for (let round = 0; round < 3; ++round) {
  const fresh = await newPage();
  starts.push(await firstMotion(fresh, address));
  await fresh.close();
}
line(
  "The page, from loopback to first motion",
  `${median(starts).toFixed(0)} ms`,
  "under 2 s",
  median(starts) < 2000,
);

const page = await newPage();
await firstMotion(page, address);
const frame = median(await frameTimes(page));
line(
  "The page, a frame of `spring` at 1440 × 900 with no GPU",
  `${frame.toFixed(1)} ms`,
  "under 16 ms",
  frame < 16,
);

const [ours, theirs] = await orbit(page, address);
const [peer, ratio] = [`the command's interpreter: ${theirs.toFixed(0)} ns`, theirs / ours];
line(
  "One Kepler orbit on the page, RK4, a step",
  `${ours.toFixed(0)} ns`,
  "0.5x",
  ratio >= 0.5,
  peer,
  `${ratio.toFixed(2)}x`,
);
await browser.close();
close();
