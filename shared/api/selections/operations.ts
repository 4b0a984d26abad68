import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, revisionSchema } from "../core/schemas.ts";
import {
  createListSchema,
  privateWorkVersionSchema,
  privateWorkWriteDefaults,
  toolSurfaces,
  withOperationReceipt,
  workReadDefaults,
} from "../work/conventions.ts";
import { workLimits } from "../work/limits.ts";
import {
  hydratedTaskPageSchema,
  savedViewSchema,
  taskQuerySchema,
  taskResultSetSchema,
  taskSelectionSchema,
} from "./schemas.ts";

const resultSetOffsetSchema = z
  .int()
  .min(0)
  .max(workLimits.resultSetTasks - 1)
  .default(0);
/** These operations change no shared work, so the viewer role may call them. */
const selectionWriteDefaults = { ...privateWorkWriteDefaults, role: "viewer" } as const;

export const selectionOperations = defineOperations({
  "task_result_set.create": {
    ...selectionWriteDefaults,
    ...toolSurfaces,
    summary: "Save which Tasks match a query now, up to 1,000",
    route: "POST W/task-result-sets",
    input: z.strictObject({
      query: taskQuerySchema,
      refresh_id: idSchema.optional().describe("To make a new version of this result set"),
      expected_version: revisionSchema.optional(),
    }),
    output: withOperationReceipt(taskResultSetSchema),
  },
  "task_result_set.get": {
    ...workReadDefaults,
    summary: "Read one of your result sets",
    route: "GET W/task-result-sets/{id}",
    input: z.strictObject({ id: idSchema, version: privateWorkVersionSchema }),
    output: taskResultSetSchema,
  },
  "task_result_set.hydrate": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read 100 of a result set's Tasks as they are now",
    route: "GET W/task-result-sets/{id}/hydrate",
    input: z.strictObject({ id: idSchema, version: privateWorkVersionSchema, offset: resultSetOffsetSchema }),
    output: hydratedTaskPageSchema,
  },
  "task_selection.create": {
    ...selectionWriteDefaults,
    ...toolSurfaces,
    summary: "Save a choice of Tasks from one version of a result set",
    route: "POST W/task-selections",
    input: taskSelectionSchema
      .omit({ id: true })
      .extend({ task_ids: z.array(idSchema).min(1).max(workLimits.resultSetTasks) })
      .strict(),
    output: withOperationReceipt(taskSelectionSchema),
  },
  "task_selection.get": {
    ...workReadDefaults,
    summary: "Read one of your selections",
    route: "GET W/task-selections/{id}",
    input: z.strictObject({ id: idSchema }),
    output: taskSelectionSchema,
  },
  "task_selection.hydrate": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read 100 of a selection's Tasks as they are now",
    route: "GET W/task-selections/{id}/hydrate",
    input: z.strictObject({ id: idSchema, offset: resultSetOffsetSchema }),
    output: hydratedTaskPageSchema,
  },
  "task_saved_view.save": {
    ...selectionWriteDefaults,
    summary: "Save a query under a name, or change a saved one",
    route: "POST W/task-saved-views",
    input: z.strictObject({
      name: z.string().trim().min(1).max(100),
      query: taskQuerySchema,
      id: idSchema.optional(),
      expected_revision: revisionSchema.optional(),
    }),
    output: withOperationReceipt(savedViewSchema),
  },
  "task_saved_view.list": {
    ...workReadDefaults,
    summary: "List your saved views",
    route: "GET W/task-saved-views",
    input: emptyInputSchema,
    output: createListSchema(savedViewSchema),
  },
  "task_saved_view.delete": {
    ...selectionWriteDefaults,
    destructive: true,
    summary: "Delete a saved view",
    route: "POST W/task-saved-views/delete",
    input: z.strictObject({ id: idSchema, expected_revision: revisionSchema }),
    output: withOperationReceipt(z.object({ deleted: z.boolean() })),
  },
});
