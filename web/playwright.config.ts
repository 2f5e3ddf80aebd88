import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/setting.ts";

export default defineConfig({
  testDir: "tests",
  outputDir: "../build/web/test-results",
  reporter: "list",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: { launchOptions, viewport: { width: 1440, height: 900 } },
});
