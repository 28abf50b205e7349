import { getErrorMessage } from "../api/errors";
import { parseJson } from "../api/json";
import type { Schema } from "./jsonSchema";
import type { SchemaField, Values } from "./schemaFields";

const DATE = /^\d{4}-\d\d-\d\d$/;
const DATE_TIME = /^(.{10})T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;
/** Captures the sign, the digits before and after the point, and the exponent. */
const NUMBER = /^(?:\+|(-))?(?=\.?\d)0*(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i;

// Date accepts a day such as 30 February and moves it to March, which the round trip detects.
const isDate = (text: string) => DATE.test(text) && new Date(text).toJSON()?.startsWith(text) === true;

export const stringFormats: Record<string, { name: string; example: string; isValid: (text: string) => boolean }> = {
  email: { name: "an email address", example: "name@example.com", isValid: (text) => /^[^\s@]+@[^\s@]+$/.test(text) },
  uri: { name: "a URL", example: "https://example.com", isValid: (text) => URL.canParse(text) },
  date: { name: "a date", example: "2026-12-31", isValid: isDate },
  "date-time": {
    name: "a date and time with a time zone",
    example: "2026-12-31T18:30:00Z",
    isValid: (text) => isDate(DATE_TIME.exec(text)?.[1] ?? ""),
  },
};

function checkRange(value: number, minimum: unknown, maximum: unknown, verb: string, unit = ""): void {
  if (typeof minimum === "number" && value < minimum) throw new Error(`${verb} at least ${minimum}${unit}.`);
  if (typeof maximum === "number" && value > maximum) throw new Error(`${verb} at most ${maximum}${unit}.`);
}

function parseString(text: string, schema: Schema): string {
  const format = stringFormats[String(schema.format)];
  if (format?.isValid?.(text) === false) throw new Error(`Enter ${format.name}, such as ${format.example}.`);
  checkRange([...text].length, schema.minLength, schema.maxLength, "Enter", " characters");
  return text;
}

/** Parses a number without rounding it. Unlike JSON, it accepts +5, .5 and 007. */
function parseNumber(text: string, schema: Schema): unknown {
  const match = NUMBER.exec(text.trim());
  if (!match) throw new Error("Enter a number, with a point as the decimal separator.");
  const [, sign = "", integerDigits, fractionDigits, exponent = ""] = match;
  if (schema.type === "integer" && !Number.isInteger(Number(text))) throw new Error("Enter an integer.");
  checkRange(Number(text), schema.minimum, schema.maximum, "Enter");
  return parseJson(`${sign}${integerDigits || "0"}${fractionDigits ? `.${fractionDigits}` : ""}${exponent}`);
}

function parseField({ kind, schema }: SchemaField, texts: string[]): unknown {
  const [text = ""] = texts;
  if (kind === "text") return parseString(text, schema);
  if (kind === "number") return parseNumber(text, schema);
  if (kind === "choices") {
    checkRange(texts.length, schema.minItems, schema.maxItems, "Choose");
    return texts.map(parseJson);
  }
  try {
    return parseJson(text);
  } catch (error) {
    throw new Error(`This is not JSON: ${getErrorMessage(error)}`);
  }
}

/** Reports whether a cleared `field` has the value "" or []. An empty list is then validated against `minItems`. */
function hasEmptyValue({ kind, schema }: SchemaField): boolean {
  return kind === "choices" || (kind === "text" && !schema.format && !schema.minLength);
}

export interface FormResult {
  values: Values;
  /** Messages by the path of their field. */
  errors: Map<string, string>;
}

/** Reads `fields` from a submitted form. With `allowsEmptyStrings`, a required text field may be empty. */
export function readSchemaForm(fields: SchemaField[], form: FormData, allowsEmptyStrings = false): FormResult {
  const errors = new Map<string, string>();
  const getTexts = (field: SchemaField) => form.getAll(field.path).map(String);
  const hasInput = (field: SchemaField): boolean => getTexts(field).some(Boolean) || field.children.some(hasInput);

  function readField(field: SchemaField): unknown {
    if (field.kind === "object") return field.required || hasInput(field) ? readObject(field.children) : undefined;
    if (hasInput(field)) return parseField(field, getTexts(field));
    if (field.required) {
      if (field.kind === "choices" || (field.kind === "text" && allowsEmptyStrings))
        return parseField(field, getTexts(field));
      throw new Error("This field is required.");
    }
    // A cleared default is sent as "" or [], because the server would replace an omitted value with the default.
    return field.initialValue !== undefined && hasEmptyValue(field) ? parseField(field, []) : undefined;
  }

  function readObject(properties: SchemaField[]): Values {
    const entries = properties.map((field) => {
      try {
        return [field.name, readField(field)];
      } catch (error) {
        errors.set(field.path, getErrorMessage(error));
        return [field.name, undefined];
      }
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  return { values: readObject(fields), errors };
}
