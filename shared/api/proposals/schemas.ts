import { z } from "zod";
import { receiptSchema } from "../core/receipts.ts";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";
import { taskFieldsSchema, workTitleSchema } from "../tasks/schemas.ts";

export const changeSetDigestSchema = z.string().regex(/^[0-9a-f]{64}$/, "Expected 64 hexadecimal digits");

const {
  status: taskStatusFieldSchema,
  assignee: taskAssigneeFieldSchema,
  ...otherTaskFieldsShape
} = taskFieldsSchema.shape;
const proposedTaskFieldsShape = {
  ...otherTaskFieldsShape,
  status_id: taskStatusFieldSchema,
  status_revision: revisionSchema.optional(),
  assignee_actor_id: taskAssigneeFieldSchema,
};

const proposedOperationBaseSchema = z.strictObject({
  excluded: z.boolean().default(false),
  requirement_refs: z
    .array(z.string().min(1).max(256))
    .max(32)
    .refine((refs) => new TextEncoder().encode(refs.join("")).length <= 2048, "At most 2,048 bytes in all")
    .optional()
    .describe("What asked for this change; copied to its receipt"),
});

const proposedTaskChangeSchema = proposedOperationBaseSchema.extend({
  ...proposedTaskFieldsShape,
  task_id: idSchema.describe("A Task's code or id"),
  project_id: idSchema.optional(),
  expected_revision: revisionSchema.optional().describe("Default: the current one"),
});

export const proposedOperationSchema = z.discriminatedUnion("tool", [
  proposedTaskChangeSchema.extend({ tool: z.literal("task_update") }),
  proposedTaskChangeSchema.extend({ tool: z.literal("task_complete") }),
  proposedOperationBaseSchema.extend({
    ...proposedTaskFieldsShape,
    tool: z.literal("task_create"),
    project_id: idSchema.describe("A Project's key, name or id"),
    title: workTitleSchema,
  }),
  proposedOperationBaseSchema.extend({
    tool: z.literal("document_patch_apply"),
    draft_id: idSchema,
    draft_version: revisionSchema.optional(),
  }),
]);
export type ProposedOperation = z.infer<typeof proposedOperationSchema>;

const changePreviewSchema = z.object({
  /** `changed` means that the target was edited after the proposal, so applying the change would conflict. */
  state: z.enum(["current", "changed", "unavailable"]),
  summary: z.string(),
  /** The Task or Document to change, or the Project to create in. Absent when unavailable. */
  target: z
    .object({ kind: z.enum(["task", "project", "document"]), id: idSchema, locator: z.string(), label: z.string() })
    .optional(),
  /** The changed fields in human-readable form, without truncation. A Document's text is in its draft. */
  changes: z.array(z.object({ field: z.string(), before: z.string().nullable(), after: z.string().nullable() })),
});
export type ChangePreview = z.infer<typeof changePreviewSchema>;

export const changeOutcomeSchema = z.object({
  operation_id: idSchema,
  state: z.enum(["committed", "conflicted", "denied", "failed", "excluded", "unavailable"]),
  /** The reason why the change was not applied. */
  message: z.string().optional(),
  receipt: receiptSchema.optional(),
});
export type ChangeOutcome = z.infer<typeof changeOutcomeSchema>;

export const changeSetStateSchema = z.enum([
  "proposed",
  "approved",
  "rejected",
  "applied",
  "partially_applied",
  "failed",
  "superseded",
]);
export type ChangeSetState = z.infer<typeof changeSetStateSchema>;

export const changeSetModeSchema = z.enum(["atomic", "per_item"]);

export const changeSetSchema = z.object({
  schema: z.literal("colloquy.change_set.v1"),
  id: idSchema,
  version: revisionSchema,
  latest_version: revisionSchema,
  digest: changeSetDigestSchema,
  summary: z.string(),
  actor_id: idSchema,
  actor_name: z.string(),
  initiator_actor_id: idSchema,
  policy_revision: revisionSchema,
  mode: changeSetModeSchema,
  requires_approval: z.boolean(),
  state: changeSetStateSchema,
  operations: z.array(
    z.object({
      ...proposedTaskChangeSchema.partial().shape,
      operation_id: idSchema,
      tool: z.enum(["task_update", "task_complete", "task_create", "document_patch_apply"]),
      excluded: z.boolean(),
      draft_id: idSchema.optional(),
      draft_version: revisionSchema.optional(),
      preview: changePreviewSchema,
    }),
  ),
  expires_at: timestampSchema,
  review_url: z.string(),
  selection_id: idSchema.optional(),
  approved_at: timestampSchema.optional(),
  outcomes: z.array(changeOutcomeSchema).optional(),
});
export type ChangeSet = z.infer<typeof changeSetSchema>;

export const documentDraftSchema = z.object({
  schema: z.literal("colloquy.document_patch.v1"),
  id: idSchema,
  version: revisionSchema,
  document_id: idSchema,
  base_revision: revisionSchema,
  base_content: z.string(),
  draft_content: z.string(),
  actor_id: idSchema,
  expires_at: timestampSchema,
  applied_revision: revisionSchema.optional(),
});
export type DocumentDraft = z.infer<typeof documentDraftSchema>;
