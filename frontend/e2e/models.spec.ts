import type { Page } from "@playwright/test";
import { button, expectStatus, sendAndWait } from "./chatPage";
import { expect, test } from "./harness";
import { inspect } from "./inspect";
import { dialog, listItem, runCommand, sampleModels, serverState } from "./shellPage";

const setupSteps = (page: Page) => page.getByRole("list", { name: "Getting started" });

test("the first run leads from no Ollama to an answer", async ({ page, studio, model }) => {
  await model.install();
  await model.setDown(true);
  await page.goto(studio.ownerLink);
  await expect(setupSteps(page)).toContainText("ollama serve");
  await expect(page.getByRole("contentinfo")).toContainText("Ollama is offline");
  await inspect(page, "no-ollama");

  await model.setDown(false);
  await expect(setupSteps(page)).toContainText(/a download of [\d.]+ [GM]B/);
  await setupSteps(page)
    .getByRole("button", { name: /^Pull / })
    .click();
  await expect(page.getByText(/ is ready\.$/)).toBeVisible();
  await page.getByRole("button", { name: "Use Time MCP" }).click();
  await expectStatus(page, "done");
  await expect(page.getByRole("contentinfo")).toContainText("CPU");
});

test("an installed model with tool support answers after one click, and an old Ollama gets a warning", async ({
  page,
  model,
}) => {
  await model.setFlavor("0.24.0");
  await model.install(...sampleModels.slice(1), {
    name: "granite4:3b",
    capabilities: ["completion", "tools"],
    window: 8192,
  });
  await page.goto("/");
  await expect(page.getByRole("main")).toContainText("Ollama 0.24.0 is older than");
  await inspect(page, "version-warning");
  await page.getByRole("button", { name: "Use Time MCP" }).click();
  await expectStatus(page, "done");
  expect((await model.requests()).at(-1)?.model).toBe("granite4:3b");

  await button(page, "Dismiss the version warning").click();
  await page.reload();
  await expect(page.getByRole("contentinfo")).toContainText("Ollama 0.24.0");
  await expect(page.getByRole("main")).not.toContainText("is older than");
});

test.describe("when LLM_MODEL names a missing model", () => {
  test.use({ env: { LLM_MODEL: "slow-model" } });

  test("an installed model can be used instead, also in later chats", async ({ page, model }) => {
    await model.install(...sampleModels);
    await page.goto("/");
    await expect(button(page, "Pull slow-model")).toBeVisible();
    await inspect(page, "no-model");
    await button(page, "Use gemma3:4b").click();
    await expect(setupSteps(page)).toBeHidden();
    await sendAndWait(page, "Hello");
    expect((await model.requests()).at(-1)?.model).toBe("gemma3:4b");
    await button(page, "New chat").click();
    await expect(button(page, "Model: gemma3:4b")).toBeVisible();
  });

  test("its pull continues after a reload, Stop ends it, and another pulled model is selected", async ({
    page,
    studio,
    model,
  }) => {
    const progress = page.getByRole("progressbar", { name: "Pulling slow-model" });
    await model.install();
    await page.goto(studio.ownerLink);
    await button(page, "Pull slow-model").click();
    await expect(progress).toBeVisible();
    await page.reload();
    await expect(progress).toHaveAttribute("value", /^[1-9]/);
    await expect(page.getByRole("contentinfo")).toContainText("Downloading slow-model");
    await inspect(page, "pull");

    await button(page, "Stop pulling slow-model").click();
    await expect(setupSteps(page)).toContainText("was stopped");
    await expect(page.getByRole("contentinfo")).not.toContainText("Downloading");
    expect(await studio.api("GET", "/ollama/pulls")).toMatchObject({ pulls: [{ state: "stopped" }] });

    await button(page, "Choose another").click();
    await page.getByLabel("Model to pull").fill("llama3.2:3b");
    await page.keyboard.press("Enter");
    await expect(listItem(page, "llama3.2:3b")).toContainText("In use");
    await page.keyboard.press("Escape");
    await sendAndWait(page, "Hello");
    expect((await model.requests()).at(-1)?.model).toBe("llama3.2:3b");
  });
});

test("models are described, picked, pulled and given a larger window", async ({ page, studio, model }) => {
  await model.install(...sampleModels);
  await page.goto(studio.ownerLink);
  await expect(page.getByRole("contentinfo")).toContainText("GPU");

  await button(page, "Model: qwen3:8b").click();
  await expect(page.getByRole("menuitemradio")).toHaveCount(3);
  await inspect(page, "picker");
  await page.getByRole("menuitemradio", { name: "gpt-oss" }).click();
  await expect(button(page, "Model: gpt-oss:120b-cloud Cloud")).toContainText("Cloud");

  await runCommand(page, "manage models");
  await expect(listItem(page, "qwen3:8b")).toContainText(/tools.*thinking.*GPU.*5\.2 GB.*16,384-token window/);
  await expect(listItem(page, "gemma3:4b")).toContainText(/vision.*CPU/);

  await page.getByLabel("Model to pull").fill("no-such-model");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("no-such-model");
  await page.getByLabel("Model to pull").fill("too-large-model");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert").last()).toContainText(/disk|space/);
  await inspect(page, "models");
  await page.getByLabel("Model to pull").fill("ollama run llama3.2:3b");
  await page.keyboard.press("Enter");
  await expect(listItem(page, "llama3.2:3b")).toBeVisible();

  await button(page, "Larger window for qwen3:8b").click();
  await page.getByRole("menuitem", { name: "32,768 tokens" }).click();
  const variant = page.getByRole("listitem", { name: /^qwen3:8b./ });
  await expect(variant).toContainText("In use");
  const name = await variant.getAttribute("aria-label");
  await page.keyboard.press("Escape");
  await sendAndWait(page, "Hello");
  expect((await model.requests()).at(-1)?.model).toBe(name);
  await runCommand(page, "manage models");
  await expect(variant).toContainText("32,768-token window");
  await button(page, `Larger window for ${name}`).click();
  await page.getByRole("menuitem", { name: "40,960 tokens" }).click();
  await expect(listItem(page, "qwen3:8b-40k")).toContainText("In use");
});

test("an unloaded model is offered only context windows above its current one", async ({ page, studio, model }) => {
  await model.install(...sampleModels, {
    name: "llama3.2:3b",
    capabilities: ["completion"],
    window: 16_384,
    unloaded: true,
  });
  await page.goto(studio.ownerLink);
  await runCommand(page, "manage models");
  await button(page, "Larger window for llama3.2:3b").click();
  await expect(page.getByRole("menu")).toContainText("now 16,384 tokens");
  await expect(page.getByRole("menuitem")).toHaveText(["32,768 tokens", "40,960 tokens"]);
});

test("a remote model server is marked", async ({ page }) => {
  // A test reaches only loopback, so the backend's classification is replaced in its response.
  await page.route("**/ollama/status", async (route) => {
    const status = await (await route.fetch()).json();
    await route.fulfill({ json: { ...status, remote: true } });
  });
  await page.goto("/");
  await expect(button(page, "Model: qwen3:8b Remote")).toContainText("Remote");
  await runCommand(page, "manage models");
  await expect(dialog(page, "Models")).toContainText("outside this machine and its private network");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test.describe("while the Ollama container pulls the model", () => {
  test.use({ env: { LLM_MODEL: "slow-model", ARRIVING_MODEL: "slow-model" } });

  test("the app is usable, reports the download, and detects its end", async ({ page, model }) => {
    await model.install();
    await page.goto("/");
    await expect(page.getByRole("contentinfo")).toContainText("Downloading slow-model");
    await expect(setupSteps(page)).toContainText("is being downloaded");
    await expect(serverState(page, "Time", "Connected")).toBeVisible();
    await model.install({ name: "slow-model", capabilities: ["completion"], window: 4096 });
    await expect(page.getByRole("list", { name: "Prompts to try" })).toBeVisible();
  });
});
