import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";
import { statusCategories, taskResolutions } from "../projects/schemas.ts";
import { lifecycleStates } from "../tasks/schemas.ts";

export const taskQuerySchema = z.strictObject({
  project_ids: z.array(idSchema).max(100).optional(),
  status_categories: z.array(z.enum(statusCategories)).max(statusCategories.length).optional(),
  assignee_actor_id: idSchema.optional().describe('A member\'s name or id, or "me"'),
  state: z.enum(["open", "resolved", "all"]).optional(),
  resolution: z.enum(taskResolutions).optional(),
  updated_since: timestampSchema.optional(),
  include_archived: z.boolean().optional(),
  filter_terms: z
    .array(z.string().trim().min(1).max(200))
    .max(4)
    .optional()
    .describe("Each must be part of the title or code"),
  order: z.literal("title").optional().describe("Default: most recently changed first"),
});
export type TaskQuery = z.infer<typeof taskQuerySchema>;

const resultSetTargetSchema = z.object({ task_id: idSchema, project_id: idSchema, observed_revision: revisionSchema });
export type ResultSetTarget = z.infer<typeof resultSetTargetSchema>;

export const taskResultSetSchema = z.object({
  schema: z.literal("colloquy.task_result_set.v1"),
  id: idSchema,
  version: revisionSchema,
  query: taskQuerySchema,
  coverage: z.object({
    query_digest: z.string(),
    collection_version: z.int(),
    visibility_revision: z.string(),
    observed_at: timestampSchema,
    returned_count: z.int(),
    coverage: z.enum(["complete", "partial", "stale"]),
    limit_reason: z.enum(["more_pages", "scan_limit", "collection_or_visibility_changed"]).optional(),
  }),
  targets: z.array(resultSetTargetSchema),
  expires_at: timestampSchema,
});
export type TaskResultSet = z.infer<typeof taskResultSetSchema>;

export const taskSelectionSchema = z.object({
  id: idSchema,
  result_set_id: idSchema,
  result_set_version: revisionSchema,
  task_ids: z.array(idSchema),
});

export const hydratedTaskPageSchema = z.object({
  items: z.array(
    resultSetTargetSchema.extend({
      state: z.enum(["current", "changed", "unavailable"]),
      current_revision: revisionSchema.optional(),
      preview: z
        .object({
          id: idSchema,
          project_id: idSchema,
          task_number: z.int(),
          task_code: z.string(),
          title: z.string(),
          status_id: idSchema,
          assignee_actor_id: idSchema.nullable(),
          lifecycle: z.enum(lifecycleStates),
        })
        .optional(),
    }),
  ),
  next_offset: z.int().optional(),
});
export type HydratedTaskPage = z.infer<typeof hydratedTaskPageSchema>;

export const savedViewSchema = z.object({
  id: idSchema,
  name: z.string(),
  query: taskQuerySchema,
  revision: revisionSchema,
});
