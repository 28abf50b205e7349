import type { Page } from "@playwright/test";
import { button, expectStatus, sendMessage, toolCall } from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect } from "./inspect";
import type { ScriptedModel } from "./model";
import { addEverything } from "./referenceServers";

async function getLastResult(page: Page, model: ScriptedModel): Promise<string> {
  await expectStatus(page, "done");
  return String((await model.requests()).at(-1)?.messages.at(-1)?.content);
}

test("a server asks with a form and a link, and requests sampling", async ({ page, studio, model }) => {
  await addEverything(studio);
  const done = { text: "Noted." };
  await model.scriptPrompt("a form", call("trigger-elicitation-request"), done);
  await model.scriptPrompt("a link", call("trigger-url-elicitation", { url: `${studio.site}/` }), done);
  await model.scriptPrompt("sampling", call("trigger-sampling-request", { prompt: "Name a colour" }), done);
  await model.scriptPrompt("Name a colour", { text: "Teal" });
  await page.goto("/");

  await sendMessage(page, "a form");
  await page.getByLabel("String", { exact: true }).fill("Ada");
  await inspect(page, "elicitation");
  await page.getByLabel("String with default").clear();
  const instruments = page.getByRole("group", { name: "Untitled Multiple Select Enum" });
  await instruments.getByRole("checkbox", { name: "Guitar" }).uncheck();
  const email = page.getByLabel("String with email format");
  await email.fill("ada");
  await email.press("Enter");
  await expect(page.locator("input:user-invalid")).toHaveValue("ada");
  await email.fill("ada@example.com");
  await email.press("Enter");
  await expect(instruments.getByRole("alert")).toHaveText("Choose at least 1.");
  await instruments.getByRole("checkbox", { name: "Piano" }).check();
  await button(page, "Submit").click();
  const submitted = await getLastResult(page, model);
  for (const field of ['"name": "Ada"', '"firstLine": ""', '"email": "ada@example.com"']) {
    expect(submitted).toContain(field);
  }
  expect(submitted).toMatch(/"untitledMultipleSelectEnum": \[\s*"Piano"\s*\]/);

  await sendMessage(page, "a link");
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: /^Open 127/ }).click(),
  ]);
  await expect(opened).toHaveURL(`${studio.site}/`);
  await opened.close();
  expect(await getLastResult(page, model)).toContain("accept");

  await sendMessage(page, "sampling");
  await button(page, "Decline").click();
  expect(await getLastResult(page, model)).not.toContain("Teal");
  await sendMessage(page, "sampling again");
  await expect(toolCall(page, "trigger-sampling-request")).toContainText(
    /Let everything use your model.*Name a colour/s,
  );
  await inspect(page, "sampling");
  await button(page, "Allow").click();
  expect(await getLastResult(page, model)).toContain("Teal");
});

test("a call shows its progress, images, resources and structured result", async ({ page, studio, model }) => {
  await addEverything(studio);
  const calls = [
    call("get-tiny-image"),
    call("get-resource-reference"),
    call("get-structured-content", { location: "Chicago" }),
    call("trigger-long-running-operation", { duration: 600, steps: 600 }),
  ].flatMap((turn) => turn.calls ?? []);
  await model.scriptPrompt("everything", { calls });
  await page.goto("/");
  await sendMessage(page, "everything");

  await expect(page.getByRole("progressbar", { name: "Progress" })).toHaveAttribute("max", "600");
  await expect(toolCall(page, "get-tiny-image").locator("img")).toHaveJSProperty("naturalWidth", 20);
  await toolCall(page, "get-resource-reference").getByRole("button").click();
  await expect(toolCall(page, "get-resource-reference")).toContainText("demo://resource");
  await toolCall(page, "get-structured-content").getByRole("button").click();
  await expect(toolCall(page, "get-structured-content")).toContainText('"humidity": ');
  const conversation = await studio.api("GET", `/conversations/${page.url().split("/").at(-1)}`);
  expect(JSON.stringify(conversation), "the image is stored by reference").not.toContain("iVBOR");
  await inspect(page, "results");
  await button(page, "Stop").click();
  await expectStatus(page, "cancelled");
  await expect(page.getByRole("progressbar", { name: "Progress" })).toBeHidden();
});
