import { expect, test } from "vitest";
import { abbreviatePath, formatJson } from "./format";

test("compact JSON is indented", () => expect(formatJson('{"a":[1]}')).toBe('{\n  "a": [\n    1\n  ]\n}'));

test.each(['{"id":9007199254740993}', '{"a":1,"a":2}', "[1.50]", '{"cut":', "plain words"])(
  "%s is returned unchanged",
  (text) => expect(formatJson(text)).toBe(text),
);

test.each([
  ["/home/ann/documents/trip/expenses.csv", "…/trip/expenses.csv"],
  ["C:\\Users\\ann\\my notes\\plan.txt", "…\\my notes\\plan.txt"],
])("%s is abbreviated to %s", (path, expected) => expect(abbreviatePath(path)).toBe(expected));

test.each(["/etc/hosts", "a/b/c/d/e", "https://example.com/a/b/c", "// a/b/c/d", "/a/b\n/c/d"])(
  "%j is not abbreviated",
  (text) => expect(abbreviatePath(text)).toBe(text),
);
