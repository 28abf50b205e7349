import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, composer, expectStatus, sendAndWait, sendMessage, toolCall } from "./chatPage";
import { call, expect, test } from "./harness";
import { getReferenceServer, pythonTime, serveEverything } from "./referenceServers";
import { dialog, pasteServers, serverState } from "./shellPage";

/** Pastes a server, confirms it under a policy, and waits until it lists a tool. */
async function addServer(page: Page, server: object, policy: string, tool: string): Promise<void> {
  await pasteServers(page, { theirs: server });
  await page.getByRole("radio", { name: policy }).check();
  await page.getByRole("button", { name: /^(Run and add|Add)$/ }).click();
  await expect(dialog(page, "theirs")).toContainText(tool);
  await page.keyboard.press("Escape");
}

test("server-filesystem writes a file only when the write is approved", async ({ page, studio, model }) => {
  const directory = join(studio.directory, "notes");
  const path = join(directory, "plan.txt");
  await mkdir(directory);
  await model.scriptPrompt("Write", call("write_file", { path, content: "Go to Tokyo\nby train" }), { text: "Over." });
  await model.scriptPrompt("Read", call("read_text_file", { path }), { text: "Over." });
  await page.goto(studio.ownerLink);
  await addServer(page, getReferenceServer("filesystem", directory), "Ask before writing", "write_file");

  await sendMessage(page, "Write the plan");
  await button(page, "Deny").click();
  await button(page, "Deny the call").click();
  await expectStatus(page, "done");
  expect(existsSync(path)).toBe(false);

  await sendMessage(page, "Write it after all");
  await expect(page.getByText("Go to Tokyo by train", { exact: true })).toBeVisible();
  await button(page, "Allow once").click();
  await expectStatus(page, "done");
  expect(await readFile(path, "utf8")).toBe("Go to Tokyo\nby train");

  await sendAndWait(page, "Read it, unasked");
  expect((await model.requests()).at(-1)?.messages.at(-1)?.content).toContain("Go to Tokyo");
});

test("the Python time server, written to the catalog directly, appears and answers", async ({
  page,
  studio,
  model,
}) => {
  const noon = { source_timezone: "UTC", time: "12:00", target_timezone: "Asia/Tokyo" };
  await model.scriptPrompt("noon", call("convert_time", noon), { text: "Over." });
  await studio.api("DELETE", "/mcp/servers/time");
  await page.goto("/");
  await studio.addServer("python", { ...pythonTime, approval: "allow" });
  await expect(serverState(page, "python", "Connected")).toBeVisible();
  await sendAndWait(page, "When is noon in Tokyo?");
  await toolCall(page, "convert_time").click();
  await expect(toolCall(page, "convert_time")).toContainText(/python.*T21:00:00\+09:00/s);
});

for (const mode of ["streamableHttp", "sse"] as const) {
  test(`server-everything over ${mode} gets its roots, offers prompts and elicits input`, async ({
    page,
    studio,
    model,
  }) => {
    const { url, stop } = await serveEverything(mode);
    try {
      const calls = [call("get-roots-list"), call("trigger-elicitation-request")].flatMap((turn) => turn.calls ?? []);
      await model.scriptPrompt("simple prompt", { calls }, { text: "Over." });
      await page.goto(studio.ownerLink);
      // This tool appears after a list-changed notification.
      await addServer(page, { url, roots: [studio.directory] }, "Always allow", "trigger-url-elicitation");

      await composer(page).pressSequentially("/simple");
      await page.getByRole("option", { name: /simple-prompt/ }).click();
      await expect(composer(page)).toHaveValue(/simple prompt/);
      await button(page, "Send").click();
      await page.getByLabel("String", { exact: true }).fill("Ada");
      await button(page, "Submit").click();
      await expectStatus(page, "done");
      const results = (await model.requests()).at(-1)?.messages.slice(-2);
      expect(JSON.stringify(results)).toMatch(new RegExp(`file://${studio.directory}.*Ada`));
    } finally {
      await stop();
    }
  });
}
