import { answers, button, expectStatus, getLastRequest, selectMenuItem, sendAndWait, sendMessage } from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect } from "./inspect";
import { addEverything } from "./referenceServers";

test.describe("with one concurrent run", () => {
  test.use({ env: { MAX_RUNS: "1" }, reducedMotion: "no-preference" });

  test("the wait names its phase, and nothing on the page animates", async ({ page, context, model }) => {
    await model.scriptPrompt("slow", { text: "Late.", wait_ms: 100_000 });
    await page.goto("/");
    await sendMessage(page, "slow");
    await expect(answers(page)).toContainText("Reading the prompt");
    await expect.poll(() => page.evaluate(() => document.getAnimations().length)).toBe(0);
    await inspect(page, "waiting");

    const secondTab = await context.newPage();
    await secondTab.goto("/");
    await sendMessage(secondTab, "next");
    await expect(answers(secondTab)).toContainText("Queued behind other answers");
    await button(page, "Stop").click();
    await expectStatus(secondTab, "done");
  });
});

test("loading the model is a separate phase, and the next wait shows an estimate", async ({ page, model }) => {
  const installUnloaded = (load_barrier: string) =>
    model.install({
      name: "qwen3:8b",
      capabilities: ["completion", "tools"],
      window: 32768,
      unloaded: true,
      load_barrier,
    });
  await installUnloaded("first load");
  await model.scriptPrompt("First", { text: "One two three.", wait_ms: 300, gap_ms: 10 });
  await model.scriptPrompt("Second", { text: "Late.", wait_ms: 100_000 });
  // With a fixed clock, the estimates do not count down.
  await page.clock.setFixedTime(Date.now());
  await page.goto("/");
  await sendMessage(page, "First");
  await expect(answers(page)).toHaveText("Loading qwen3:8b");
  // An estimate under one second is not shown.
  await page.waitForTimeout(1000);
  await model.releaseBarrier("first load");
  await expectStatus(page, "done");

  await installUnloaded("second load");
  await sendMessage(page, `Second ${"word ".repeat(10_000)}`);
  await expect(answers(page).last()).toContainText(/Loading qwen3:8b\s*about (\d+ min )?\d+ s left/);
  await model.releaseBarrier("second load");
  await expect(answers(page).last()).toContainText(/Reading the prompt\s*about (\d+ min )?\d+ s left/);
});

test("the thinking menu has the model's levels, and Answer now ends the thinking", async ({ page, model }) => {
  await model.install({ name: "qwen3:8b", capabilities: ["completion", "tools", "thinking"], window: 32768 });
  await model.scriptPrompt("puzzle", { reasoning: "Let me consider every case.", hang: true });
  await page.goto("/");
  await sendMessage(page, "A puzzle");
  await expect(answers(page)).toContainText("every case");
  await inspect(page, "thinking");
  await model.scriptPrompt("puzzle", { text: "It is 42." });
  await button(page, "Answer now").click();
  await expect(answers(page)).toContainText("It is 42.");
  expect((await model.requests()).at(-1)).toMatchObject({ reasoning_effort: "none" });

  await page.getByRole("button", { name: /^Thinking/ }).click();
  await expect(page.getByRole("menuitemradio")).toHaveText(["Default", "Off", "On"]);
  await page.getByRole("menuitemradio", { name: "Off" }).click();
  await sendAndWait(page, "Another");
  expect((await model.requests()).at(-1)).toMatchObject({ reasoning_effort: "none" });
  await page.reload();
  await selectMenuItem(page, "Thinking: Off", "Default");
  await sendAndWait(page, "A third");
  expect(await getLastRequest(model)).not.toContain('"reasoning_effort":"none"');

  await model.setFlavor("0.40.26");
  const levels = { thinking_levels: ["low", "medium", "high"], default_thinking_level: "medium" };
  await model.install({ name: "gpt-oss:20b", capabilities: ["completion", "thinking"], window: 32768, ...levels });
  await page.reload();
  await expect(button(page, "Model: gpt-oss:20b")).toBeVisible();
  await page.getByRole("button", { name: /^Thinking/ }).click();
  await expect(page.getByRole("menuitemradio")).toHaveText([/^Default/, "Low", "Medium", "High"]);
  await page.getByRole("menuitemradio", { name: "High" }).click();
  await sendAndWait(page, "A fourth");
  expect((await model.requests()).at(-1)).toMatchObject({ model: "gpt-oss:20b", reasoning_effort: "high" });
});

test("a background tab reports that it needs an approval, and that its answer is ready", async ({
  page,
  studio,
  model,
}) => {
  await studio.api("PUT", "/mcp/servers/time/policy", { policy: "ask" });
  await model.scriptPrompt(
    "later",
    { text: "One moment.", barrier: "end", ...call("get_current_time") },
    { text: "Noon." },
  );
  await page.goto("/");
  await sendMessage(page, "later");
  // Playwright reports every page as focused, and a headless browser has no notification center.
  await page.evaluate(() => {
    document.hasFocus = () => false;
    function recordNotification(title: string, { body }: NotificationOptions) {
      document.body.dataset.notification = `${title}: ${body}`;
    }
    Object.assign(window, { Notification: Object.assign(recordNotification, { permission: "granted" }) });
  });
  await model.releaseBarrier("end");
  await expect(page).toHaveTitle(/^● Needs you · later/);
  await expect(page.locator("body")).toHaveAttribute("data-notification", "Needs you: later");
  await button(page, "Allow once").click();
  await expect(page).toHaveTitle(/^● Answer ready · later/);
  await expect(page.locator("body")).toHaveAttribute("data-notification", "Answer ready: later");

  await page.evaluate(() => {
    document.hasFocus = () => true;
    dispatchEvent(new Event("focus"));
  });
  await expect(page).toHaveTitle(/^later/);
});

test("a larger context window is offered when the tools do not fit", async ({ page, studio, model }) => {
  await addEverything(studio);
  await model.install({ name: "qwen3:8b", capabilities: ["completion", "tools"], window: 2048 });
  await page.goto(studio.ownerLink);
  await sendAndWait(page, "Hello");
  await expect(answers(page)).toContainText("2,048 tokens is too small for the enabled tools");
  await inspect(page, "context-window-offer");
  await page.getByRole("button", { name: /^Use [\d,]+ tokens$/ }).click();
  await expect(page.getByText(/now uses qwen3:8b-\d+k/)).toBeVisible();
  await sendAndWait(page, "Again");
  expect((await model.requests()).at(-1)?.model).toMatch(/^qwen3:8b-\d+k$/);
});
