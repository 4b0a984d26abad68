import { z } from "zod";
import { requestLimits } from "./limits.ts";

export const idSchema = z.string().min(1).max(200);
export const timestampSchema = z.iso.datetime({ offset: true });
export const revisionSchema = z.int().min(1);
export const emptyInputSchema = z.strictObject({});
/** The output of an operation that responds with 204. */
export const noContentSchema = z.null();

export const timezoneSchema = z
  .string()
  .min(1)
  .max(100)
  .refine(isValidTimezone, "Expected an IANA timezone, such as Europe/Budapest");

function isValidTimezone(name: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    // Intl also accepts legacy names such as PST, which Temporal rejects. The check is skipped in a runtime without
    // Temporal.
    globalThis.Temporal?.Now.zonedDateTimeISO(name);
    return true;
  } catch {
    return false;
  }
}

export const pageInputShape = {
  limit: z.int().min(1).max(requestLimits.pageItems).default(50),
  cursor: z.string().max(requestLimits.cursorChars).optional(),
};

export const createPageSchema = <Item extends z.ZodType>(itemSchema: Item) =>
  z.object({ items: z.array(itemSchema), next_cursor: z.string().nullable(), has_more: z.boolean() });
