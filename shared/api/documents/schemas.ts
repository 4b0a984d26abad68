import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";
import { lifecycleStates } from "../tasks/schemas.ts";

/** An `outcome` is a panel's result. */
export const documentKinds = ["page", "outcome"] as const;

export const documentSummarySchema = z.object({
  id: idSchema,
  workspace_id: idSchema,
  project_id: idSchema.nullable(),
  kind: z.enum(documentKinds),
  title: z.string(),
  path: z.string().nullable(),
  visibility: z.enum(["workspace", "project", "private"]),
  /** The size of the content, in UTF-8 bytes. */
  size: z.int(),
  lifecycle: z.enum(lifecycleStates),
  revision: revisionSchema,
  updated_by_name: z.string(),
  created_at: timestampSchema,
  updated_at: timestampSchema,
});
export type DocumentSummary = z.infer<typeof documentSummarySchema>;

export const documentDetailSchema = documentSummarySchema.extend({ content: z.string(), can_edit: z.boolean() });
export type DocumentDetail = z.infer<typeof documentDetailSchema>;
