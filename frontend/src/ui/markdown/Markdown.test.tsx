import { cleanup, render, waitFor } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { Markdown } from "./Markdown";

afterEach(cleanup);

const renderMarkdown = (text: string, isStreaming = false) =>
  render(<Markdown text={text} isStreaming={isStreaming} />).container;

test.each([
  "<script>alert(1)</script>",
  'Look <img src="https://example.com/a.png" onerror="alert(1)"> here',
  '<iframe src="https://example.com"></iframe>',
  "<style>body { display: none }</style>",
  '<a href="javascript:alert(1)">click</a>',
])("raw HTML stays text: %s", (text) => {
  const page = renderMarkdown(text);
  expect(page.querySelector("script, img, iframe, style, a")).toBeNull();
  expect(page.textContent).toBe(text);
});

test.each([
  "[x](javascript:alert(1))",
  "[x](JaVaScRiPt:alert(1))",
  "[x](java&#115;cript:alert(1))",
  "[x](<java\tscript:alert(1)>)",
  "[x](data:text/html,hello)",
  "[x](file:///etc/hosts)",
  "[x](/api/v1/conversations)",
  "[x](//example.com)",
  "[x]\n\n[x]: vbscript:run",
])("only http, https and mailto URLs become links: %s", (text) => {
  const page = renderMarkdown(text);
  expect(page.querySelector("a")).toBeNull();
  expect(page.textContent).toBe("x");
});

test("a link opens without an opener or a referrer", () => {
  const link = renderMarkdown("[docs](https://example.com/?a=1&amp;b=2)").querySelector("a");
  expect(link?.getAttribute("href")).toBe("https://example.com/?a=1&b=2");
  expect(link?.getAttribute("rel")).toBe("noopener noreferrer");
});

test.each(["https://example.com/?q=secret", "//example.com/a.png", "/health", "data:image/svg+xml;base64,AAAA"])(
  "an image at %s is not loaded",
  (url) => {
    const page = renderMarkdown(`![chart](${url})`);
    expect(page.querySelector("img")).toBeNull();
    expect(page.textContent).toBe("Image: chart");
  },
);

test("tables, task lists and entities render", () => {
  const page = renderMarkdown("| a | b |\n|--:|---|\n| 1 &lt; 2 | x<br>y |\n\n- [x] done\n\n`&amp;` &copy;");
  expect(page.querySelector("td[data-align=right]")?.textContent).toBe("1 < 2");
  expect(page.querySelector("td br")).not.toBeNull();
  expect(page.querySelector<HTMLInputElement>("li input")?.checked).toBe(true);
  expect(page.querySelector(".md-group > p")?.textContent).toBe("&amp; ©");
});

test("single tildes are ranges, not deletions", () => {
  expect(renderMarkdown("5~10 or 20~30").textContent).toBe("5~10 or 20~30");
});

test("open emphasis and links are closed while streaming, and only then", () => {
  expect(renderMarkdown("so **very", true).querySelector("strong")?.textContent).toBe("very");
  expect(renderMarkdown("see [the docs](https://exa", true).textContent).toBe("see the docs");
  expect(renderMarkdown("so **very").textContent).toBe("so **very");
});

test("a definition that arrives later links the earlier text", () => {
  const { container, rerender } = render(<Markdown text={"- see [1]\n\na\n\nb\n\nc"} />);
  rerender(<Markdown text={"- see [1]\n\na\n\nb\n\nc\n\n[1]: https://example.com/"} />);
  expect(container.querySelector("li a")?.getAttribute("href")).toBe("https://example.com/");
});

test("code is highlighted once the highlighter has loaded, and its text is unchanged", async () => {
  const code = Array.from({ length: 50 }, (_, line) => `const tag${line} = "<b>";`).join("\n");
  const page = renderMarkdown(`\`\`\`js\n${code}\n\`\`\``);
  await waitFor(() => expect(page.querySelectorAll(".hljs-keyword")).toHaveLength(50), { timeout: 30_000 });
  expect(page.querySelector("pre")?.textContent).toBe(code);
}, 40_000);

const getFormulas = (page: HTMLElement) =>
  [...page.querySelectorAll("annotation")].map((tex) => tex.textContent.trim());

test.each([
  ["$x_{i} + y_{j}$", ["x_{i} + y_{j}"]],
  ["$$\na\n- b\n+ c\n=\nd\n$$", ["a\n- b\n+ c\n=\nd"]],
  ["Thus:\n$$\na\n=\nb\n$$\nas shown.", ["a\n=\nb"]],
  ["Thus: $$\na\n- b\n$$", ["a\n- b"]],
  ["\\[\na\n+ b\n\\]", ["a\n+ b"]],
  ["Let \\(a_1\\) and \\[b^2\\] and $$c$$ hold.", ["a_1", "b^2", "c"]],
  ["1. Step\n   $$\n   a\n   - b\n   $$", ["a\n- b"]],
  ["*see $a*b$ and $ c^2 $*", ["a*b", "c^2"]],
  ["It costs $5, so $p = 5$.", ["p = 5"]],
  ["| $a_1$ |\n|---|\n| 面积$b_2$是 |", ["a_1", "b_2"]],
])(
  "formulas are typeset in %j",
  async (text, expected) => {
    const page = renderMarkdown(text);
    await waitFor(() => expect(getFormulas(page)).toEqual(expected), { timeout: 30_000 });
    expect(page.querySelector("h1, h2, ul")).toBeNull();
  },
  40_000,
);

test.each([
  "$5 and $6",
  "from $5-$6 to US$7 or 8$",
  "5 $ or 6 $",
  "$HOME/$USER",
  "3*4*5",
  "2**3**4 and (a+b)*(c+d)*2",
  "__init__.py and self.__dict__",
  "$$\na\n- b",
  "$\\frac{$",
])("prices, arithmetic, identifiers and invalid formulas stay as written: %j", (text) => {
  expect(renderMarkdown(text).textContent).toBe(text);
});

test("emphasis next to a word and escaped brackets keep their meaning", () => {
  const page = renderMarkdown("**A**pple, *so* \\[1\\] 这是**重点**。");
  expect(page.textContent).toBe("Apple, so [1] 这是重点。");
  expect(page.querySelectorAll("strong, em")).toHaveLength(3);
});

test("no prefix of a streamed formula is read as emphasis, a list or a heading", () => {
  const text = "Let $a_{i} * b_{j}$ and \\(c_{k} *d\\) be:\n$$\nx\n- y\n=\nz\n$$\nDone.";
  const { container, rerender } = render(<Markdown text="" />);
  for (let end = 1; end <= text.length; end++) {
    rerender(<Markdown text={text.slice(0, end)} isStreaming />);
    expect(container.querySelector("em, strong, ul, h1, h2"), text.slice(0, end)).toBeNull();
  }
});

test("each block has the direction of its own text", () => {
  const page = renderMarkdown(
    "# כותרת\n\n> مرحبا\n\n- Python היא שפת תכנות\n- English\n\n| שם |\n|---|\n| א |\n\nText",
  );
  const directions = [...page.querySelectorAll("h1, blockquote, li, .md-table, .md-group > p")].map((block) =>
    block.getAttribute("dir"),
  );
  expect(directions).toEqual(["rtl", "rtl", "rtl", "ltr", "rtl", "ltr"]);
});
