import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { resolve } from "node:path";
import { answers, button, expectStatus, sendMessage } from "./chatPage";
import { expect, test } from "./harness";
import { launchProgram } from "./program";

const resolveFromRoot = (path: string) => resolve(import.meta.dirname, "../..", path);

async function findFreeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

test("behind nginx, tokens reach the page one by one", async ({ page, studio, model }) => {
  const address = await findFreeAddress();
  const nginx = await launchProgram(
    [resolveFromRoot("backend/test/deploy/nginx.sh"), resolveFromRoot("frontend/nginx.conf.template")],
    /nginx\/\d/,
    {
      HOME: studio.directory,
      LISTEN: address,
      BACKEND: new URL(studio.url).host,
      APP_ROOT: resolveFromRoot("frontend/dist"),
      API_ORIGIN: "",
      NGINX_LOCAL_RESOLVERS: address, // unused, because BACKEND is an IP address
    },
  );
  try {
    await model.scriptPrompt("Count", { text: `one ${"more ".repeat(2000)}`, barrier: "seen", gap_ms: 50 });
    await page.goto(`http://${address}/`);
    await sendMessage(page, "Count");

    // The model blocks after its first word until the page shows it, so a proxy that buffers would cause a timeout.
    const text = answers(page).locator("> .md");
    await expect(text).toHaveText("one");
    const states = await text.evaluateHandle((element) => {
      const seen = new Set<string | null>();
      const observer = new MutationObserver(() => seen.add(element.textContent));
      observer.observe(element, { subtree: true, childList: true, characterData: true });
      return seen;
    });
    await model.releaseBarrier("seen");

    await expect.poll(() => states.evaluate((seen) => seen.size), "renders of the growing text").toBeGreaterThan(10);
    await button(page, "Stop").click();
    await expectStatus(page, "cancelled");
  } finally {
    await nginx.stop();
  }
});
