import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatInitialValue, getSchemaFields, type SchemaField } from "./schemaFields";
import { readSchemaForm } from "./schemaValues";

const $defs = {
  Colour: { type: "string", enum: ["red", "blue"] },
  Tree: { type: "object", properties: { label: { type: "string" }, left: { $ref: "#/$defs/Tree" } } },
  Cycle: { $ref: "#/$defs/Cycle" },
};

function createField(schema: unknown, required = false): SchemaField {
  const [field] = getSchemaFields({ $defs, properties: { x: schema }, required: required ? ["x"] : [] });
  if (!field) throw new Error("the schema has no field");
  return field;
}

/** Returns the JSON of the submitted values, or the first error. An entry's path has dots between property names. */
function submitForm(field: SchemaField, entries: [path: string, text: string][], allowsEmptyStrings = false): string {
  const form = new FormData();
  for (const [path, text] of entries) form.append(JSON.stringify(path.split(".")), text);
  const { values, errors } = readSchemaForm([field], form, allowsEmptyStrings);
  return [...errors.values()][0] ?? JSON.stringify(values);
}

test.each([
  [{ type: "string" }, "text"],
  [{ type: ["integer", "null"] }, "number"],
  [{ anyOf: [{ type: "number" }, { type: "null" }] }, "number"],
  [{ type: "boolean" }, "choice"],
  [{ type: "string", oneOf: [{ const: "a", title: "A" }] }, "choice"],
  [{ $ref: "#/$defs/Colour" }, "choice"],
  [{ allOf: [{ $ref: "#/$defs/Colour" }] }, "choice"],
  [{ anyOf: [{ $ref: "#/$defs/Colour" }, { type: "null" }] }, "choice"],
  [{ type: "array", items: { $ref: "#/$defs/Colour" } }, "choices"],
  [{ $ref: "#/$defs/Tree" }, "object"],
  [{ $ref: "#/$defs/Cycle" }, "json"],
  [{ $ref: "#/$defs/Missing" }, "json"],
  [{ type: "array", items: { type: "string" } }, "json"],
  [{ anyOf: [{ type: "string" }, { type: "number" }] }, "json"],
  [true, "json"],
])("%j is edited as %s", (schema, kind) => expect(createField(schema).kind).toBe(kind));

test("required fields come first, and the others keep their order", () => {
  const fields = getSchemaFields({ properties: { max_length: {}, raw: {}, url: {} }, required: ["url"] });
  expect(fields.map(({ name }) => name)).toEqual(["url", "max_length", "raw"]);
});

test("a JSON field has an example of its structure", () => {
  const items = {
    properties: { colour: { $ref: "#/$defs/Colour" }, sizes: { type: "array", items: { type: "integer" } } },
  };
  expect(createField({ type: "array", items }).example).toBe('[{"colour":"red","sizes":[1]}]');
});

test.each([
  [{ type: "string" }, "007", '{"x":"007"}'],
  [{ type: "integer" }, "", "{}"],
  [{ type: "integer" }, "1234567890123456789", '{"x":1234567890123456789}'],
  [{ type: "array" }, "[1234567890123456789]", '{"x":[1234567890123456789]}'],
  [{ type: "number" }, " -.50", '{"x":-0.5}'],
  [{ type: "number" }, "+007", '{"x":7}'],
  [{ type: "number" }, "0", '{"x":0}'],
  [{ type: "number" }, "1,5", "Enter a number"],
  [{ type: "integer" }, "1.5", "Enter an integer"],
  [{ type: "integer", maximum: 5 }, "6", "at most 5"],
  [{ type: "string", default: "Ann" }, "", '{"x":""}'],
  [{ type: "integer", default: 3 }, "", "{}"],
  [{ type: "array", items: { enum: [1] }, default: [1] }, "", '{"x":[]}'],
  [{ type: "array", items: { enum: [1] }, default: [1], minItems: 1 }, "", "Choose at least 1."],
  [{ type: "string", format: "email" }, "ann", "an email address"],
  [{ type: "string", format: "uri" }, "example", "a URL"],
  [{ type: "string", format: "date" }, "2026-02-30", "a date"],
  [{ type: "string", format: "date-time" }, "2026-02-28 10:00", "a date and time"],
  [{ type: "string", format: "date-time" }, "2026-02-28T10:00:00+01:00", '{"x":"2026-02-28T10:00:00+01:00"}'],
])("%j with the input %j gives %s", (schema, text, expected) => {
  expect(submitForm(createField(schema), [["x", text]])).toContain(expected);
});

test("a required string may be empty only if the form allows it", () => {
  const field = createField({ type: "string" }, true);
  expect(submitForm(field, [])).toBe("This field is required.");
  expect(submitForm(field, [], true)).toBe('{"x":""}');
});

test("an optional object is sent only if it has input, and then needs its required properties", () => {
  const properties = { city: { type: "string" }, floor: { type: "integer", default: 1 } };
  const field = createField({ properties, required: ["city"] });
  expect(field.children.map(formatInitialValue)).toEqual(["", ""]);
  expect(submitForm(field, [])).toBe("{}");
  expect(submitForm(field, [["x.floor", "2"]])).toBe("This field is required.");
  expect(submitForm(field, [["x.city", "Oslo"]])).toBe('{"x":{"city":"Oslo"}}');
});

test("an unedited default is submitted unchanged", () => {
  const schemas = fc.oneof(
    fc.record({ type: fc.constant("string"), default: fc.string() }),
    fc.record({ type: fc.constant("number"), default: fc.double({ noNaN: true, noDefaultInfinity: true }) }),
    fc.record({ type: fc.constant("boolean"), default: fc.boolean() }),
    fc.record({ type: fc.constant("array"), default: fc.array(fc.jsonValue()) }),
  );
  const property = fc.property(schemas, (schema) => {
    const field = createField(schema);
    expect(submitForm(field, [["x", formatInitialValue(field)]])).toBe(JSON.stringify({ x: schema.default }));
  });
  fc.assert(property, { seed: 1 });
});

test("keywords of the wrong type never throw", () => {
  const keywords = fc.constantFrom(
    "type",
    "$ref",
    "enum",
    "anyOf",
    "allOf",
    "items",
    "properties",
    "required",
    "const",
  );
  const property = fc.property(fc.dictionary(keywords, fc.jsonValue()), (schema) => {
    expect(createField(schema).name).toBe("x");
  });
  fc.assert(property, { seed: 1 });
});
