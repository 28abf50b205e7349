import { answers, button, composer, expectStatus, getLastRequest, selectMenuItem, sendAndWait } from "./chatPage";
import { expect, test } from "./harness";
import { inspect } from "./inspect";
import { addEverything } from "./referenceServers";

test("the composer grows inside its pane, preloads the model, keeps its draft and waits for an input method", async ({
  page,
  model,
}) => {
  await page.goto("/");
  const preloadResponse = page.waitForResponse("**/warm");
  await composer(page).fill("line\n".repeat(200));
  await expect(button(page, "Send")).toBeInViewport({ ratio: 1 });
  await expect(composer(page)).toBeInViewport({ ratio: 1 });
  expect((await preloadResponse).status()).toBe(204);

  await composer(page).fill("first");
  await composer(page).press("Shift+Enter");
  await page.reload();
  await expect(composer(page)).toHaveValue("first\n");

  await composer(page).press("Control+End");
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send("Input.imeSetComposition", { text: "とうきょう", selectionStart: 5, selectionEnd: 5 });
  await keyboard.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await keyboard.send("Input.insertText", { text: "東京" });
  await composer(page).press("Enter");
  await expectStatus(page, "done");
  expect((await model.requests()).at(-1)?.messages.slice(1)).toEqual([{ role: "user", content: "first\n東京" }]);
  await page.goto("/");
  await expect(composer(page)).toHaveValue("");
});

test("a server's prompts are slash commands, and its resources attach with @", async ({ page, studio, model }) => {
  await addEverything(studio);
  await page.goto("/");
  await composer(page).pressSequentially("/");
  await expect(page.getByRole("option", { name: /simple-prompt/ })).toBeVisible();
  await inspect(page, "prompts");
  await composer(page).pressSequentially("args");
  await composer(page).press("Enter");
  await page.getByLabel("city").fill("Lisbon");
  await inspect(page, "prompt-form");
  await page.getByLabel("city").press("Enter");
  await expect(composer(page)).toHaveValue(/^What's weather in Lisbon/);

  await composer(page).pressSequentially(" @architec");
  await page.getByRole("option", { name: /architecture.md/ }).click();
  await expect(button(page, "Remove architecture.md")).toBeVisible();
  await composer(page).pressSequentially("@dynamic/text");
  await composer(page).press("Tab");
  await page.getByLabel("resourceId").fill("7");
  await page.getByRole("dialog").getByRole("button", { name: "Attach" }).click();
  await expect(page.getByRole("list", { name: "Files to send" }).getByRole("listitem")).toHaveCount(2);

  await composer(page).pressSequentially("I am ada@example.com");
  await composer(page).press("Enter");
  await expect(answers(page)).toContainText("Hello from the scripted model.");
  const sent = JSON.stringify((await model.requests()).at(-1)?.messages.at(-1));
  for (const text of ["Lisbon? I am ada@example.com", "Architecture", "Resource 7"]) expect(sent).toContain(text);

  await composer(page).pressSequentially("ask @me");
  await expect(page.getByRole("listbox", { name: "Resources" })).toBeVisible();
  await composer(page).press("Enter");
  await expect(page.getByRole("article", { name: "Your message" }).last()).toHaveText("ask @me");

  await composer(page).pressSequentially("/completable");
  await composer(page).press("Enter");
  await page.getByLabel("department", { exact: true }).fill("Eng");
  await expect(page.getByRole("list", { name: "Suggestions for department" })).toHaveText("Engineering");
  await button(page, "Engineering").click();
  await inspect(page, "completions");
  await button(page, "Alice").click();
  await button(page, "Use prompt").click();
  await expect(composer(page)).toHaveValue(/Alice.*Engineering/);
});

test("a lost response and a double click each send one message", async ({ page, studio, model, allowErrors }) => {
  allowErrors(/ERR_CONNECTION_RESET/);
  await model.scriptPrompt("twice", { text: "Still going.", barrier: "end" });
  await page.goto("/");
  await page.route("**/runs", (route) => route.fetch().then(() => route.abort("connectionreset")), { times: 1 });
  await composer(page).fill("once");
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("does not respond");
  await page.reload();
  await expect(composer(page)).toHaveValue("once");
  await button(page, "Send").click();
  await expectStatus(page, "done");
  expect(await studio.api("GET", "/conversations")).toMatchObject({ conversations: [{ title: "once" }] });
  await expect(page.getByText("2 / 2")).toBeHidden();

  await composer(page).fill("twice");
  await button(page, "Send").click();
  await button(page, "Stop").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await model.releaseBarrier("end");
  await expectStatus(page, "done");
  await expect(answers(page)).toHaveCount(2);
  expect(await getLastRequest(model)).toContain("twice");
});

test("an assistant is created from a conversation and selected, and a stored memory is shown", async ({
  page,
  model,
}) => {
  await page.goto("/");
  await button(page, "Conversation settings").click();
  await page.getByLabel("System prompt").fill("Answer like a sailor.");
  await page.getByLabel("Temperature").fill("0.7");
  await button(page, "Save").click();
  await sendAndWait(page, "Remember that my boat is called Petrel");
  await expect(answers(page).getByRole("note")).toContainText("Petrel");
  await selectMenuItem(page, "Assistant", "Create from this conversation…");
  await page.getByLabel("Name").fill("sailor");
  await inspect(page, "create-assistant");
  await button(page, "Create").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  await button(page, "New chat").click();
  await selectMenuItem(page, "Assistant", "sailor");
  await sendAndWait(page, "Hello");
  expect(await getLastRequest(model)).toMatch(/(?=.*like a sailor)(?=.*"temperature":0.7)/);
  await page.reload();
  await expect(button(page, "Assistant: sailor")).toBeVisible();
  await inspect(page, "assistant-selected");
  await selectMenuItem(page, "Assistant: sailor", "No assistant");
  await sendAndWait(page, "Hello again");
  expect(await getLastRequest(model)).not.toContain("like a sailor");
});
