import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import { getLastRequest } from "./chatPage";
import { clickButton, expectProperty, pressShortcut, test, typeLine } from "./firefoxHarness";
import { call, expect } from "./harness";
import { phone } from "./inspect";

const COMPOSER = "#composer";
const FINISHED_ANSWER = 'article[data-status="done"]';

async function sendMessage(tab: Page, text: string): Promise<void> {
  await tab.locator(COMPOSER).click();
  await typeLine(tab, text);
  await expectProperty(tab, COMPOSER, "value").toBe("");
}

test("an answer streams with a tool call, a formula and a diagram, and is stored", async ({ tab, model }) => {
  const text = "First $x_{i} + y_{j}$\n\n```mermaid\ngraph LR\nTokyo --> Oslo\n```\n\nLast";
  await model.scriptPrompt("Tokyo", call("get_current_time", { timezone: "Asia/Tokyo" }), { text, barrier: "rest" });
  await sendMessage(tab, "What time is it in Tokyo?");
  await expectProperty(tab, "main").toContain("First");
  await expectProperty(tab, ".sidebar-right").toContain("get_current_time");
  await expectProperty(tab, "main").not.toContain("Last");
  await model.releaseBarrier("rest");
  await tab.waitForSelector(FINISHED_ANSWER);

  // Firefox reports a font download that the reload aborts as an error.
  await tab.waitForSelector(`${FINISHED_ANSWER} .katex`, { visible: true });
  await tab.waitForFunction(() => document.fonts.status === "loaded");
  await tab.reload();
  await expectProperty(tab, FINISHED_ANSWER).toContain("Last");
  await tab.waitForSelector(`${FINISHED_ANSWER} .katex`);
  await tab.waitForSelector(`${FINISHED_ANSWER} :is(svg[aria-roledescription], img)`);
  await expectProperty(tab, ".sidebar-conversations").toContain("What time is it in Tokyo?");
});

test("a file is attached, and a running answer is stopped", async ({ tab, model }) => {
  // Puppeteer's file chooser delivers no files to the app's detached input in Firefox, so the native picker is replaced.
  await tab.evaluate(() => {
    HTMLInputElement.prototype.click = function () {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["The ferry leaves from pier 9."], "ferry.txt"));
      this.files = transfer.files;
      setTimeout(() => this.dispatchEvent(new Event("change")));
    };
  });
  await model.scriptPrompt("pier", { text: "It leaves from", hang: true });
  await clickButton(tab, "Attach");
  await clickButton(tab, "Files");
  await expectProperty(tab, ".composer").toContain("ferry.txt");
  await sendMessage(tab, "Which pier?");
  await expectProperty(tab, "main").toContain("It leaves from");
  expect(await getLastRequest(model)).toContain("pier 9");
  await clickButton(tab, "Stop");
  await tab.waitForSelector('article[data-status="cancelled"]');
});

test("a directory is added, a write is approved, and the tool tester reads the file", async ({
  tab,
  studio,
  model,
}) => {
  const directory = join(studio.directory, "notes");
  await mkdir(directory);
  await clickButton(tab, "Add a folder");
  await tab.waitForSelector("dialog textarea");
  await typeLine(tab, directory);
  await tab.waitForSelector('li[aria-label="Files"] [aria-label="Connected"]');

  await model.scriptPrompt("Write", call("write_file", { path: "plan.txt", content: "Go by train" }), {
    text: "Done.",
  });
  await sendMessage(tab, "Write the plan");
  await clickButton(tab, "Allow once");
  await tab.waitForSelector(FINISHED_ANSWER);
  expect(await readFile(join(directory, "plan.txt"), "utf8")).toContain("Go by train");

  await pressShortcut(tab, "k");
  await typeLine(tab, "try read_file");
  await tab.locator("dialog textarea").click();
  await typeLine(tab, "plan.txt");
  await expectProperty(tab, '[aria-label="Outcome"]').toContain("Go by train");
});

test("dialogs keep input and return the focus, the composer grows, and menus open at their button", async ({ tab }) => {
  await tab.waitForSelector(`${COMPOSER}:focus`);
  await tab.keyboard.type("a");
  await pressShortcut(tab, "k");
  await typeLine(tab, "manage memories");
  await tab.waitForSelector("dialog textarea:focus");
  await tab.keyboard.type("unsaved");
  await tab.keyboard.press("Escape");
  await clickButton(tab, "Keep editing");
  await expectProperty(tab, "dialog textarea", "value").toBe("unsaved");
  await tab.keyboard.press("Escape");
  await clickButton(tab, "Discard");
  await tab.keyboard.type("b");
  await expectProperty(tab, COMPOSER, "value").toBe("ab");

  await tab.keyboard.down("Shift");
  for (let count = 0; count < 6; count++) await tab.keyboard.press("Enter");
  await tab.keyboard.up("Shift");
  await expectProperty(tab, COMPOSER, "offsetHeight").toBeGreaterThan(120);

  await clickButton(tab, "Model: qwen3:8b");
  await tab.waitForSelector(":popover-open [role=menuitemradio]");
  const buttonBox = await (await tab.$(".model-picker"))?.boundingBox();
  const menuBox = await (await tab.$(".menu:popover-open"))?.boundingBox();
  if (!buttonBox || !menuBox) throw new Error("the model picker or its menu is not visible");
  expect(Math.abs(menuBox.y - buttonBox.y - buttonBox.height)).toBeLessThan(10);
  expect(Math.abs(menuBox.x + menuBox.width - buttonBox.x - buttonBox.width)).toBeLessThan(10);
});

test("on a phone, an assistant is created from the drawer and answers", async ({ tab, model }) => {
  await tab.setViewport(phone);
  await clickButton(tab, "Expand the tools sidebar");
  await clickButton(tab, "Account");
  await clickButton(tab, "Assistants");
  await clickButton(tab, "New assistant");
  await tab.locator("dialog form input").fill("guide");
  await tab.locator("dialog form textarea").fill("Answer as a harbour guide.");
  await clickButton(tab, "Create");
  await clickButton(tab, "Chat with guide");
  await sendMessage(tab, "Hello");
  await tab.waitForSelector(FINISHED_ANSWER);
  expect(await getLastRequest(model)).toContain("harbour guide");
});
