import { chmod, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, getLastRequest, sendAndWait } from "./chatPage";
import { call, expect, test } from "./harness";
import { inspect } from "./inspect";
import { dialog, serverState } from "./shellPage";
import type { Studio } from "./studio";

const galleryCard = (page: Page, name: string) =>
  page.getByRole("list", { name: "Gallery" }).getByRole("listitem", { name, exact: true });

async function createDirectory(studio: Studio, name: string, files: Record<string, string> = {}): Promise<string> {
  const directory = join(studio.directory, name);
  await mkdir(directory);
  for (const [file, content] of Object.entries(files)) await writeFile(join(directory, file), content);
  return directory;
}

test("a directory is added in one step, and a second one joins the same server", async ({
  page,
  studio,
  model,
  allowErrors,
}) => {
  allowErrors(/400/);
  await createDirectory(studio, "notes", { "plan.txt": "The train leaves at 07:42." });
  const recipes = await createDirectory(studio, "my recipes", { "soup.txt": "Simmer the leeks." });
  await page.goto(studio.ownerLink);
  await button(page, "Add a folder").click();
  await page.getByLabel("Directories").fill("~/missing");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("missing");
  await inspect(page, "add-directory");
  await page.getByLabel("Directories").fill("~/notes");
  await page.keyboard.press("Enter");
  await expect(serverState(page, "Files", "Connected")).toBeVisible();
  await model.scriptPrompt("train", call("read_file", { path: "plan.txt" }), { text: "Done." });
  await sendAndWait(page, "When is my train?");
  expect(await getLastRequest(model)).toContain("07:42");

  await button(page, "Add a folder").click();
  await page.getByLabel("Directories").fill(recipes);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Added to Files.")).toBeVisible();
  await expect(serverState(page, "Files", "Connected")).toBeVisible();
  await model.scriptPrompt("soup", call("read_file", { path: "my recipes/soup.txt" }), { text: "Done." });
  await button(page, "New chat").click();
  await sendAndWait(page, "How do I make soup?");
  expect(await getLastRequest(model)).toContain("Simmer the leeks");
});

test("the app explains web search, and offers a missing built-in server with one click", async ({
  page,
  studio,
  model,
  allowErrors,
}) => {
  allowErrors(/400/);
  await page.goto(studio.ownerLink);
  await button(page, "Set up web search").click();
  await expect(dialog(page, "Set up web search")).toContainText("COMPOSE_PROFILES=search");
  await button(page, "Add").click();
  await expect(page.getByRole("alert")).toContainText(/either "SearXNG URL" or "Hosted provider" is required/i);
  await inspect(page, "web-search");
  await page.getByLabel("SearXNG URL").fill(studio.site);
  await page.keyboard.press("Enter");
  await expect(serverState(page, "Web search", "Connected")).toBeVisible();
  await expect(button(page, "Set up web search")).toBeHidden();

  await button(page, "Add exact arithmetic").click();
  await expect(serverState(page, "Compute", "Connected")).toBeVisible();
  await model.scriptPrompt("product", call("run_javascript", { code: "1234 * 5678" }), { text: "Done." });
  await sendAndWait(page, "What is the product?");
  expect(await getLastRequest(model)).toMatch(/7,?006,?652/);

  await button(page, "Hide “Add a folder”").click();
  await page.reload();
  await expect(serverState(page, "Time", "Connected")).toBeVisible();
  await expect(button(page, "Add a folder")).toBeHidden();
});

test("the gallery reports runtimes, asks for a path, and shows the command before it runs", async ({
  page,
  studio,
}) => {
  // The only program on PATH is a replacement for uvx, which records its arguments and downloads nothing.
  const argumentsFile = join(studio.directory, "arguments");
  const binDirectory = await createDirectory(studio, "bin", { uvx: `#!/bin/sh\necho "$@" > ${argumentsFile}\n` });
  await chmod(join(binDirectory, "uvx"), 0o755);
  const repository = await createDirectory(studio, "project");
  await studio.stop();
  await studio.start({ PATH: binDirectory });
  const readArguments = () => readFile(argumentsFile, "utf8").catch(() => "");

  await page.goto(studio.ownerLink);
  await button(page, "Add a server").click();
  await expect(galleryCard(page, "Time")).toContainText("Added");
  await expect(galleryCard(page, "Git")).toContainText("is installed");
  await expect(galleryCard(page, "PostgreSQL and MySQL")).toContainText("Needs");
  expect(await page.getByRole("list", { name: "Gallery" }).getByRole("listitem").count()).toBeGreaterThanOrEqual(15);
  await inspect(page, "gallery");

  await button(page, "Set up Git").click();
  await page.getByLabel("Repository").fill(repository);
  await inspect(page, "gallery-server");
  await page.getByLabel("Repository").press("Enter");
  await expect(dialog(page, "Review before adding")).toContainText(`uvx mcp-server-git --repository ${repository}`);
  expect(await readArguments()).toBe("");
  await button(page, "Run and add").click();
  await expect.poll(readArguments).toBe(`mcp-server-git --repository ${repository}\n`);
});
