import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { button, chooseFiles, getLastRequest, selectMenuItem, sendAndWait } from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect } from "./inspect";
import { dialog, listItem, runCommand, sampleModels, toggle } from "./shellPage";

test("an assistant is created, made the default, exported, deleted and imported", async ({ page, studio, model }) => {
  const handbook = {
    name: "handbook.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("The ferry leaves from pier 9."),
  };
  await model.install(...sampleModels, { name: "granite4:3b", capabilities: ["completion", "tools"], window: 16_384 });
  await page.goto(studio.ownerLink);
  await selectMenuItem(page, "Account", "Assistants");
  await button(page, "New assistant").click();
  const editor = dialog(page, "New assistant");
  await editor.getByLabel("Name", { exact: true }).fill("guide");
  await editor.getByLabel("Description").fill("Answers questions about the harbour");
  await editor.getByLabel("System prompt").fill("Answer as a harbour guide.");
  await editor.getByLabel("Model", { exact: true }).selectOption("granite4:3b");
  await editor.getByText("Sampling and limits").click();
  await editor.getByLabel("Temperature").fill("0.35");
  await chooseFiles(page, () => button(page, "Add files").click(), [handbook]);
  await expect(editor).toContainText("handbook.txt");
  for (const name of ["Fetch", "DeepWiki"]) await editor.getByRole("checkbox", { name, exact: true }).uncheck();
  await editor.getByText("2 tools").click();
  await editor.getByRole("checkbox", { name: "convert_time" }).uncheck();
  await inspect(page, "assistant-editor");
  await button(page, "Create").click();

  await selectMenuItem(page, "Manage guide", "Make default");
  await expect(listItem(page, "guide")).toContainText("Default");
  await inspect(page, "assistants");
  await page.reload();
  await expect(button(page, "Model: granite4:3b")).toBeVisible();
  await expect(toggle(page, "Fetch")).not.toBeChecked();
  await sendAndWait(page, "Where does the ferry leave from?");
  const request = (await model.requests()).at(-1);
  expect(request).toMatchObject({ model: "granite4:3b", temperature: 0.35 });
  expect(request?.tools?.map((tool) => tool.function.name)).toEqual(["get_current_time"]);
  expect(await getLastRequest(model)).toMatch(/harbour guide.*pier 9/);

  await toggle(page, "Fetch").click();
  await sendAndWait(page, "And when?");
  const toolNames = (await model.requests()).at(-1)?.tools?.map((tool) => tool.function.name);
  expect(toolNames?.toSorted()).toEqual(["fetch", "get_current_time"]);

  await runCommand(page, "manage assistants");
  const [download] = await Promise.all([page.waitForEvent("download"), selectMenuItem(page, "Manage guide", "Export")]);
  const exported = {
    name: download.suggestedFilename(),
    mimeType: "application/json",
    buffer: await readFile(await download.path()),
  };
  await selectMenuItem(page, "Manage guide", "Delete");
  await button(page, "Delete").click();
  await expect(dialog(page, "Assistants")).toContainText("No assistants yet");

  await chooseFiles(page, () => button(page, "Import a file").click(), [exported]);
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("guide");
  await page.getByLabel("Name", { exact: true }).fill("pilot");
  await button(page, "Import").click();
  await button(page, "Chat with pilot").click();
  await sendAndWait(page, "Which pier has the ferry?");
  expect(await getLastRequest(model)).toMatch(/harbour guide.*pier 9.*Which pier/);
});

test("an assistant's policy lets a write run without approval, for that assistant only", async ({
  page,
  studio,
  model,
}) => {
  const logPath = join(studio.directory, "mail.log");
  await studio.addServer("mail", { command: "node", args: [join(import.meta.dirname, "mailServer.ts"), logPath] });
  await studio.api("POST", "/assistants", { name: "mailer" });
  await model.scriptPrompt("report", call("send_mail", { to: "ann" }), { text: "Done." });
  await page.goto(studio.ownerLink);
  await runCommand(page, "manage assistants");
  await selectMenuItem(page, "Manage mailer", "Edit");
  await listItem(dialog(page, "Edit mailer"), "mail").getByText("1 tool").click();
  await page.getByLabel("Policy of send_mail").selectOption("Always allow");
  await expect(dialog(page, "Edit mailer")).toContainText("runs mail/send_mail without approval");
  await button(page, "Save").click();
  await button(page, "Chat with mailer").click();
  await sendAndWait(page, "Send the report");
  expect(await readFile(logPath, "utf8")).toContain('"ann"');

  await button(page, "New chat").click();
  await page.keyboard.type("Send the report again");
  await page.keyboard.press("Enter");
  await expect(button(page, "Allow once")).toBeVisible();
});
