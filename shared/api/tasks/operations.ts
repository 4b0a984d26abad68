import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { receiptSchema } from "../core/receipts.ts";
import { createPageSchema, idSchema, pageInputShape, timestampSchema } from "../core/schemas.ts";
import {
  createListSchema,
  expectedRevisionSchema,
  projectLocatorSchema,
  receiptOnlySchema,
  taskLocatorSchema,
  toolSurfaces,
  withReceipt,
  workReadDefaults,
  workWriteDefaults,
} from "../work/conventions.ts";
import { workLimits } from "../work/limits.ts";
import {
  taskCommentSchema,
  taskFieldsSchema,
  taskPriorities,
  taskRelationSchema,
  taskRelationTypes,
  taskSchema,
  taskSummarySchema,
  taskViews,
  workTitleSchema,
} from "./schemas.ts";

const taskParamsSchema = z.strictObject({ task: taskLocatorSchema });
const commentBodySchema = z.string().trim().min(1).max(workLimits.commentChars).describe("Markdown");
const taskLifecycleDefaults = {
  ...workWriteDefaults,
  ...toolSurfaces,
  input: taskParamsSchema.extend({ expected_revision: expectedRevisionSchema }),
  output: withReceipt(taskSchema),
};

/** Maps response field names to input field names, so that a client can send back the fields that it read. */
const normalizeTaskInput = ({ status_id, assignee_actor_id, ...otherFields }: Record<string, unknown>) => ({
  ...(status_id !== undefined && { status: status_id }),
  ...(assignee_actor_id !== undefined && { assignee: assignee_actor_id }),
  ...otherFields,
});

export const taskOperations = defineOperations({
  "task.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List Tasks with their assignees and blockers",
    route: "GET W/tasks",
    normalizeInput: ({ project_id, ...otherFields }) => ({
      ...(project_id !== undefined && { project: project_id }),
      ...normalizeTaskInput(otherFields),
    }),
    input: z.strictObject({
      view: z
        .enum(taskViews)
        .optional()
        .describe(
          "open (default) and blocked: most urgent first. due and overdue: earliest first. " +
            "stalled: started, but untouched for a week. finished and recent: latest first",
        ),
      project: projectLocatorSchema.optional(),
      assignee: idSchema.optional().describe('A member\'s name, e-mail or id; "me"; or "none"'),
      status: idSchema.optional().describe("A status's label or id"),
      priority: z.enum(taskPriorities).optional(),
      label: z.string().max(workLimits.labelChars).optional(),
      due_by: z.iso.date().optional().describe("Due on or before this date"),
      since: timestampSchema.optional().describe("Finished, for that view, or else changed at or after this time"),
      ...pageInputShape,
    }),
    output: createPageSchema(taskSummarySchema).extend({ today: z.iso.date().describe("In the caller's timezone") }),
  },
  "task.get": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read a Task's current fields",
    route: ["GET W/tasks/{task}", "GET /api/v1/tasks/{task}"],
    input: taskParamsSchema,
    output: taskSchema,
  },
  "task.context": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read a Task with its latest 20 comments and 10 relations",
    route: "GET W/tasks/{task}/context",
    input: taskParamsSchema,
    output: z.object({
      task: taskSchema,
      comments: z.array(taskCommentSchema),
      relations: z.array(taskRelationSchema),
      more_comments: z.boolean(),
      more_relations: z.boolean(),
    }),
  },
  "task.create": {
    ...workWriteDefaults,
    mcp: true,
    summary: "Create a Task",
    route: "POST W/tasks",
    status: 201,
    normalizeInput: normalizeTaskInput,
    input: taskFieldsSchema.extend({ project_id: projectLocatorSchema, title: workTitleSchema }),
    output: withReceipt(taskSchema),
  },
  "task.update": {
    ...workWriteDefaults,
    ...toolSurfaces,
    summary: "Change a Task's status, assignee or other fields",
    route: ["PATCH W/tasks/{task}", "PATCH /api/v1/tasks/{task}"],
    normalizeInput: normalizeTaskInput,
    input: taskParamsSchema.extend({ ...taskFieldsSchema.shape, expected_revision: expectedRevisionSchema }),
    output: withReceipt(taskSchema).extend({
      changed: z.boolean().describe("False if the Task already had these values"),
    }),
  },
  "task.archive": { ...taskLifecycleDefaults, summary: "Archive a Task", route: "POST W/tasks/{task}/archive" },
  "task.trash": {
    ...taskLifecycleDefaults,
    destructive: true,
    summary: "Move a Task to the trash",
    route: "POST W/tasks/{task}/trash",
  },
  "task.restore": {
    ...taskLifecycleDefaults,
    summary: "Bring a Task back from the archive or the trash",
    route: "POST W/tasks/{task}/restore",
  },
  "task.delete": {
    ...workWriteDefaults,
    destructive: true,
    summary: "Delete a trashed Task and its comments for good",
    route: "DELETE W/tasks/{task}",
    input: taskParamsSchema,
    output: receiptOnlySchema,
  },
  "task.relation.list": {
    ...workReadDefaults,
    mcp: true,
    summary: "List a Task's blockers and other relations",
    route: "GET W/tasks/{task}/relations",
    input: taskParamsSchema,
    output: createListSchema(taskRelationSchema),
  },
  "task.relation.create": {
    ...workWriteDefaults,
    ...toolSurfaces,
    summary: "Record that a Task blocks, duplicates, relates to or is the parent of another in its Project",
    route: "POST W/tasks/{task}/relations",
    status: 201,
    input: taskParamsSchema.extend({ type: z.enum(taskRelationTypes), target: taskLocatorSchema }),
    output: withReceipt(taskRelationSchema),
  },
  "task.relation.delete": {
    ...workWriteDefaults,
    mcp: true,
    summary: "Remove a relation",
    route: "DELETE W/tasks/{task}/relations/{relation_id}",
    input: taskParamsSchema.extend({ relation_id: idSchema }),
    output: receiptOnlySchema,
  },
  "task.comment.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List a Task's comments",
    route: "GET W/tasks/{task}/comments",
    input: taskParamsSchema.extend({ order: z.enum(["oldest", "newest"]).default("oldest"), ...pageInputShape }),
    output: createPageSchema(taskCommentSchema),
  },
  "task.comment.create": {
    ...workWriteDefaults,
    ...toolSurfaces,
    summary: "Comment on a Task",
    route: "POST W/tasks/{task}/comments",
    status: 201,
    input: taskParamsSchema.extend({ body: commentBodySchema }),
    output: withReceipt(taskCommentSchema).extend({ task: taskSummarySchema }),
  },
  "task.comment.update": {
    ...workWriteDefaults,
    mcp: true,
    summary: "Edit your own comment",
    route: "PATCH W/tasks/{task}/comments/{comment_id}",
    input: taskParamsSchema.extend({
      comment_id: idSchema,
      body: commentBodySchema,
      expected_revision: expectedRevisionSchema,
    }),
    output: withReceipt(taskCommentSchema),
  },
  "task.comment.delete": {
    ...workWriteDefaults,
    mcp: true,
    destructive: true,
    summary: "Delete your own comment or, as a Project's manager, anyone's",
    route: "DELETE W/tasks/{task}/comments/{comment_id}",
    input: taskParamsSchema.extend({ comment_id: idSchema }),
    output: withReceipt(taskCommentSchema),
  },
  "activity.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List what changed in the last 90 days, newest first",
    route: "GET W/activity",
    input: z.strictObject({
      project: projectLocatorSchema.optional(),
      task: taskLocatorSchema.optional(),
      since: timestampSchema.optional(),
      ...pageInputShape,
    }),
    output: createPageSchema(
      receiptSchema.extend({ task: z.object({ id: idSchema, code: z.string(), title: z.string() }).nullable() }),
    ),
  },
  "operation.get": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read the receipt of one of your changes",
    route: "GET W/operation-receipts/{operation_id}",
    input: z.strictObject({ operation_id: idSchema }),
    output: receiptSchema,
  },
  "operation.undo": {
    ...workWriteDefaults,
    ...toolSurfaces,
    summary: "Reverse one of your changes to a Task, if the Task has not changed since",
    route: ["POST W/operation-receipts/{operation_id}/undo", "POST W/operation-receipts/undo"],
    normalizeInput: ({ id, ...otherFields }) => ({ ...(id !== undefined && { operation_id: id }), ...otherFields }),
    input: z.strictObject({ operation_id: idSchema }),
    output: withReceipt(receiptSchema).extend({ task: taskSchema }),
  },
});
