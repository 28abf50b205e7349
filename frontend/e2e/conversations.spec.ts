import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { answers, button, chooseFiles, composer, getLastRequest, selectMenuItem, sendAndWait } from "./chatPage";
import { expect, test } from "./harness";
import { inspect } from "./inspect";

const links = (page: Page) => page.getByRole("navigation", { name: "Conversations" }).getByRole("link");

const selectAction = (page: Page, item: string) => selectMenuItem(page, "Conversation actions", item);
const searchBox = (page: Page) => page.getByRole("searchbox", { name: "Search conversations" });

async function downloadExport(page: Page, item: string): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), selectAction(page, item)]);
  return readFile(await file.path());
}

function importFile(page: Page, content: Buffer | string): Promise<void> {
  const file = { name: "chat.json", mimeType: "application/json", buffer: Buffer.from(content) };
  return chooseFiles(page, () => button(page, "Import conversations").click(), [file]);
}

test("conversations have URLs, and are listed in pages, searched, renamed and pinned", async ({
  page,
  studio,
  model,
}) => {
  for (let number = 1; number <= 52; number++) await studio.api("POST", "/conversations", { title: `Older ${number}` });
  await model.scriptPrompt("birds", { text: "The kestrel hovers over the field before it dives." });
  await page.goto("/");
  await sendAndWait(page, "Tell me about birds");
  await expect(page).toHaveURL(/\/c\/\w+/);
  await expect(links(page).first()).toHaveText("Tell me about birds");
  await expect(links(page)).toHaveCount(50);
  await button(page, "Show older").click();
  await expect(links(page)).toHaveCount(53);

  await composer(page).fill("a draft about birds");
  await links(page).last().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Older 1");
  await expect(composer(page)).toHaveValue("");
  await page.goBack();
  await expect(answers(page)).toContainText("kestrel");
  await expect(composer(page)).toHaveValue("a draft about birds");

  await searchBox(page).fill("kestrel");
  await expect(links(page)).toHaveText([/Tell me about birds.*kestrel hovers/]);
  await selectAction(page, "Rename");
  await page.getByLabel("Title").fill("Raptors <b>");
  await inspect(page, "rename");
  await page.getByLabel("Title").press("Enter");
  await expect(links(page)).toContainText(["Raptors <b>"]);
  await expect(page).toHaveTitle(/^Raptors <b>/);

  await searchBox(page).fill("older");
  await expect(links(page)).toHaveCount(50);
  await button(page, "Show more results").click();
  await expect(links(page)).toHaveCount(52);
  await searchBox(page).clear();
  await button(page, "Show older").click();
  await selectMenuItem(page, "Actions for Older 1", "Pin");
  await expect(links(page).first()).toHaveText("Older 1");
  await page.reload();
  await expect(page.getByRole("navigation", { name: "Conversations" })).toContainText(/^PinnedOlder 1TodayRaptors/);
  await selectMenuItem(page, "Actions for Older 1", "Unpin");
  await expect(page.getByRole("heading", { name: "Pinned" })).toBeHidden();
});

test("a conversation is exported, deleted and imported", async ({ page, allowErrors }) => {
  allowErrors(/400|404/);
  await page.goto("/");
  await sendAndWait(page, "Keep this");
  const url = page.url();
  expect(String(await downloadExport(page, "Export as Markdown"))).toMatch(/Keep this.*Hello from the scripted model/s);
  const exported = await downloadExport(page, "Export as JSON");

  await selectAction(page, "Delete");
  await inspect(page, "delete");
  await button(page, "Delete").click();
  await expect(page.getByText("No conversations yet")).toBeVisible();
  await page.goto(url);
  await expect(page.getByText("This conversation cannot be opened")).toBeVisible();

  await importFile(page, exported.subarray(0, 40));
  await expect(page.getByRole("alert").filter({ hasText: /chat.json: .*cannot be imported/ })).toBeVisible();
  await inspect(page, "not-found");
  await importFile(page, exported);
  await expect(answers(page)).toContainText("Hello from the scripted model.");
  await expect(links(page)).toHaveText(["Keep this"]);
});

test("editing and regenerating make branches to move between", async ({ page, model }) => {
  await model.scriptPrompt("cats", { text: "Cats purr." });
  await model.scriptPrompt("dogs", { text: "Dogs bark." });
  await page.goto("/");
  await sendAndWait(page, "About cats");
  await sendAndWait(page, "And more");
  await button(page, "Edit message").first().click();
  await page.getByLabel("Edited message").fill("About dogs");
  await button(page, "Send edit").click();
  await expect(answers(page)).toHaveText([/Dogs bark/]);
  expect(JSON.stringify((await model.requests()).at(-1))).not.toContain("cats");

  await model.scriptPrompt("dogs", { text: "Dogs fetch." });
  await button(page, "Regenerate").click();
  await expect(answers(page)).toHaveText([/Dogs fetch/]);
  await expect(page.getByText("3 / 3")).toBeVisible();
  const waitForSave = () => page.waitForResponse((response) => response.request().method() === "PATCH");
  await Promise.all([waitForSave(), button(page, "Previous branch").click()]);
  await expect(answers(page)).toHaveText([/Dogs bark/]);
  await Promise.all([waitForSave(), page.keyboard.press("Enter")]);
  await page.reload();
  await expect(page.getByText("1 / 3")).toBeVisible();
  await expect(answers(page)).toHaveCount(2);

  await searchBox(page).fill("bark");
  await links(page).filter({ hasText: "bark" }).click();
  await expect(answers(page)).toHaveText([/Dogs bark/]);
  const markdown = String(await downloadExport(page, "Export as Markdown"));
  expect(markdown).toContain("Dogs bark");
  expect(markdown).not.toContain("Cats purr");
});

test("search ignores accents and case, and marks the match in plain text", async ({ page, model }) => {
  await model.scriptPrompt("trip", {
    text: `${"Some words before it. ".repeat(10)}We saw **Łódź**, drank καφές, and called getUserById in C++.`,
  });
  await page.goto("/");
  await sendAndWait(page, "My trip");
  const matches = { lodz: "Łódź", καφες: "καφές", UserById: "UserById", "C++": "C++" };
  for (const [query, expected] of Object.entries(matches)) {
    await searchBox(page).fill(query);
    await expect(links(page).locator("mark")).toContainText(expected);
    await expect(links(page).locator("mark")).toBeInViewport();
    await expect(links(page)).not.toContainText("**");
  }
  await inspect(page, "search");
});

test("exports of Open WebUI and ChatGPT are imported with their branches", async ({ page }) => {
  const nodes = [
    { id: "q", parent: null, children: ["a", "b"], role: "user", text: "Name a bird" },
    { id: "a", parent: "q", children: [], role: "assistant", text: "Wren" },
    { id: "b", parent: "q", children: [], role: "assistant", text: "Heron" },
  ].map((node, index) => ({ ...node, time: 1_700_000_000 + index }));
  const toMap = (convert: (node: (typeof nodes)[number]) => object) =>
    Object.fromEntries(nodes.map((node) => [node.id, { id: node.id, ...convert(node) }]));
  const messages = toMap(({ parent, children, role, text, time }) => ({
    parentId: parent,
    childrenIds: children,
    role,
    content: text,
    timestamp: time,
  }));
  const mapping = toMap(({ id, parent, children, role, text, time }) => ({
    parent,
    children,
    message: { id, author: { role }, create_time: time, content: { content_type: "text", parts: [text] } },
  }));
  const exports = [
    { title: "From Open WebUI", created_at: 1_700_000_000, chat: { history: { currentId: "b", messages } } },
    { title: "From ChatGPT", create_time: 1_700_000_000, current_node: "b", mapping },
  ];
  await page.goto("/");
  for (const conversation of exports) {
    await importFile(page, JSON.stringify([conversation]));
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(conversation.title);
    await expect(answers(page)).toContainText("Heron");
    await button(page, "Previous branch").click();
    await expect(answers(page)).toContainText("Wren");
  }
});

test("older turns load on scroll, and a search opens the turn that matches", async ({ page, studio }) => {
  const { id } = await studio.api<{ id: string }>("POST", "/conversations", { title: "Long" });
  for (let number = 1; number <= 45; number++) {
    const content = number === 2 ? "About the albatross" : `Question ${number}.`;
    const run = await studio.api<{ id: string }>("POST", `/conversations/${id}/runs`, { content });
    await (await fetch(`${studio.url}/api/v1/runs/${run.id}/events`)).text();
  }
  const transcript = page.getByRole("region", { name: "Messages" });
  await page.goto(`/c/${id}`);
  await expect(transcript.getByText("Question 45.")).toBeInViewport();
  await expect(answers(page)).toHaveCount(20);
  await transcript.hover();
  await page.mouse.wheel(0, -100_000);
  await expect(answers(page)).toHaveCount(40);
  await expect(transcript.getByText("Question 26.")).toBeInViewport();

  await page.goto("/");
  await searchBox(page).fill("albatross");
  await links(page).filter({ hasText: "albatross" }).click();
  await expect(transcript.getByText("About the albatross")).toBeInViewport();
});

test("settings belong to their conversation until they are made the default", async ({
  page,
  context,
  studio,
  model,
  allowErrors,
}) => {
  allowErrors(/ERR_CONNECTION_RESET/);
  await page.goto("/");
  await button(page, "Conversation settings").click();
  await page.getByLabel("System prompt").fill("Answer in French.");
  await page.getByLabel("Temperature").fill("0");
  await inspect(page, "settings");
  await button(page, "Save").click();
  const secondTab = await context.newPage();
  await secondTab.goto("/");
  await sendAndWait(secondTab, "Unrelated");
  expect(await getLastRequest(model)).not.toContain("French");
  await page.reload();
  await sendAndWait(page, "First");
  expect(await getLastRequest(model)).toMatch(/(?=.*French)(?=.*"temperature":0\b)/);

  // Another browser changes the temperature while this one edits the system prompt, and the first Save fails.
  await button(page, "Conversation settings").click();
  await page.getByLabel("System prompt").fill("Answer in Polish.");
  await studio.api("PATCH", `/conversations/${page.url().split("/").at(-1)}`, { temperature: 1.5 });
  let hasFailed = false;
  await page.route("**/conversations/*", (route) => {
    if (hasFailed || route.request().method() !== "PATCH") return route.fallback();
    hasFailed = true;
    return route.abort("connectionreset");
  });
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("does not respond");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await sendAndWait(page, "Second");
  expect(await getLastRequest(model)).toMatch(/(?=.*Polish)(?=.*"temperature":1.5)/);
  await secondTab.goto("/");
  await sendAndWait(secondTab, "Still unrelated");
  expect(await getLastRequest(model)).not.toContain("Polish");

  await button(page, "Conversation settings").click();
  await page.getByLabel("Temperature").clear();
  await page.getByLabel("Make default for new chats").check();
  await button(page, "Save").click();
  await expect(page.getByText("New chats now start with these settings.")).toBeVisible();
  await secondTab.goto("/");
  await sendAndWait(secondTab, "With the default");
  expect(await getLastRequest(model)).toContain("Polish");
  expect(await getLastRequest(model)).not.toContain('"temperature":1.5');
});

test("a server that an earlier version's browser storage switched off stays off", async ({ page, model }) => {
  await page.goto("/");
  await page.evaluate(() => localStorage.setItem("studio.new-chat", '{"state":{"mcp_servers":["time"]},"version":0}'));
  await page.reload();
  await expect.poll(() => page.evaluate(() => localStorage.getItem("studio.new-chat"))).toBeNull();
  await sendAndWait(page, "Hello");
  expect(await getLastRequest(model)).toContain("get_current_time");
  expect(await getLastRequest(model)).not.toContain('"fetch"');
});
