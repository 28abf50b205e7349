import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { button, expectStatus, sendAndWait, sendMessage, toolCall } from "./chatPage";
import { call, expect, test } from "./harness";
import { desktop, inspect } from "./inspect";
import { getReferenceServer } from "./referenceServers";
import { dialog, pasteServers, selectServerAction, serverRow, serverState, toggle } from "./shellPage";

test("a pasted server runs only after its command is approved, and is usable at once", async ({
  page,
  studio,
  model,
}) => {
  const file = join(studio.directory, "memory.jsonl");
  const memory = { ...getReferenceServer("memory"), env: { MEMORY_FILE_PATH: file }, approval: "allow" };
  await page.goto(studio.ownerLink);
  await pasteServers(page, { memory });
  await expect(dialog(page, "Review before adding")).toContainText(`node ${memory.args[0]}`);
  await expect(page.getByRole("radio", { name: "Ask before writing" })).toBeChecked();
  expect(JSON.stringify(await studio.api("GET", "/mcp/servers"))).not.toContain("memory");
  await inspect(page, "review");

  await button(page, "Run and add").click();
  await expect(dialog(page, "memory")).toContainText("create_entities");
  await inspect(page, "server");
  await page.keyboard.press("Escape");

  const entities = [{ name: "Tokyo", entityType: "city", observations: [] }];
  await model.scriptPrompt("Remember", call("create_entities", { entities }), { text: "Noted." });
  await sendMessage(page, "Remember Tokyo");
  await expect(button(page, "Allow once")).toBeVisible();
  expect(existsSync(file)).toBe(false);
  await button(page, "Allow once").click();
  await expectStatus(page, "done");
  expect(await readFile(file, "utf8")).toContain("Tokyo");
});

test("bad or repeated configurations are explained, and the text is kept", async ({ page, studio, allowErrors }) => {
  allowErrors(/400/);
  await page.goto(studio.ownerLink);
  await pasteServers(page, { time: { command: "true" } });
  await expect(page.getByRole("alert")).toContainText("You already have time");
  await page.getByLabel("Configuration").fill('{"mcpServers": {');
  await button(page, "Review").click();
  await expect(page.getByRole("alert")).toContainText("not valid JSON");
  await expect(page.getByLabel("Configuration")).toHaveValue('{"mcpServers": {');
  await inspect(page, "paste");

  for (let count = 0; count < 4; count++) await page.keyboard.press("Escape");
  await expect(page.getByLabel("Configuration")).toHaveValue('{"mcpServers": {');
  await page.keyboard.press("Escape");
  await inspect(page, "discard");
  await button(page, "Discard").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("a server is added by form, edited, restarted, disabled and removed", async ({ page, studio }) => {
  const file = join(studio.catalog, "clock.json");
  const npmFailure =
    "echo npm error the disk is full >&2; echo npm error A complete log of this run can be found in: x.log >&2; exit 3";
  await page.goto(studio.ownerLink);
  await button(page, "Add a server").click();
  await button(page, "Fill in a form").click();
  await page.getByLabel("Name").fill("clock");
  await page.getByLabel("Command", { exact: true }).fill("sh");
  await page.getByLabel("Arguments").fill(`-c\n${npmFailure}`);
  await page.getByLabel("Environment").fill("API_TOKEN=very-private-value");
  await button(page, "Review").click();
  await page.getByRole("radio", { name: "Always allow" }).check();
  await button(page, "Run and add").click();
  const screen = dialog(page, "clock");
  await expect(screen).toContainText("Not available");
  await expect(screen.getByRole("group")).toContainText("the disk is full");
  await expect(screen.getByRole("alert")).toContainText("the disk is full");
  await expect(screen.getByRole("alert")).not.toContainText("A complete log");
  await inspect(page, "failed-server");

  await button(page, "Restart").click();
  await expect(page.getByText(/clock did not start: .*the disk is full/)).toBeVisible();

  await button(page, "Edit").click();
  await expect(page.getByLabel("Environment")).toHaveValue("API_TOKEN=••••••");
  await page.getByLabel("Command", { exact: true }).fill("studio");
  await page.getByLabel("Arguments").fill("mcp\ntime");
  await page.getByText("More settings").click();
  await inspect(page, "edit-server");
  await studio.api("PUT", "/mcp/servers/clock/policy", { tool: "convert_time", policy: "deny" });
  await button(page, "Save").click();
  await expect(screen).toContainText("convert_time");
  const saved = JSON.parse(await readFile(file, "utf8"));
  expect(saved).toMatchObject({
    approval: "allow",
    tools: { convert_time: "deny" },
    env: { API_TOKEN: "very-private-value" },
  });

  await button(page, "Restart").click();
  await expect(page.getByText("Restarted clock.")).toBeVisible();
  await button(page, "Disable").click();
  await expect(screen).toContainText("Disabled");
  await button(page, "Enable").click();
  await expect(screen).toContainText("Connected");
  await expect(page.getByText(/^(Restarted|Disabled|Enabled) clock\.$/)).toHaveText(["Enabled clock."]);
  await page.keyboard.press("Escape");

  // The conversation now names its servers, and must continue without the removed one.
  await toggle(page, "Fetch").click();
  await selectServerAction(page, "clock", "Remove");
  await expect(page.getByRole("dialog")).toContainText("clock");
  await inspect(page, "remove-server");
  await button(page, "Remove").click();
  await expect(serverRow(page, "clock")).toBeHidden();
  expect(existsSync(file)).toBe(false);
  await sendAndWait(page, "Hello");
});

test("switches and policies decide what the model is offered", async ({ page, studio, model }) => {
  async function getOfferedTools() {
    await sendAndWait(page, "Hello");
    return (await model.requests()).at(-1)?.tools?.map((tool) => tool.function.name) ?? [];
  }
  await page.goto(studio.ownerLink);
  await expect(serverState(page, "Fetch", "Leaves this machine")).toBeVisible();
  await expect(serverRow(page, "Time")).toContainText("2 tools");
  await expect(serverState(page, "Time", "Leaves this machine")).toBeHidden();
  expect(await getOfferedTools()).toEqual(expect.arrayContaining(["fetch", "convert_time", "get_current_time"]));

  await toggle(page, "Fetch").click();
  await toggle(page, "DeepWiki").click();
  await serverState(page, "Time", "Connected").click();
  await toggle(page, "convert_time").click();
  await expect(serverRow(page, "Time")).toContainText("1 of 2 tools");
  await expect(page.getByText("1 tool enabled in this conversation")).toBeVisible();
  expect(await getOfferedTools()).toEqual(["get_current_time"]);

  await page.reload();
  await expect(toggle(page, "Fetch")).not.toBeChecked();
  await serverState(page, "Time", "Connected").click();
  await page.getByRole("button", { name: "Policy of get_current_time" }).click();
  await page.getByRole("menuitemradio", { name: "Never allow" }).click();
  await expect(toggle(page, "get_current_time")).toBeDisabled();
  expect(await getOfferedTools()).toEqual([]);

  await page.getByRole("button", { name: "Policy of get_current_time" }).click();
  await page.getByRole("menuitem", { name: "Use the server's policy" }).click();
  await expect(toggle(page, "get_current_time")).toBeChecked();
  expect(await studio.api("GET", "/mcp/servers/time")).not.toHaveProperty("tools.get_current_time");
  expect(await getOfferedTools()).toEqual(["get_current_time"]);
});

test("an OAuth sign-in returns to the conversation and persists across a restart", async ({ page, studio, model }) => {
  await studio.addServer("tracker", { url: studio.oauth, approval: "allow" });
  // The callback URL uses 127.0.0.1, which is another origin and has no stored owner token.
  await page.goto(studio.ownerLink.replace("127.0.0.1", "localhost"));
  await sendAndWait(page, "Hello");
  const conversation = page.url();

  await serverState(page, "Time", "Connected").click();
  await inspect(page, "tools", [desktop]);
  await button(page, "Connect").click();
  await page.getByRole("link", { name: "Deny" }).click();
  await expect(page.getByRole("alert")).toContainText("tracker");
  await button(page, "Connect").click();
  await page.getByRole("link", { name: "Allow" }).click();
  await expect(serverState(page, "tracker", "Connected")).toBeVisible();
  await expect(page).toHaveURL(conversation);

  await page.goto("about:blank");
  await studio.stop();
  await studio.start();
  await page.goto(conversation);
  await expect(serverState(page, "tracker", "Connected")).toBeVisible();
  await model.scriptPrompt("Who am I", call("whoami"), { text: "There." });
  await sendAndWait(page, "Who am I?");
  await toolCall(page, "whoami").click();
  await expect(toolCall(page, "whoami")).toContainText("signed in as the test user");

  await selectServerAction(page, "tracker", "Sign out");
  await expect(serverState(page, "tracker", "Needs sign-in")).toBeVisible();
});
