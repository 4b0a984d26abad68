import { z } from "zod";
import { idSchema } from "../core/schemas.ts";

/** A larger `limit` is clamped to this value, and the response reports the clamped `limit`. */
const MAX_OFFSET_PAGE_ITEMS = 200;

/**
 * Fields whose nested objects have fixed keys, which are also converted. Free-form objects such as `tags` retain their
 * keys.
 */
const NESTED_SNAKE_CASE_FIELDS = new Set(["participants", "synthesis", "discussion", "limits"]);

function convertNestedKeys(value: unknown): unknown {
  const convertItem = (item: unknown) =>
    item !== null && typeof item === "object" && !Array.isArray(item)
      ? convertKeysToSnakeCase(item, (_, child) => child)
      : item;
  return Array.isArray(value) ? value.map(convertItem) : convertItem(value);
}

function convertKeysToSnakeCase(
  object: object,
  mapValue: (key: string, value: unknown) => unknown,
): Record<string, unknown> {
  const toSnakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [toSnakeCase(key), mapValue(key, value)]));
}

/** Converts the field names of `input` to snake_case, because the Discussions API also accepts camelCase. */
export const normalizeKeyCase = (input: Record<string, unknown>) =>
  convertKeysToSnakeCase(input, (key, value) => (NESTED_SNAKE_CASE_FIELDS.has(key) ? convertNestedKeys(value) : value));

export const offsetPageInputShape = {
  limit: z
    .int()
    .min(0)
    .overwrite((limit) => Math.min(limit, MAX_OFFSET_PAGE_ITEMS))
    .default(50),
  offset: z.int().min(0).default(0),
};

export const createOffsetPageSchema = <Item extends z.ZodType>(itemSchema: Item) =>
  z.object({ data: z.array(itemSchema), total: z.int(), limit: z.int(), offset: z.int() });

const panelOperationDefaults = {
  owner: "workspace",
  family: "panels",
  normalizeInput: normalizeKeyCase,
  withinProjects: true,
} as const;

export const defineReadDefaults = (action: string) => ({ ...panelOperationDefaults, effect: "read", action }) as const;

export const defineWriteDefaults = (action: string) =>
  ({ ...panelOperationDefaults, effect: "write", action }) as const;

export const projectIdShape = { project_id: idSchema.optional() };
