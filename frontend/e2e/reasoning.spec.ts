import { execFileSync } from "node:child_process";
import { button, readClipboard, sendAndWait } from "./chatPage";
import { call, expect, test } from "./harness";
import { desktop, inspect } from "./inspect";
import { toolsSidebar } from "./shellPage";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test("the sidebar shows each turn's rounds, repairs and truncations, and repeats a request with curl", async ({
  page,
  studio,
  model,
}) => {
  await model.install({ name: "qwen3:8b", capabilities: ["completion", "tools"], window: 4096 });
  const textTurn = {
    text: "It is late in the evening there, and well past the time for dinner.",
    wait_ms: 150,
    gap_ms: 70,
  };
  await model.scriptPrompt("What's the time", call("functions.get_current_time", { timezone: "Asia/Tokyo" }), textTurn);
  await model.scriptPrompt("long page", call("fetch", { url: `${studio.site}/long`, max_length: 60_000 }), {
    text: "Read.",
  });
  await page.goto("/");
  await sendAndWait(page, `What's the time? Keep $(echo this) and "that" as text`);
  await sendAndWait(page, `Read the long page ${studio.site}/long`);
  await page.reload();

  const turns = page.getByRole("list", { name: "Turns" }).locator("> li");
  await expect(turns).toHaveCount(2);
  await expect(turns.first()).toContainText(/Round 1.*fetch.*Context:.*Round 2/);
  await expect(turns.last()).toContainText(
    /Round 1.*Waiting.*Repair:.*get_current_time.*Round 2.*Generating.*tokens\/s/,
  );
  await expect(turns.last(), "a round with a tool call has no rate").not.toContainText(/tokens\/s.*Round 2/);
  await expect(toolsSidebar(page)).not.toContainText(/tokens|%/);
  await expect(page.getByRole("region", { name: "Context window" })).toContainText(
    /of 4,096System[1-9].*Tools[1-9].*History[1-9].*Results[1-9]/,
  );

  await turns.last().getByRole("button", { name: "Show the request of round 2" }).click();
  await expect(page.getByRole("dialog")).toContainText('"role": "tool"');
  await inspect(page, "request", [desktop]);
  await button(page, "Copy as curl").click();
  execFileSync("sh", { input: await readClipboard(page), stdio: "pipe", env: { PATH: process.env.PATH } });
  const requests = await model.requests();
  expect(requests).toHaveLength(5);
  expect(requests[4]).toEqual(requests[1]);
});

test("the gauge has no bar if the model server does not report the context window", async ({ page, studio, model }) => {
  await studio.stop();
  await model.setFlavor("openai");
  await studio.start();
  await page.goto("/");
  await sendAndWait(page, "Hello");
  const gauge = page.getByRole("region", { name: "Context window" });
  await expect(gauge).toContainText(/≈ [1-9][\d,]* tokens, size unknown/);
  await expect(gauge.locator(".gauge-bar")).toHaveCount(0);
});
