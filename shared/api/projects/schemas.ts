import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";

export const projectRoles = ["viewer", "contributor", "manager"] as const;
export type ProjectRole = (typeof projectRoles)[number];

export const projectVisibilities = ["workspace", "private"] as const;

export const projectSchema = z.object({
  id: idSchema,
  workspace_id: idSchema,
  key: z.string(),
  name: z.string(),
  description: z.string(),
  visibility: z.enum(projectVisibilities),
  archived_at: timestampSchema.nullable(),
  sample: z.boolean(),
  /** The caller's role in the Project. */
  access: z.enum(projectRoles),
  task_counts: z.object({ open: z.int(), started: z.int(), finished: z.int() }),
  revision: revisionSchema,
  created_at: timestampSchema,
  updated_at: timestampSchema,
});
export type Project = z.infer<typeof projectSchema>;

export const projectMemberSchema = z.object({ membership_id: idSchema, name: z.string(), role: z.enum(projectRoles) });

export const statusCategories = ["backlog", "todo", "in_progress", "in_review", "done"] as const;
export type StatusCategory = (typeof statusCategories)[number];

export const taskResolutions = ["completed", "cancelled"] as const;
export type TaskResolution = (typeof taskResolutions)[number];

export const statusSummarySchema = z.object({
  id: idSchema,
  label: z.string(),
  category: z.enum(statusCategories),
  status_type: z.enum(["backlog", "unstarted", "started", ...taskResolutions]),
});
export type StatusSummary = z.infer<typeof statusSummarySchema>;

export const taskStatusSchema = statusSummarySchema.extend({
  /** Null for a status that all Projects share. */
  project_id: idSchema.nullable(),
  position: z.int(),
  revision: revisionSchema,
});
export type TaskStatus = z.infer<typeof taskStatusSchema>;
