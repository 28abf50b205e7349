import type { Locator, Page } from "@playwright/test";
import { button, chooseFiles, composer } from "./chatPage";
import { expect, test } from "./harness";
import { desktop, inspect, phone } from "./inspect";
import { dialog, runCommand, sampleModels, serverState } from "./shellPage";

async function inspectMenu(page: Page, trigger: Locator, name: string, size: typeof desktop): Promise<void> {
  await trigger.click();
  await expect(page.getByRole("menu")).toBeInViewport({ ratio: 0.99 });
  await inspect(page, name, [size]);
  await page.keyboard.press("Escape");
}

for (const size of [desktop, phone]) {
  test(`menus, the drop overlay and the assistant import fit ${size.width} pixels`, async ({ page, studio, model }) => {
    await model.install(...sampleModels);
    await page.setViewportSize(size);
    await page.goto(studio.ownerLink);

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["text"], "notes.txt"));
      return transfer;
    });
    await composer(page).dispatchEvent("dragover", { dataTransfer });
    await expect(page.getByText("Drop to attach")).toBeVisible();
    await inspect(page, "drop-overlay", [size]);
    await composer(page).dispatchEvent("dragleave", { dataTransfer });
    await expect(page.getByText("Drop to attach")).toBeHidden();

    if (size === phone) await button(page, "Expand the tools sidebar").click();
    await inspectMenu(page, button(page, "Manage Time"), "server-menu", size);
    await serverState(page, "Time", "Connected").click();
    await inspectMenu(page, page.getByRole("button", { name: "Policy of convert_time" }), "policy-menu", size);

    await runCommand(page, "manage models");
    await inspectMenu(page, button(page, "Larger window for qwen3:8b"), "variant-menu", size);

    await runCommand(page, "manage assistants");
    const assistant = { name: "digest", tool_policies: { "files/write_file": "allow", "mail/send_mail": "allow" } };
    const file = { name: "digest.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(assistant)) };
    await chooseFiles(page, () => button(page, "Import a file").click(), [file]);
    await expect(dialog(page, "Import an assistant")).toContainText(
      "runs files/write_file, mail/send_mail without approval",
    );
    await inspect(page, "assistant-import", [size]);
  });
}
