import type { Page } from "@playwright/test";
import { answers, sendMessage } from "./chatPage";
import { expect, test } from "./harness";
import type { Studio } from "./studio";

const CHUNKS_PER_SECOND = 450;
const CHUNK_SIZE = 4;
const TARGET_FPS = 55;

test.use({ reducedMotion: "no-preference" });

const repeatLines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("");

const createSection = (n: number) => `## Section ${n}

A paragraph with **strong**, *emphasised* and \`literal\` words, and [a link](https://example.com/${n}). It goes on for long enough to wrap, as the prose of a model does, and then ends.

${repeatLines(4, (item) => `- Point ${item} of **section ${n}**, with a few more words\n`)}
| Name | Kind | Count |
|---|---|--:|
${repeatLines(4, (row) => `| row ${row} | \`kind\` | ${n * row} |\n`)}
\`\`\`python
${repeatLines(3, (line) => `def step_${line}(value):\n    return value * ${n}  # scaled\n`)}\`\`\`

> A closing remark.

`;

const createMixedMarkdown = (bytes: number) => repeatLines(100, createSection).slice(0, bytes);
const createFormulaSection = (
  n: number,
) => String.raw`Step ${n} uses $x_{${n}} + y^{2}$ and \(\alpha_{${n}} \le \sqrt{2}\), which costs $5, so that:

$$
\sum_{i=1}^{${n}} \frac{a_i}{b_i}
- \int_0^{\infty} e^{-t^2}\,dt
= ${n}
$$

`;
const withFormulas = repeatLines(100, (n) => createFormulaSection(n) + (n % 4 === 0 ? createSection(n) : "")).slice(
  0,
  30_000,
);
const longCode = `\`\`\`js\n${repeatLines(1000, (line) => `const value${line} = scale("item", ${line});\n`)}\`\`\`\n\n`;
const withLongCode =
  createSection(0) + longCode + createMixedMarkdown(50_000 - createSection(0).length - longCode.length);

/** Stores a conversation of `messageCount` messages, half of them answers in mixed Markdown. */
async function createHistory(studio: Studio, messageCount: number): Promise<string> {
  await studio.model.scriptPrompt("Earlier", { text: createSection(1) + createSection(2), chunk_size: 2000 });
  const { id } = await studio.api<{ id: string }>("POST", "/conversations", {});
  for (let turn = 0; turn < messageCount / 2; turn++) {
    const run = await studio.api<{ id: string }>("POST", `/conversations/${id}/runs`, { content: `Earlier ${turn}` });
    await (await fetch(`${studio.url}/api/v1/runs/${run.id}/events`)).text();
  }
  return id;
}

/** The times of the animation frames until the last answer ends. */
function recordFrames(page: Page): Promise<number[]> {
  return answers(page)
    .last()
    .evaluate(
      (answer) =>
        new Promise<number[]>((resolve) => {
          const times: number[] = [];
          requestAnimationFrame(function frame(time) {
            times.push(time);
            if (answer.dataset.status === "running") requestAnimationFrame(frame);
            else resolve(times);
          });
        }),
      undefined,
      { timeout: 0 },
    );
}

/** Returns a function that reads the CPU time of the page's main thread since this call, in milliseconds. */
async function startCpuTimer(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
}

const cases = [
  { name: "30 kB of mixed Markdown", text: createMixedMarkdown(30_000), messageCount: 0 },
  { name: "30 kB of mixed Markdown after 200 messages", text: createMixedMarkdown(30_000), messageCount: 200 },
  { name: "30 kB with formulas after 200 messages", text: withFormulas, messageCount: 200 },
  { name: "50 kB with a 1,000-line code block after 200 messages", text: withLongCode, messageCount: 200 },
];

for (const { name, text, messageCount } of cases) {
  test(name, async ({ page, studio, model }) => {
    const id = await createHistory(studio, messageCount);
    const gap_ms = 1000 / CHUNKS_PER_SECOND;
    await model.scriptPrompt("Stream", { text: `${text}\n\nThe end.`, chunk_size: CHUNK_SIZE, gap_ms, barrier: "go" });
    await page.goto(`/c/${id}`);
    // The worst case has every turn in the page.
    await expect(async () => {
      await page
        .getByRole("button", { name: "Show earlier messages" })
        .evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
      await expect(answers(page)).toHaveCount(messageCount / 2, { timeout: 500 });
    }).toPass();
    await sendMessage(page, "Stream");
    await expect(answers(page)).toHaveCount(messageCount / 2 + 1);
    const readCpuTime = await startCpuTimer(page);
    const [times] = await Promise.all([recordFrames(page), model.releaseBarrier("go")]);
    const cpuMs = await readCpuTime();
    await expect(answers(page).last().getByText("The end.")).toBeInViewport();

    const gaps = times.slice(1).map((time, index) => time - (times[index] ?? time));
    const seconds = gaps.reduce((sum, gap) => sum + gap) / 1000;
    const fps = gaps.length / seconds;
    const rate = text.length / CHUNK_SIZE / seconds;
    const longest = Math.max(...gaps);
    console.log(
      `${name}: ${fps.toFixed(1)} fps, longest frame ${longest.toFixed(0)} ms, ${rate.toFixed(0)} chunks/s, ` +
        `main thread ${(cpuMs / gaps.length).toFixed(1)} ms of CPU per frame`,
    );
    expect(fps).toBeGreaterThanOrEqual(TARGET_FPS);
  });
}
