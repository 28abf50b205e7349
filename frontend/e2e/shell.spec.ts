import type { Locator } from "@playwright/test";
import { answers, button, composer, expectStatus, sendAndWait, sendMessage } from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect, phone } from "./inspect";
import { dialog, reasoningSidebar, runCommand, selectServerAction, serverState, toolsSidebar } from "./shellPage";

const getBoundingBox = (locator: Locator) => locator.evaluate((element) => element.getBoundingClientRect().toJSON());

test("the three panes keep their positions while an answer streams", async ({ page, model }) => {
  async function expectComposerInsideChat() {
    const [inner, outer] = [await getBoundingBox(composer(page)), await getBoundingBox(page.getByRole("main"))];
    expect(Math.min(inner.left - outer.left, inner.top - outer.top)).toBeGreaterThanOrEqual(0);
    expect(Math.min(outer.right - inner.right, outer.bottom - inner.bottom)).toBeGreaterThanOrEqual(0);
  }

  await test.step("the app opens", async () => {
    await page.goto("/");
    await expect(page).toHaveTitle("MCP Ollama Studio");
    await expect(serverState(page, "Time", "Connected")).toBeVisible();
  });

  for (const [name, sidebar] of Object.entries({ tools: toolsSidebar(page), reasoning: reasoningSidebar(page) })) {
    await test.step(`the ${name} sidebar is full-height, collapses and expands`, async () => {
      expect(await getBoundingBox(sidebar)).toMatchObject({ top: 0, height: 900 });
      await button(page, `Collapse the ${name} sidebar`).click();
      await expect(sidebar).toBeHidden();
      await expectComposerInsideChat();
      await page.reload();
      await button(page, `Expand the ${name} sidebar`).click();
      expect(await getBoundingBox(sidebar)).toMatchObject({ top: 0, height: 900 });
    });
  }

  await test.step("tokens and trace events stream", async () => {
    const text = `First ${"words and more words.\n\n".repeat(60)}Last`;
    await model.scriptPrompt("Tokyo", call("get_current_time", { timezone: "Asia/Tokyo" }), { text, barrier: "rest" });
    await sendMessage(page, "Use Time MCP and tell me current time in Tokyo");
    await expect(answers(page)).toContainText("First");
    await expect(reasoningSidebar(page)).toContainText("get_current_time");
    await expect(answers(page)).not.toContainText("Last");
    await model.releaseBarrier("rest");
    await expectStatus(page, "done");
    await expect(answers(page)).toContainText("Last");
  });

  await test.step("the composer stays inside the chat", async () => {
    await composer(page).fill("a long draft\n".repeat(80));
    await expectComposerInsideChat();
  });

  await test.step("the footer links to the API docs", async () => {
    for (const [name, href] of Object.entries({ Swagger: "/docs", ReDoc: "/redoc", OpenAPI: "/openapi.json" })) {
      await expect(page.getByRole("contentinfo").getByRole("link", { name })).toHaveAttribute("href", href);
      await expect(await page.request.get(href)).toBeOK();
    }
  });
});

test("the palette and the shortcuts reach themes, sidebars and conversations", async ({ page, model }) => {
  await model.scriptPrompt("capital", { text: "Ulaanbaatar." });
  await page.goto("/");
  await sendAndWait(page, "Name the capital of Mongolia");

  await page.keyboard.press("Control+k");
  await expect(page.getByRole("option", { name: "Name the capital" })).toBeVisible();
  await inspect(page, "palette");
  await page.keyboard.press("Control+/");
  await expect(dialog(page, "Keyboard shortcuts")).toBeVisible();
  await inspect(page, "shortcuts");

  await runCommand(page, "theme dark");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await button(page, "Theme").press("Enter");
  await expect(page.getByRole("menuitemradio", { name: "Dark" })).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");

  await page.keyboard.press("Control+b");
  await expect(toolsSidebar(page)).toBeHidden();
  await page.keyboard.press("Control+Shift+O");
  await expect(answers(page)).toHaveCount(0);
  await expect(composer(page)).toBeFocused();

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("ulaanbaatar");
  await page.getByRole("option", { name: "Name the capital" }).click();
  await expect(answers(page)).toContainText("Ulaanbaatar.");
});

test("on a phone the sidebars are drawers that close on navigation", async ({ page }) => {
  await page.setViewportSize(phone);
  await page.goto("/");
  await sendAndWait(page, "Hello");
  await expect(toolsSidebar(page)).toBeHidden();

  await button(page, "Expand the reasoning sidebar").click();
  await button(page, "Show the request of round 1").click();
  await expect(page.getByText('"role": "user"')).toBeVisible();
  await inspect(page, "request", [phone]);
  await page.keyboard.press("Escape");
  await inspect(page, "reasoning", [phone]);
  await page.mouse.click(10, 400);
  await expect(reasoningSidebar(page)).toBeHidden();

  await button(page, "Expand the tools sidebar").click();
  await serverState(page, "Time", "Connected").click();
  await inspect(page, "tools", [phone]);
  await button(page, "Account").click();
  await inspect(page, "account-menu", [phone]);
  await page.keyboard.press("Escape");
  await button(page, "New chat").click();
  await expect(toolsSidebar(page)).toBeHidden();
  await expect(composer(page)).toBeFocused();
});

test("a guest is asked for the owner link, and the change is then applied", async ({ page, studio, allowErrors }) => {
  allowErrors(/403/);
  await page.goto("/");
  await selectServerAction(page, "Time", "Disable");
  await page.getByLabel("Owner link").fill(studio.ownerLink);
  await inspect(page, "owner");
  await page.keyboard.press("Enter");
  await expect(serverState(page, "Time", "Disabled")).toBeVisible();
});

test("the owner link is removed from the URL and stored, and a wrong link does not replace it", async ({
  page,
  studio,
}) => {
  await page.goto(studio.ownerLink);
  await expect(page).toHaveURL(`${studio.url}/`);
  await page.goto("/#token=wrong");
  await expect(page.getByText("did not accept that sign-in link")).toBeVisible();
  await page.reload();
  await selectServerAction(page, "Time", "Disable");
  await expect(serverState(page, "Time", "Disabled")).toBeVisible();
});

test("the app reports that the studio is offline, and recovers", async ({ page, studio, allowErrors }) => {
  allowErrors(/ERR_/);
  await page.clock.install();
  await page.goto("/");
  await expect(page.getByRole("contentinfo")).toContainText(/Ollama 0\.\d+/);
  await studio.stop();
  await page.clock.fastForward(10_000);
  await expect(page.getByRole("contentinfo")).toContainText("Studio is offline");
  await inspect(page, "offline");
  await studio.start();
  await expect(page.getByRole("contentinfo")).toContainText(/Ollama 0\.\d+/);
});

test.describe("with an API key", () => {
  test.use({ env: { STUDIO_API_KEY: "correct-horse-battery" } });

  test("the app prompts until it receives the correct key", async ({ page, allowErrors }) => {
    allowErrors(/401/);
    await page.goto("/");
    const prompt = dialog(page, "Enter the API key");
    await prompt.getByLabel("API key").fill("wrong");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Enter");
    await expect(prompt).toContainText("did not accept");
    await inspect(page, "api-key");
    await prompt.getByLabel("API key").fill("correct-horse-battery");
    await page.keyboard.press("Enter");
    await expect(prompt).toBeHidden();
    await sendAndWait(page, "Hello");
  });

  test("a wrong owner link does not replace the working key", async ({ page, studio, allowErrors }) => {
    allowErrors(/40[13]/);
    await page.goto("/#token=correct-horse-battery");
    await selectServerAction(page, "Time", "Disable");
    await page.getByLabel("Owner link").fill(`${studio.url}/#token=wrong`);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toContainText("did not accept");

    await page.goto("/?reload#token=wrong");
    await expect(page.getByText("did not accept that sign-in link")).toBeVisible();
    await sendAndWait(page, "Hello");
  });
});

test("the composer receives keys on load and after each way of closing a dialog", async ({ page }) => {
  await page.goto("/");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.type("a");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("models");
  await expect(page.getByRole("combobox")).toHaveValue("models");
  await page.keyboard.press("Escape");
  await page.keyboard.type("b");

  await runCommand(page, "manage models");
  await expect(page.getByLabel("Model to pull")).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.type("c");

  await page.keyboard.press("Control+/");
  await dialog(page, "Keyboard shortcuts").getByRole("button", { name: "Close" }).click();
  await page.keyboard.type("d");
  await expect(composer(page)).toHaveValue("abcd");
});

test("shortcuts work in drawers and dialogs, and never discard input", async ({ page }) => {
  await page.setViewportSize(phone);
  await page.goto("/");
  await page.keyboard.press("Control+b");
  await expect(toolsSidebar(page)).toBeVisible();
  await page.keyboard.press("Control+i");
  await page.keyboard.type("a");
  await expect(composer(page)).toHaveValue("a");

  await runCommand(page, "manage models");
  await page.getByLabel("Model to pull").fill("llama");
  await runCommand(page, "write a message");
  await button(page, "Keep editing").click();
  await expect(page.getByLabel("Model to pull")).toHaveValue("llama");
  await page.keyboard.press("Control+i");
  await button(page, "Discard").click();
  await page.keyboard.type("b");
  await expect(composer(page)).toHaveValue("ab");
});

test("a screen that cannot be loaded shows a notice, and opens once the studio is back", async ({
  page,
  studio,
  allowErrors,
}) => {
  allowErrors(/ERR_|could not be loaded|dynamically imported/);
  await page.goto("/");
  await composer(page).fill("An unsent message");
  await studio.stop();
  await runCommand(page, "manage models");
  await button(page, "Reload").click();
  await expect(dialog(page, "This screen could not be loaded")).toContainText("The studio does not respond");
  await inspect(page, "load-error");

  await studio.start();
  await button(page, "Reload").click();
  await expect(dialog(page, "Models")).toContainText("qwen3:8b");
  await expect(composer(page)).toHaveValue("An unsent message");
});

test("after an upgrade removed a chunk, the app stays usable without a reload", async ({
  page,
  studio,
  allowErrors,
}) => {
  allowErrors(/404|could not be loaded|dynamically imported/);
  await page.goto("/");
  await page.route("**/assets/Shortcuts-*", (route) => route.continue({ url: `${studio.url}/assets/removed.js` }));
  await runCommand(page, "keyboard shortcuts");
  await expect(dialog(page, "This screen could not be loaded")).toContainText("upgraded");
  await button(page, "Cancel").click();
  await sendAndWait(page, "Hello");
});

test.describe("on a touch screen", () => {
  test.use({ viewport: phone, hasTouch: true });

  async function expectLargeTargets(scope: Locator): Promise<void> {
    const smallTargets = await scope
      .getByRole("button")
      .or(scope.getByRole("switch"))
      .evaluateAll((elements) =>
        elements
          .filter(
            (element) => Math.min(element.getBoundingClientRect().width, element.getBoundingClientRect().height) < 40,
          )
          .map((element) => element.ariaLabel ?? element.textContent),
      );
    expect(smallTargets).toEqual([]);
  }

  test("the palette opens by tap, targets are at least 40 pixels, and long model names fit", async ({
    page,
    model,
  }) => {
    const name = "hf.co/some-organisation/A-Very-Long-Model-Name-30B-A3B-Instruct-2507-GGUF:UD-Q4_K_XL";
    await model.install({ name, capabilities: ["completion", "tools"], window: 8192 });
    await page.goto("/");
    await button(page, `Model: ${name}`).tap();
    const menuBox = await getBoundingBox(page.getByRole("menu"));
    expect(Math.min(menuBox.left, phone.width - menuBox.right)).toBeGreaterThanOrEqual(0);
    await inspect(page, "long-name-picker", [phone]);
    await page.keyboard.press("Escape");
    await expectLargeTargets(page.locator("body"));

    await button(page, "Expand the tools sidebar").tap();
    await serverState(page, "Time", "Connected").tap();
    await expectLargeTargets(toolsSidebar(page));
    await button(page, "Close").tap();

    await button(page, "Command palette").tap();
    await page.getByRole("option", { name: "Manage models" }).tap();
    await expect(dialog(page, "Models")).toContainText(name);
    await expectLargeTargets(dialog(page, "Models"));
    await inspect(page, "long-name-models", [phone]);
  });
});
