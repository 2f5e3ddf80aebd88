// Packs the shell, the worker and the core into one file. Usage: node build.js CORE_FOLDER SITE_FOLDER NOTICE...
import { build } from "esbuild";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { argv } from "node:process";
import { deflateSync } from "node:zlib";

const [core, site, ...notices] = argv.slice(2).map((path) => resolve(path));
const here = import.meta.dirname;
const read = (/** @type {string} */ path) => readFileSync(resolve(here, path), "utf8");

/** @param {string} entry @param {import("esbuild").BuildOptions} options */
async function bundle(entry, options = {}) {
  const target = ["chrome111", "firefox114", "safari16.4"];
  const common = {
    absWorkingDir: here,
    bundle: true,
    minify: true,
    legalComments: /** @type {const} */ ("none"),
  };
  const { outputFiles } = await build({ ...common, ...options, entryPoints: [entry], target, write: false });
  return outputFiles?.[0].text ?? "";
}

const worker = await bundle("src/worker/main.ts", { alias: { "stepwell-core": join(core, "core.js") } });
const script = await bundle("src/main.ts", { define: { WORKER_SOURCE: JSON.stringify(worker) } });

/** @type {{packages: Record<string, {dev?: boolean}>}} */
const { packages } = JSON.parse(read("package-lock.json"));
const bundled = Object.keys(packages).filter((folder) => folder && !packages[folder].dev);
const licences = [...bundled.map((folder) => `${folder}/LICENSE`), ...notices]
  .map((file) => `== ${basename(dirname(file))}\n\n${read(file)}`)
  .join("\n");

/** @type {Record<string, string>} */
const parts = {
  style: `<style>${await bundle("src/page.css")}</style>`,
  hash: createHash("sha256").update(script).digest("base64"),
  licences: `${read("../LICENSE")}\n${licences}`.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  core: deflateSync(readFileSync(join(core, "core.wasm")), { level: 9 }).toString("base64url"),
  script: `<script>${script}</script>`,
};
mkdirSync(site, { recursive: true });
writeFileSync(
  join(site, "index.html"),
  read("src/index.html").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]),
);
