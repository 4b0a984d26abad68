import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";

export const inboxKinds = ["mention", "reply", "assignment", "comment", "credits_exhausted"] as const;
export type InboxKind = (typeof inboxKinds)[number];

export const inboxEntrySchema = z.object({
  id: idSchema,
  kind: z.enum(inboxKinds),
  /** One sentence, such as "Ada mentioned you in ASG-1 Fix the door". */
  title: z.string(),
  excerpt: z.string(),
  href: z.string(),
  created_at: timestampSchema,
  read_at: timestampSchema.nullable(),
});
export type InboxEntry = z.infer<typeof inboxEntrySchema>;
