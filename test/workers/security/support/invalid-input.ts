import * as fc from "fast-check";

/** The Worker fetches these fields, or derives a URL from them, so their values are never generated. */
const URL_FIELDS = ["url", "base_url", "manifest_url", "endpoint", "provider", "config"];

const encodeBase64Json = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const buildNestedObject = (depth) => JSON.parse(`${'{"a":['.repeat(depth)}1${"]}".repeat(depth)}`);

export const edgeCaseStrings = [
  ...["", " ", "\0", "a\0b", "\ud800", "a\udc00", "😀", "İß\u202e\u0301", "\r\nX: y", "\u2028"],
  ...["__proto__", "constructor", "toString", "hasOwnProperty"],
  ...[
    '"',
    "'",
    'a" OR "b',
    "a*",
    "NEAR(a b)",
    "a AND",
    "-a",
    "col:a",
    "^a",
    "(",
    "%",
    "_",
    "\\",
    "[",
    "$&",
    "{a}",
    "../a",
    "%zz",
  ],
  ...["-1", "1e999", "NaN", "9".repeat(30), "ASG-99999999999", "me", "null", "{}", "[]"],
  ...[null, -1, 1e308, "a", [], [null, null], [{}, {}, {}], { a: 1 }].map(encodeBase64Json),
];

const timestamps = [
  "0000-01-01T00:00:00Z",
  "0001-01-01T00:00:00+23:59",
  "1969-12-31T23:59:59Z",
  "9999-12-31T23:59:59-23:59",
  "2999-02-28T00:00:00.1234567891234Z",
];
const dates = ["0000-01-01", "9999-12-31", "2025-02-30"];
const numbers = [0, -1, 1, 0.5, 2 ** 31, 2 ** 53 - 1, -(2 ** 53) + 1, 8.64e15 + 1, 1e308];
const prototypeKeys = JSON.parse(
  '{"__proto__":{"polluted":true},"constructor":{"prototype":{"polluted":true}},"toString":1,"toJSON":1}',
);

export const anyValueArbitrary = fc.constantFrom(
  null,
  true,
  [],
  {},
  [null],
  buildNestedObject(14),
  buildNestedObject(200),
  prototypeKeys,
  ...numbers,
  ...edgeCaseStrings,
);

function createStringArbitrary({ format, maxLength = 70_000 }) {
  if (format === "date-time") return fc.constantFrom(...timestamps);
  if (format === "date") return fc.constantFrom(...dates);
  const longStringArbitrary = fc
    .constantFrom("a", "9", "a ", "語", '"', "%")
    .map((unit) => unit.repeat(Math.min(maxLength, 200_000) / unit.length));
  return fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...edgeCaseStrings) }, longStringArbitrary);
}

/** Generates boundary values of the type in `schema`, so that many pass validation and reach the handler. */
function createBoundaryArbitrary(schema, example, depth) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return fc.oneof(...choices.map((choice) => createBoundaryArbitrary(choice, example, depth)));
  if (schema.enum || "const" in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (schema.type === "string") return createStringArbitrary(schema);
  if (schema.type === "boolean") return fc.boolean();
  if (schema.type === "null") return fc.constant(null);
  if (schema.type === "integer" || schema.type === "number") {
    return fc.constantFrom(...numbers, schema.minimum ?? 0, schema.maximum ?? 0);
  }
  if (depth > 4) return anyValueArbitrary;
  if (schema.type === "array") {
    const lengths = fc.constantFrom(0, 1, 1, 2, Math.min(schema.maxItems ?? 150, 150));
    return fc
      .tuple(createBoundaryArbitrary(schema.items ?? {}, example?.[0], depth + 1), lengths)
      .map(([item, length]) => Array(JSON.stringify(item).length > 5000 ? 1 : length).fill(item));
  }
  if (schema.properties) return createInvalidInputArbitrary(schema, example, depth + 1);
  return fc.oneof(
    anyValueArbitrary,
    fc
      .dictionary(fc.constantFrom(...edgeCaseStrings, ...Object.keys(Object(example))), anyValueArbitrary, {
        maxKeys: 2,
      })
      .map((extraFields) => ({ ...Object(example), ...extraFields })),
  );
}

/** Generates copies of `example` with one or two fields replaced by invalid or boundary values. */
export function createInvalidInputArbitrary({ properties, required = [] }, example = {}, depth = 0) {
  const validInput = typeof example === "object" && example !== null ? example : {};
  const fields = Object.keys(properties).filter((field) => !URL_FIELDS.includes(field));
  const createFieldArbitrary = (field) => createBoundaryArbitrary(properties[field], validInput[field], depth);
  const changes = fields.map((field) =>
    fc.oneof({ weight: 5, arbitrary: createFieldArbitrary(field) }, anyValueArbitrary).map((value) => [field, value]),
  );
  if (changes.length === 0) return fc.constant({ ...validInput, ...prototypeKeys });
  const missingFields = required.filter((field) => !(field in validInput) && fields.includes(field));
  return fc
    .tuple(
      fc.record(Object.fromEntries(missingFields.map((field) => [field, createFieldArbitrary(field)]))),
      fc.array(fc.oneof(...changes), { minLength: 1, maxLength: 2 }),
    )
    .map(([requiredValues, entries]) => ({ ...validInput, ...requiredValues, ...Object.fromEntries(entries) }));
}
