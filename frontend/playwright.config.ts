import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/build.ts",
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM || "/usr/bin/chromium" },
  },
  projects: [
    { name: "app", testMatch: "*.spec.ts", fullyParallel: true },
    { name: "firefox", testMatch: "*.firefox.ts" },
    { name: "model", testMatch: "*.model.ts" },
    { name: "picture", testMatch: "*.picture.ts" },
    { name: "benchmark", testMatch: "*.bench.ts", timeout: 300_000 },
  ],
});
