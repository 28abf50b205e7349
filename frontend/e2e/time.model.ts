import { answers, toolCall } from "./chatPage";
import { expect, test } from "./harness";
import { getRealModelEnv, RUN_TIMEOUT_MS } from "./realModel";
import { toggle } from "./shellPage";

test.use({ env: getRealModelEnv() });

test("a real model answers the Time demo prompt with the real Time server", async ({ page }) => {
  test.setTimeout(RUN_TIMEOUT_MS);
  await page.goto("/");
  // A real model invents URLs for Fetch, and tests stay on this machine.
  for (const server of ["Fetch", "DeepWiki"]) await toggle(page, server).uncheck();
  await page.getByRole("button", { name: "Use Time MCP and tell me current time in Tokyo and New York" }).click();
  await expect(answers(page)).not.toHaveAttribute("data-status", "running", { timeout: RUN_TIMEOUT_MS });
  console.log(await answers(page).innerText());

  await expect(answers(page)).toHaveAttribute("data-status", "done");
  await expect(toolCall(page, "get_current_time")).toContainText("Done");
  const text = answers(page).locator("> .md").last();
  await expect(text).toContainText("Tokyo");
  await expect(text).toContainText(/\d:\d\d/);
  await expect(text).not.toContainText("The model gave no answer");
});
