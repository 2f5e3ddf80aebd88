// What the tests and the benchmark work with: the built page on loopback, the built command, and Chromium.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { env } from "node:process";
import { deflateSync } from "node:zlib";

export const root = resolve(import.meta.dirname, "../..");
export const pageFile = `${root}/build/web/site/index.html`;

export const launchOptions = {
  executablePath: env.STEPWELL_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
};

/** What `stepwell` prints. It runs in `folder`. */
export function command(words: string[], folder = root) {
  const program = `${root}/build/${env.STEPWELL_PRESET ?? "release"}/bin/stepwell`;
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
}

export async function serve() {
  const html = readFileSync(pageFile);
  const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(html));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close(),
  };
}

export const example = (name: string) => readFileSync(`${root}/scenarios/${name}.toml`, "utf8");

/** The fragment of a link, made as docs/web.md says. */
export function fragment(text: string, more: object = {}) {
  const work = { format: 1, name: "lesson", text, choices: [], data: [], ...more };
  return `#s=${deflateSync(JSON.stringify(work)).toString("base64url")}`;
}
