import { answers, button, composer, expectStatus, readClipboard, sendAndWait, sendMessage, toolCall } from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect } from "./inspect";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const code = `for zone in ("Asia/Tokyo", "America/New_York"):\n    print(now(zone), 24)  # local time`;

const answer = `## Current time

Tokyo is **14 hours** ahead of New York, by the \`get_current_time\` tool.

| City | Zone | Offset |
|---|---|--:|
| Tokyo | Asia/Tokyo | +09:00 |
| New York | America/New_York | -05:00 |

- Neither city is on summer time.
- The [zone database](https://www.iana.org/time-zones) has the rules.

\`\`\`python
${code}
\`\`\`

![map](https://example.com/map.png) <img src="https://example.com/x.png">`;

test("a demo prompt thinks, calls Time and streams Markdown", async ({ page, model }) => {
  const calls = ["Asia/Tokyo", "America/New_York"].flatMap(
    (timezone) => call("get_current_time", { timezone }).calls ?? [],
  );
  await model.scriptPrompt(
    "Tokyo and New York",
    { reasoning: "Two cities, so I need the time tool twice.", calls, wait_ms: 100, gap_ms: 20 },
    { text: answer, barrier: "answer", gap_ms: 3 },
  );
  await page.goto("/");
  await expect(page.getByRole("list", { name: "Prompts to try" }).getByRole("button")).toHaveCount(3);
  await inspect(page, "welcome");
  await page.getByRole("button", { name: "Use Time MCP and tell me current time in Tokyo and New York" }).click();

  await expect(toolCall(page, "get_current_time")).toContainText(/America\/New_York.*\d m?s.*Done/);
  await expect(button(page, "Stop")).toBeVisible();
  await model.releaseBarrier("answer");
  await expectStatus(page, "done");
  await expect(page.getByRole("cell", { name: "+09:00" })).toBeVisible();
  await expect(page.locator(".hljs-keyword").first()).toHaveText("for");
  await expect(answers(page).locator("img")).toHaveCount(0);
  await button(page, "Copy code").click();
  expect(await readClipboard(page)).toBe(code);
  await button(page, "Copy answer").click();
  expect(await readClipboard(page)).toBe(answer);

  await expect(page.getByText("Two cities")).toBeHidden();
  await page.getByRole("button", { name: /Thought for/ }).click();
  await expect(page.getByText("Two cities")).toBeVisible();
  await toolCall(page, "get_current_time").getByRole("button").click();
  await expect(toolCall(page, "get_current_time")).toContainText("day_of_week");
  await inspect(page, "answer");
});

test("Stop keeps the text so far, and a failure says what to do and can be retried", async ({ page, model }) => {
  await model.scriptPrompt("ramble", { text: "This is all so far.", hang: true });
  await model.scriptPrompt("fail", { status: 404, error: "model 'qwen3:8b' not found" });
  await page.goto("/");
  await sendMessage(page, "ramble");
  await expect(answers(page)).toContainText("This is all so far.");
  await button(page, "Stop").click();
  await expect(answers(page)).toContainText(/This is all so far.*Stopped/);
  await sendMessage(page, "ramble again");
  await composer(page).press("Escape");
  await expectStatus(page, "cancelled");

  await sendMessage(page, "fail");
  await expect(answers(page).getByRole("alert")).toContainText("ollama pull qwen3:8b");
  await inspect(page, "failure");
  await model.scriptPrompt("fail", { text: "Better now." });
  await button(page, "Retry").click();
  await expect(answers(page).last()).toContainText("Better now.");
});

test("the view follows the answer until the reader scrolls up", async ({ page, model }) => {
  const lines = (word: string) => Array.from({ length: 60 }, (_, line) => `${word} ${line}\n\n`).join("");
  await model.scriptPrompt(
    "long",
    { text: lines("First"), ...call("get_current_time") },
    { text: lines("Second"), barrier: "more" },
  );
  await page.goto("/");
  await sendMessage(page, "long");
  await expect(page.getByText("Second", { exact: true })).toBeInViewport();

  await page.getByText("First 59").hover();
  await page.mouse.wheel(0, -5000);
  await expect(page.getByText("First 0")).toBeInViewport();
  await model.releaseBarrier("more");
  await expectStatus(page, "done");
  await expect(page.getByText("First 0")).toBeInViewport();
  await button(page, "Scroll to the end").click();
  await expect(page.getByText("Second 59")).toBeInViewport();
});

test("a run continues through a reload, in a second tab, and after a lost connection", async ({
  page,
  context,
  model,
  allowErrors,
}) => {
  allowErrors(/ERR_CONNECTION_RESET/);
  await model.scriptPrompt("count", { text: "one two three four", barrier: "end" });
  await page.goto("/");
  await sendMessage(page, "count");
  await expect(answers(page)).toHaveText(/^one\s*$/);
  const second = await context.newPage();
  await second.goto(page.url());
  await expect(answers(second)).toHaveText(/^one\s*$/);

  await page.route("**/events?*", (route) => route.abort("connectionreset"));
  await page.reload();
  await expect(page.getByText("Connection lost")).toBeVisible();
  await model.releaseBarrier("end");
  await expectStatus(second, "done");
  await expect(answers(page)).toHaveText(/^one\s*$/);
  await page.unroute("**/events?*");
  for (const tab of [page, second]) await expect(answers(tab).locator(".md")).toHaveText("one two three four");
  await expect(page.getByText("Connection lost")).toBeHidden();

  await sendAndWait(second, "and from the other tab");
  await expect(answers(page)).toHaveCount(2);
});

test("a run that a crash interrupted keeps its text and can be retried", async ({
  page,
  studio,
  model,
  allowErrors,
}) => {
  allowErrors(/net::ERR_/);
  await model.scriptPrompt("essay", { text: "word ".repeat(10_000), gap_ms: 40 });
  await page.goto("/");
  await sendMessage(page, "essay");
  // Text reaches the disk within a second; this is two seconds' worth.
  await expect(answers(page)).toContainText("word ".repeat(50));
  await studio.stop("SIGKILL");
  await expect(page.getByText("Connection lost")).toBeVisible();
  await studio.start();
  await expectStatus(page, "interrupted");
  await page.reload();
  await expect(answers(page)).toContainText(/word word.*interrupted/);
  await inspect(page, "interrupted");

  await model.scriptPrompt("essay", { text: "The whole essay." });
  await button(page, "Retry").click();
  await expect(answers(page)).toContainText("The whole essay.");
});

test("Stop works with seven tabs on one answer", async ({ page, context, model }) => {
  await model.scriptPrompt("endless", { text: "No end.", hang: true });
  await page.goto("/");
  await sendMessage(page, "endless");
  const tabs = [page];
  while (tabs.length < 7) {
    const tab = await context.newPage();
    await tab.goto(page.url());
    await expect(answers(tab)).toContainText("No end.");
    tabs.push(tab);
  }
  await button(page, "Stop").click();
  for (const tab of tabs) await expectStatus(tab, "cancelled");
});

test("no run continues unseen on another branch", async ({ page, model }) => {
  await model.scriptPrompt("endless", { text: "No end.", hang: true });
  await page.goto("/");
  await sendAndWait(page, "first");
  await sendMessage(page, "endless");
  await button(page, "Regenerate").click();
  await expect(answers(page)).toHaveCount(1);
  await expectStatus(page, "done");
  await sendMessage(page, "endless again");
  await button(page, "Previous branch").click();
  await expectStatus(page, "cancelled");

  await expect(page.getByText("An answer is running on another branch.")).toBeVisible();
  await inspect(page, "hidden-run");
  await button(page, "Stop it").click();
  await expect(page.getByText("An answer is running on another branch.")).toBeHidden();
  await button(page, "Next branch").click();
  await expect(page.getByRole("article", { name: "Your message" }).last()).toHaveText("endless again");
  await expectStatus(page, "cancelled");
});
