import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import {
  answers,
  button,
  chooseFiles,
  composer,
  expectStatus,
  getLastRequest,
  selectMenuItem,
  sendAndWait,
  type TestFile,
} from "./chatPage";
import { expect, test } from "./harness";
import { inspect } from "./inspect";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

const createFile = (name: string, content: string | Buffer): TestFile => ({
  name,
  mimeType: "",
  buffer: Buffer.from(content),
});
const image = createFile("shot.png", Buffer.from(PIXEL, "base64"));
const draftFiles = (page: Page) => page.getByRole("list", { name: "Files to send" });
const attachFiles = (page: Page, ...files: TestFile[]) =>
  chooseFiles(page, () => selectMenuItem(page, "Attach", "Files"), files);

function dispatchFiles(page: Page, eventType: "paste" | "drop", files: TestFile[]) {
  const serialized = files.map(({ name, buffer }) => ({ name, bytes: [...buffer] }));
  return composer(page).evaluate(
    (textarea, [eventType, files]) => {
      const data = new DataTransfer();
      for (const { name, bytes } of files) data.items.add(new File([new Uint8Array(bytes)], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      textarea.dispatchEvent(
        eventType === "paste" ? new ClipboardEvent(eventType, init) : new DragEvent(eventType, init),
      );
    },
    [eventType, serialized] as const,
  );
}

test("errors and encodings are shown before Send, and a rejected message keeps its files", async ({
  page,
  studio,
  model,
  allowErrors,
}) => {
  allowErrors(/40[0-9]|41[0-9]/);
  await page.goto("/");
  await dispatchFiles(page, "drop", [
    createFile("notes.txt", Buffer.from("\ufeffGrüße aus Köln", "utf16le")),
    createFile("prices.csv", Buffer.from("item;price\ncafé;3\ncrème brûlée;7\n", "latin1")),
    createFile("program.exe", Buffer.from([0x4d, 0x5a, 0, 0, 1, 2, 0, 0])),
  ]);
  await expect(page.getByRole("alert")).toContainText("program.exe");
  await expect(draftFiles(page)).toContainText(/prices.csv.*windows-1252/);
  await dispatchFiles(page, "paste", [image]);
  await composer(page).fill("What do these say?");
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText(/qwen3:8b.*images/);
  await inspect(page, "attachments");
  expect(await studio.api("GET", "/conversations")).toEqual({ conversations: [] });

  await page.reload();
  await expect(draftFiles(page).getByRole("listitem")).toHaveCount(3);
  await button(page, "Remove shot.png").click();
  await button(page, "Send").click();
  await expectStatus(page, "done");
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("notes.txt");
  for (const text of ["Grüße aus Köln", "crème brûlée"]) expect(await getLastRequest(model)).toContain(text);
});

test("an image and a PDF reach the model, and editing replaces an attachment", async ({ page, context, model }) => {
  await model.install({ name: "qwen3:8b", capabilities: ["completion", "tools", "vision"], window: 32768 });
  const printPage = await context.newPage();
  await printPage.setContent("<p>The harbour opens at nine.</p>");
  const pdf = createFile("report.pdf", await printPage.pdf());
  await printPage.close();
  await page.goto("/");
  await attachFiles(page, image, pdf);
  await expect(draftFiles(page)).toContainText(/report.pdf\s*1 page/, { timeout: 90_000 });
  await sendAndWait(page, "Describe them");
  await expect(page.getByRole("list", { name: "Attachments" }).locator("img")).toHaveJSProperty("naturalWidth", 1);
  for (const text of [`data:image/png;base64,${PIXEL}`, "opens at nine"])
    expect(await getLastRequest(model)).toContain(text);

  await button(page, "Edit message").click();
  await button(page, "Remove report.pdf").click();
  await attachFiles(page, createFile("hours.txt", "It opens at ten."));
  await expect(button(page, "Remove hours.txt")).toBeVisible();
  await inspect(page, "edit-message");
  await button(page, "Send edit").click();
  await expect(page.getByText("2 / 2")).toBeVisible();
  await expectStatus(page, "done");
  const request = await getLastRequest(model);
  for (const text of [PIXEL, "opens at ten"]) expect(request).toContain(text);
  expect(request).not.toContain("opens at nine");
});

test("a chosen or dropped directory is attached with its paths and without its hidden files", async ({
  page,
  studio,
  model,
}) => {
  const directory = join(studio.directory, "project");
  const names = [".env", ".git/config", ...Array.from({ length: 10 }, (_, index) => `docs/note${index}.md`)];
  for (const name of names) {
    await mkdir(dirname(join(directory, name)), { recursive: true });
    await writeFile(join(directory, name), `Content of ${name}`);
  }
  await page.goto("/");
  await chooseFiles(page, () => selectMenuItem(page, "Attach", "Directory"), directory);
  await expect(page.getByText("Hidden files and node_modules")).toBeVisible();
  await expect(button(page, "Show all 10")).toBeVisible();
  // Two uploads run concurrently, so either of the first two files can finish first.
  await expect(draftFiles(page).getByRole("listitem").first()).toContainText(/note[01]\.md/);
  await sendAndWait(page, "What is in here?");
  const request = await getLastRequest(model);
  expect(request).toContain("project/docs/note7.md");
  expect(request).not.toContain(".env");

  await button(page, "New chat").click();
  // A synthetic DataTransfer has no directory entries, so the browser itself performs this drop.
  const session = await page.context().newCDPSession(page);
  const drag = { x: 720, y: 300, data: { items: [], files: [directory], dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver"] as const)
    await session.send("Input.dispatchDragEvent", { ...drag, type });
  await expect(page.getByText("Drop to attach")).toBeVisible();
  await session.send("Input.dispatchDragEvent", { ...drag, type: "drop" });
  await expect(button(page, "Show all 10")).toBeVisible();
  await inspect(page, "directory");
  await sendAndWait(page, "What did I drop?");
  expect(await getLastRequest(model)).toMatch(/project\/docs\/note7\.md.*Content of docs\/note7\.md/);
  expect(await getLastRequest(model)).not.toMatch(/\.env|\.git/);
});

test("a large file is read in parts, with sources, and summarized with progress", async ({ page, model }) => {
  await model.install({ name: "qwen3:8b", capabilities: ["completion", "tools"], window: 8192 });
  const lines = Array.from({ length: 2000 }, (_, index) => `Request ${index} completed without any warning.`);
  await page.goto("/");
  await attachFiles(page, createFile("server.log", lines.with(1499, "The turbine overheated at noon.").join("\n")));
  await sendAndWait(page, "When did the turbine overheat?");
  await expect(answers(page).getByRole("note")).toContainText("server.log");
  await inspect(page, "sources");
  await page
    .getByRole("list", { name: "Sources" })
    .getByRole("button", { name: /server.log line 1[45]\d\d/ })
    .first()
    .click();
  await expect(page.getByRole("dialog")).toContainText("The turbine overheated at noon.");
  await inspect(page, "passage");
  await button(page, "Close").click();

  await model.scriptPrompt("turbine overheated", { text: "A turbine overheated.", barrier: "summary" });
  await composer(page).fill("Summarize the whole file");
  await composer(page).press("Enter");
  await expect(answers(page).last().getByRole("progressbar")).toBeVisible();
  await model.releaseBarrier("summary");
  await expectStatus(page, "done");
  await expect(answers(page).last().getByRole("progressbar")).toBeHidden();
});
