import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { statusSummarySchema } from "../projects/schemas.ts";

export const searchResourceTypes = ["project", "task", "document", "comment", "person"] as const;

export const searchResultSchema = z.object({
  resource_type: z.enum(searchResourceTypes),
  resource_id: idSchema,
  title: z.string(),
  subtitle: z.string().optional(),
  snippet: z.string(),
  /** The Task's code for a Task or a comment, the key for a Project, and otherwise the id. */
  locator: z.string(),
  revision: z.int(),
  updated_at: timestampSchema,
  project_id: idSchema.nullable(),
  task_id: idSchema.nullable(),
  status_id: idSchema.nullable(),
  status_label: z.string().nullable(),
  status_category: statusSummarySchema.shape.category.nullable(),
  status_type: statusSummarySchema.shape.status_type.nullable(),
});
export type SearchResult = z.infer<typeof searchResultSchema>;

const lookupCandidateSchema = z.object({
  id: idSchema,
  label: z.string(),
  /** Identifies the candidate unambiguously in a later request. */
  locator: z.string(),
  /** Distinguishes candidates that have the same label. */
  hint: z.string(),
});
export type LookupCandidate = z.infer<typeof lookupCandidateSchema>;

export const lookupResultSchema = z.object({
  match: z.enum(["exact", "ambiguous", "missing"]),
  candidates: z.array(lookupCandidateSchema),
  truncated: z.boolean(),
});
export type LookupResult = z.infer<typeof lookupResultSchema>;

export const referenceOptionSchema = z.object({
  type: z.enum(["user", "agent", "document", "project", "task"]),
  id: idSchema,
  label: z.string(),
  secondary_label: z.string().optional(),
  uri: z.string(),
});
export type ReferenceOption = z.infer<typeof referenceOptionSchema>;
