import { answers, button, expectStatus, sendAndWait, sendMessage } from "./chatPage";
import { expect, test } from "./harness";
import { inspect } from "./inspect";

const formulas = String.raw`With $x_{i} + y_{j}$ and \(e^{i\pi} = -1\), it costs $5 and $6, and 3*4*5 is in __init__.py.

$$
\Bigg( \int_0^1 x^2\,dx \Bigg)
- \frac{1}{3}
=
0
$$

- مرحبا بالعالم
- قائمة من اليمين

> ציטוט בעברית

## כותרת

| שם | עיר |
|---|---|
| דנה | חיפה |

\[ a^2 + b^2 = c^2 \]

`;
const diagram = "```mermaid\nflowchart LR\n  A[Question] --> B{Tool?}\n  B --> C[Answer]\n```\n\n";
const diagramWithUrls =
  '```mermaid\nflowchart LR\n  A["<img src=https://example.com/a.png>"]\n  click A "https://example.com"\n```\n\n';
const invalidDiagram = "```mermaid\nnot a diagram\n```";

test("formulas and diagrams are drawn from code that loads on first use", async ({ page, model }) => {
  const scripts: string[] = [];
  page.on("request", (request) => scripts.push(request.url()));
  await model.scriptPrompt("formulas", { text: formulas + diagram });
  await model.scriptPrompt("other diagrams", { text: diagramWithUrls + invalidDiagram });
  await page.goto("/");
  await sendAndWait(page, "Hello");
  expect(scripts.join()).not.toMatch(/typeset|renderDiagram/);

  await sendAndWait(page, "Show formulas");
  const answer = answers(page).last();
  await expect(answer.locator(".katex")).toHaveCount(4);
  await expect(answer.locator("annotation").nth(2)).toContainText(String.raw`- \frac{1}{3} = 0`);
  await expect(answer).toContainText("it costs $5 and $6, and 3*4*5 is in __init__.py.");
  for (const role of ["list", "heading", "table"] as const) {
    await expect(answer.getByRole(role)).toHaveCSS("direction", "rtl");
  }
  await expect(answer.getByRole("paragraph").first()).toHaveCSS("direction", "ltr");
  await expect(answer.getByRole("blockquote")).toHaveCSS("border-right-width", "2px");
  const image = answer.getByRole("img", { name: /^Diagram/ });
  await expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBeGreaterThan(0);
  await inspect(page, "formulas");
  await button(page, "Show the diagram's source").click();
  await expect(answer.locator("pre")).toContainText("A[Question] --> B{Tool?}");

  await sendAndWait(page, "Show other diagrams");
  await expect(
    answers(page)
      .last()
      .getByRole("img", { name: /^Diagram/ }),
  ).toHaveCount(1);
  await expect(answers(page).last()).toContainText(/not a diagram.*cannot be drawn/);
  await expect(answers(page).last().getByRole("link")).toHaveCount(0);
});

test("a formula or a diagram stays source text until it is closed", async ({ page, model }) => {
  await model.scriptPrompt("diagram", { text: diagram.slice(0, diagram.lastIndexOf("```")), hang: true });
  await model.scriptPrompt("formula", { text: "With $x_1$:\n\n$$\na_1 * b_1\n- c_1 * d_1", hang: true });
  await page.goto("/");
  await sendMessage(page, "diagram");
  await expect(answers(page).locator("pre")).toContainText("B --> C[Answer]");
  await button(page, "Stop").click();
  await expectStatus(page, "cancelled");
  await expect(answers(page).getByRole("img", { name: /^Diagram/ })).toHaveCount(0);

  await sendMessage(page, "formula");
  await expect(answers(page).last()).toContainText("$$ a_1 * b_1 - c_1 * d_1");
  await expect(answers(page).last().locator(".katex")).toHaveCount(1);
});
