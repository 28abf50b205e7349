import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  answers,
  button,
  composer,
  expectStatus,
  getLastRequest,
  sendAndWait,
  sendMessage,
  toolCall,
  toolCalls,
} from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect } from "./inspect";
import type { Studio } from "./studio";

const done = { text: "Noted." };

async function addServerAndWait(studio: Studio, name: string, command: string, args: string[], tool: string) {
  await studio.addServer(name, { command, args });
  await expect
    .poll(async () => JSON.stringify(await studio.api("GET", "/mcp/servers")), { intervals: [100] })
    .toContain(tool);
}

/** Adds the mail server, and returns a function that reads the requests that it has received. */
async function addMailServer(studio: Studio): Promise<() => Promise<string[]>> {
  const logPath = join(studio.directory, "mail.log");
  await writeFile(logPath, "");
  await addServerAndWait(
    studio,
    "mail",
    process.execPath,
    [join(import.meta.dirname, "mailServer.ts"), logPath],
    "send_mail",
  );
  return async () => (await readFile(logPath, "utf8")).split("\n").filter(Boolean);
}

test("a write is denied with a reason, edited, and allowed for longer", async ({
  page,
  studio,
  model,
  allowErrors,
}) => {
  allowErrors(/400/);
  const readCalls = await addMailServer(studio);
  const args = '{"to":"everyone","thread":1234567890123456789,"body":"Hello,\\nsee you."}';
  await model.scriptPrompt("mail", { calls: [{ name: "send_mail", arguments: args }] }, done);
  await page.goto(studio.ownerLink);

  await sendMessage(page, "mail, denied");
  await expect(button(page, "Allow once")).toBeVisible();
  await page.reload();
  const card = toolCall(page, "send_mail");
  await expect(card.getByRole("term")).toHaveText(["to", "thread", "body"]);
  expect(await card.getByRole("definition").allTextContents()).toEqual([
    "everyone",
    "1234567890123456789",
    "Hello,\nsee you.",
  ]);
  await expect(card).toContainText("This tool can change data");
  await expect(card).toContainText(
    "“Allow once” covers only this call. " +
      "“Allow in this conversation” covers later calls of send_mail too, with any arguments. " +
      "“Always allow” covers every conversation of every user.",
  );
  await expect(page.getByRole("img", { name: "Needs you" })).toBeVisible();
  await inspect(page, "approval");
  await button(page, "JSON").click();
  await expect(card).toContainText('"thread": 1234567890123456789');
  await button(page, "Deny").click();
  await page.getByLabel("Reason", { exact: true }).fill("Call them instead");
  await page.keyboard.press("Enter");
  await expectStatus(page, "done");
  expect(await getLastRequest(model)).toContain("Call them instead");
  await expect(card).toContainText("Denied");

  await sendMessage(page, "mail, edited");
  await button(page, "Edit arguments").click();
  const editor = page.getByRole("textbox", { name: "Arguments" });
  const originalJson = await editor.inputValue();
  await editor.fill("{");
  await expect(button(page, "Allow once")).toBeDisabled();
  await editor.fill('{"thread": {}}');
  await button(page, "Allow once").click();
  await expect(answers(page).getByRole("alert")).toContainText("thread");
  await editor.fill(originalJson.replace("everyone", "ann"));
  await button(page, "Allow once").click();
  await expectStatus(page, "done");
  expect(await readCalls()).toEqual([expect.stringMatching(/"to":"ann"/)]);
  expect((await readCalls())[0]).toContain('"thread":1234567890123456789');

  await sendMessage(page, "mail, for this conversation");
  await button(page, "Allow in this conversation").click();
  await expectStatus(page, "done");
  await sendAndWait(page, "mail, without a question");
  await button(page, "Conversation settings").click();
  await button(page, "Ask again for mail/send_mail").click();
  await expect(page.getByRole("dialog")).not.toContainText("send_mail");
  await button(page, "Cancel").click();

  await sendMessage(page, "mail, always");
  await button(page, "Always allow").click();
  await expectStatus(page, "done");
  await page.goto("/");
  await sendAndWait(page, "mail, in a new chat");
  expect(await readCalls()).toHaveLength(5);

  await studio.api("PUT", "/mcp/servers/mail/policy", { tool: "send_mail", policy: "ask" });
  await sendMessage(page, "mail, under the policy ask");
  await expect(card.getByRole("button", { name: /llow/ })).toHaveText(["Allow once"]);
  await expect(card).toContainText("You have set this tool to ask every time.");
  await expect(card).not.toContainText("Always allow");
});

test("each of several parallel approvals keeps its own response", async ({ page, studio, model }) => {
  const readCalls = await addMailServer(studio);
  await model.scriptPrompt(
    "mail",
    { calls: ["ann", "bob", "cy"].flatMap((to) => call("send_mail", { to }).calls ?? []) },
    done,
  );
  await page.goto("/");
  await sendMessage(page, "mail ann, bob and cy");
  const getButton = (index: number, name: string) =>
    toolCalls(page, "send_mail").nth(index).getByRole("button", { name, exact: true });
  await getButton(1, "Edit arguments").click();
  await page.getByRole("textbox", { name: "Arguments" }).fill('{"to": "dee"}');
  await getButton(0, "Allow in this conversation").click();
  await expect(toolCalls(page, "send_mail").first()).toContainText("Done");
  await getButton(1, "Allow once").click();
  await getButton(2, "Deny").click();
  await button(page, "Deny the call").click();
  await expectStatus(page, "done");
  expect((await readCalls()).map((line) => JSON.parse(line).params.arguments.to)).toEqual(["ann", "dee"]);
});

test("a stopped write reports whether it ran, and neither Retry nor Continue repeats it", async ({
  page,
  studio,
  model,
}) => {
  const readCalls = await addMailServer(studio);
  await model.scriptPrompt("mail", call("send_mail", { to: "slow" }), done);
  await page.goto("/");
  await sendMessage(page, "mail slow");
  await expect(button(page, "Allow once")).toBeVisible();
  await button(page, "Stop").click();
  await expect(toolCall(page, "send_mail")).toContainText("Did not run");

  await button(page, "Retry").click();
  await button(page, "Allow in this conversation").click();
  await expect.poll(readCalls).toHaveLength(1);
  await button(page, "Stop").click();
  await expect(toolCall(page, "send_mail")).toContainText("May have run");
  await expect(answers(page)).toContainText("asks you before it repeats send_mail");
  await inspect(page, "may-have-run");

  await button(page, "Retry").click();
  await expect(toolCall(page, "send_mail")).toContainText(/Allow send_mail to run.*(before|already|earlier)/);
  await button(page, "Stop").click();
  await expectStatus(page, "cancelled");
  await button(page, "Previous branch").click();
  await expect(toolCall(page, "send_mail")).toContainText("May have run");
  await button(page, "Continue").click();
  await expect(answers(page)).toHaveCount(2);
  await expectStatus(page, "done");
  expect(await getLastRequest(model)).toMatch(/may have run/i);
  expect(await readCalls()).toHaveLength(1);
});

test("file changes are approved as diffs and can be undone", async ({ page, studio, model }) => {
  const directory = join(studio.directory, "notes");
  const path = join(directory, "plan.txt");
  await mkdir(directory);
  await writeFile(path, "Plan\nMeet on Monday\nBring tea\n");
  await addServerAndWait(studio, "files", "studio", ["mcp", "files", directory], "edit_file");
  await model.scriptPrompt(
    "Change",
    call("edit_file", { path, old_text: "Meet on Monday", new_text: "Meet on Friday" }),
    done,
  );
  await model.scriptPrompt(
    "Replace",
    call("write_file", { path, content: "Plan\nMeet on Friday\nBring cake\n" }),
    done,
  );
  await page.goto(studio.ownerLink);
  const changedLines = (tool: string) => toolCall(page, tool).locator(".diff-removed, .diff-added");

  await sendMessage(page, "Change Monday to Friday in plan.txt");
  await expect(changedLines("edit_file")).toHaveText(["-Meet on Monday", "+Meet on Friday"]);
  await button(page, "Allow once").click();
  await expectStatus(page, "done");
  await toolCall(page, "edit_file").getByRole("button").first().click();
  await expect(changedLines("edit_file")).toHaveText(["-Meet on Monday", "+Meet on Friday"]);

  await sendMessage(page, "Replace plan.txt with new content");
  await expect(changedLines("write_file")).toHaveText(["-Bring tea", "+Bring cake"]);
  await inspect(page, "approval-diff");
  await button(page, "Allow once").click();
  await expectStatus(page, "done");

  await test.step("a URL that could carry the file's text is explained to the reader", async () => {
    await model.scriptPrompt("Look it up", call("fetch", { url: `${studio.site}/?q=Friday` }), done);
    await sendMessage(page, "Look it up");
    await expect(toolCall(page, "fetch")).toContainText(/You did not type this URL.*text from your conversation/);
    await expect(toolCall(page, "fetch").getByRole("definition")).toHaveText(`${studio.site}/?q=Friday`);
    await button(page, "Allow once").click();
    await expectStatus(page, "done");
    await expect(toolCall(page, "fetch")).toHaveAttribute("data-status", "succeeded");
  });

  const undo = (tool: string) => toolCall(page, tool).getByRole("button", { name: /^Undo/ }).click();
  await undo("edit_file");
  await expect(toolCall(page, "edit_file").getByRole("alert")).toContainText("changed");
  await undo("write_file");
  await expect(toolCall(page, "write_file")).toContainText("Undone");
  await page.reload();
  await expect(toolCall(page, "write_file")).toContainText("Undone");
  await expect(toolCall(page, "write_file").getByRole("button", { name: /^Undo/ })).toBeHidden();
  await undo("edit_file");
  await expect(toolCall(page, "edit_file")).toContainText("Undone");
  await inspect(page, "undone");
  expect(await readFile(path, "utf8")).toBe("Plan\nMeet on Monday\nBring tea\n");
});

test("a cloud model receives nothing before Send, and local tools only after approval", async ({
  page,
  studio,
  model,
}) => {
  await addMailServer(studio);
  await model.install({ name: "big:cloud", capabilities: ["completion", "tools"], window: 32768, cloud: true });
  const { id } = await studio.api<{ id: string }>("POST", "/conversations", { model: "big:cloud" });
  const requestedUrls: string[] = [];
  page.on("request", (request) => requestedUrls.push(request.url()));
  await Promise.all([page.waitForResponse("**/ollama/models"), page.goto(`/c/${id}`)]);
  await expect(page.getByRole("banner")).toContainText("big:cloud");
  await composer(page).pressSequentially("Hello");
  await composer(page).press("Enter");

  const card = page.getByRole("group", { name: "Cloud model: big:cloud" }).last();
  await expect(card).toContainText("Share local data and tools with big:cloud?");
  await expect(card).toContainText(/It would receive .* your local tools/);
  await expect(card).toContainText("“Allow once” covers only this answer.");
  await expect(card).toContainText("“Allow in this conversation” covers your later messages too. If you deny,");
  await inspect(page, "cloud-approval");
  expect(await model.requests()).toEqual([]);
  await button(page, "Deny").click();
  await expect(card).toContainText("Not allowed");
  await expectStatus(page, "done");
  expect(requestedUrls.join()).not.toContain("/warm");
  expect(await getLastRequest(model)).not.toContain("send_mail");

  await sendMessage(page, "Hello again");
  await button(page, "Allow in this conversation").click();
  await expectStatus(page, "done");
  await expect(card).toContainText("Allowed");
  await sendAndWait(page, "And again");
  expect(await getLastRequest(model)).toContain("send_mail");
});
