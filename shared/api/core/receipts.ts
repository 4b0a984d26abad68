import { z } from "zod";
import { idSchema, timestampSchema } from "./schemas.ts";

/** The record of one change, stored in the same transaction as the change. A write returns it as `receipt`. */
export const receiptSchema = z.object({
  schema: z.literal("colloquy.receipt.v1"),
  operation_id: idSchema,
  /** The operation's name with underscores. */
  tool: z.string(),
  state: z.enum(["committed", "undone"]),
  actor_id: idSchema,
  actor_name: z.string(),
  initiator_actor_id: idSchema,
  initiator_name: z.string(),
  committed_at: timestampSchema,
  /** One plain sentence, such as "Moved ASG-1 from Todo to Done". */
  summary: z.string(),
  reversible: z.boolean(),
  resource_type: z.string().optional(),
  resource_id: z.string().optional(),
  project_id: idSchema.optional(),
  revision: z.int().optional(),
  expected_revision: z.int().optional(),
  requirement_refs: z.array(z.string()).optional(),
  /** The changed fields, in human-readable form. */
  before: z.record(z.string(), z.unknown()).optional(),
  after: z.record(z.string(), z.unknown()).optional(),
});
export type Receipt = z.infer<typeof receiptSchema>;
