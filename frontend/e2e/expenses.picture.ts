import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Page } from "@playwright/test";
import { answers, button, sendMessage, toolCall } from "./chatPage";
import { expect, test } from "./harness";
import { getRealModelEnv, RUN_TIMEOUT_MS } from "./realModel";
import { reasoningSidebar, serverState, toggle } from "./shellPage";

const PICTURE_PATH = resolve(import.meta.dirname, "../../docs/images/studio.png");

const expenses = `date,description,amount
2026-03-02,Train ticket,86.40
2026-03-02,Taxi,23.75
2026-03-03,Hotel,312.00
2026-03-03,Dinner,47.90
2026-03-04,Conference fee,195.00
2026-03-04,Lunch,18.65
2026-03-05,Airport bus,12.55
`;
const EXPECTED_TOTAL = /\b696\.25\b/;

test.use({
  viewport: { width: 1280, height: 800 },
  deviceScaleFactor: 1.5,
  colorScheme: "dark",
  env: getRealModelEnv(),
});

/** Approves each tool call until the run ends, and returns the number of approvals. */
async function approveCalls(page: Page): Promise<number> {
  const allowButton = button(page, "Allow once").first();
  const endedAnswer = answers(page).and(page.locator('[aria-busy="false"]'));
  for (let approvalCount = 0; ; approvalCount++) {
    await allowButton.or(endedAnswer).first().waitFor({ timeout: RUN_TIMEOUT_MS });
    if (await endedAnswer.isVisible()) return approvalCount;
    const clickedButton = await allowButton.elementHandle();
    await clickedButton?.click();
    await clickedButton?.waitForElementState("hidden");
  }
}

test("a real model totals a CSV column and saves the result after approval", async ({ page, studio }) => {
  test.setTimeout(RUN_TIMEOUT_MS);
  const directory = join(studio.directory, "trip");
  const totalPath = join(directory, "total.txt");
  await mkdir(directory);
  await writeFile(join(directory, "expenses.csv"), expenses);

  await page.goto(studio.ownerLink);
  await button(page, "Dismiss the version warning").click();
  await button(page, "Add a folder").click();
  await page.getByLabel("Directories").fill("~/trip");
  await page.keyboard.press("Enter");
  await expect(serverState(page, "Files", "Connected")).toBeVisible();
  await button(page, "Add exact arithmetic").click();
  await expect(serverState(page, "Compute", "Connected")).toBeVisible();
  // A real model invents URLs for Fetch, and tests stay on this machine.
  for (const server of ["Fetch", "DeepWiki"]) await toggle(page, server).uncheck();
  await page.getByRole("button", { name: /^Thinking/ }).click();
  await page.getByRole("menuitemradio", { name: "Off" }).click();

  await sendMessage(page, "Add up the amounts in expenses.csv and save the total to total.txt");
  const approvalCount = await approveCalls(page);
  console.log(await answers(page).innerText(), "\n", await reasoningSidebar(page).innerText());

  await expect(answers(page)).toHaveAttribute("data-status", "done");
  expect(approvalCount).toBeGreaterThan(0);
  expect(await readFile(totalPath, "utf8")).toMatch(EXPECTED_TOTAL);
  expect(await readFile(join(directory, "expenses.csv"), "utf8")).toBe(expenses);

  await expect(toolCall(page, "run_javascript")).toHaveAttribute("data-status", "succeeded");
  await button(page, "Undo the change to total.txt").waitFor();
  await page.mouse.move(0, 0);
  await expect(page.locator("body")).not.toContainText(studio.directory, { useInnerText: true });
  await page.screenshot({ path: PICTURE_PATH });

  await button(page, "Undo the change to total.txt").click();
  await expect(answers(page)).toContainText("Undone");
  expect(existsSync(totalPath)).toBe(false);
});
