import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";
import { statusSummarySchema, taskResolutions } from "../projects/schemas.ts";
import { workLimits } from "../work/limits.ts";

/** Ordered from lowest to highest. */
export const taskPriorities = ["none", "low", "medium", "high", "urgent"] as const;
export type TaskPriority = (typeof taskPriorities)[number];

export const lifecycleStates = ["active", "archived", "trashed"] as const;
export type LifecycleState = (typeof lifecycleStates)[number];

export const taskRelationTypes = ["blocks", "duplicates", "relates", "parent"] as const;

export const taskViews = [
  "open",
  "due",
  "overdue",
  "blocked",
  "stalled",
  "finished",
  "recent",
  "archived",
  "trashed",
] as const;
export type TaskView = (typeof taskViews)[number];

export const workTitleSchema = z.string().trim().min(1).max(workLimits.titleChars);

/** The Task fields that can be set, directly or through a ChangeSet. */
export const taskFieldsSchema = z.strictObject({
  title: workTitleSchema.optional(),
  description: z.string().max(workLimits.descriptionChars).optional().describe("Markdown"),
  status: idSchema.optional().describe("A status's label or id"),
  assignee: idSchema.nullable().optional().describe('A member\'s name, e-mail or id, or "me". Null unassigns'),
  priority: z.enum(taskPriorities).optional(),
  due_on: z.iso.date().nullable().optional().describe("YYYY-MM-DD. Null clears it"),
  labels: z
    .array(z.string().trim().min(1).max(workLimits.labelChars))
    .max(workLimits.labelsPerTask)
    .optional()
    .describe("Replaces all of the Task's labels"),
});
export type TaskFields = z.infer<typeof taskFieldsSchema>;

const taskAssigneeSchema = z.object({ id: idSchema, name: z.string() });

const taskLinkSchema = z.object({
  id: idSchema,
  code: z.string(),
  title: z.string(),
  status: statusSummarySchema,
  assignee: taskAssigneeSchema.nullable(),
});
export type TaskLink = z.infer<typeof taskLinkSchema>;

export const taskSummarySchema = taskLinkSchema.extend({
  workspace_id: idSchema,
  project_id: idSchema,
  task_number: z.int(),
  status_id: idSchema,
  assignee_actor_id: idSchema.nullable(),
  /** An imported assignee who has not joined yet. */
  pending_assignee: z.string().nullable(),
  /** The Task's key in the tracker that it was imported from. */
  external_key: z.string().nullable(),
  priority: z.enum(taskPriorities),
  due_on: z.iso.date().nullable(),
  labels: z.array(z.string()),
  /** The unfinished Tasks that block this one. */
  blocked_by: z.array(taskLinkSchema),
  resolution: z.enum(taskResolutions).nullable(),
  completed_at: timestampSchema.nullable(),
  lifecycle: z.enum(lifecycleStates),
  revision: revisionSchema,
  created_at: timestampSchema,
  updated_at: timestampSchema,
});
export type TaskSummary = z.infer<typeof taskSummarySchema>;

export const taskSchema = taskSummarySchema.extend({
  description: z.string(),
  project: z.object({ id: idSchema, key: z.string(), name: z.string() }),
});
export type Task = z.infer<typeof taskSchema>;

/** The source blocks, duplicates, relates to, or is the parent of the target. */
export const taskRelationSchema = z.object({
  id: idSchema,
  project_id: idSchema,
  source_task_id: idSchema,
  target_task_id: idSchema,
  type: z.enum(taskRelationTypes),
  /** The Task at the other end of the relation from the requested Task. */
  other: taskLinkSchema,
});
export type TaskRelation = z.infer<typeof taskRelationSchema>;

export const taskCommentSchema = z.object({
  id: idSchema,
  task_id: idSchema,
  number: z.int(),
  body: z.string(),
  /** The member who wrote the comment, or on whose behalf an Agent wrote it. */
  author_actor_id: idSchema,
  author_name: z.string(),
  /** `user`, `agent` or `service`, with `:mcp` when it came through a connected app. */
  actor: z.string(),
  actor_name: z.string(),
  revision: revisionSchema,
  created_at: timestampSchema,
  edited_at: timestampSchema.nullable(),
  deleted_at: timestampSchema.nullable(),
});
export type TaskComment = z.infer<typeof taskCommentSchema>;

export const isTaskStarted = ({ status }: TaskLink) => status.status_type === "started";
