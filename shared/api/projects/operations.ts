import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, emptyInputSchema, idSchema, pageInputShape } from "../core/schemas.ts";
import {
  createListSchema,
  expectedRevisionSchema,
  projectLocatorSchema,
  receiptOnlySchema,
  toolSurfaces,
  withReceipt,
  workReadDefaults,
  workWriteDefaults,
} from "../work/conventions.ts";
import { workLimits } from "../work/limits.ts";
import {
  projectMemberSchema,
  projectRoles,
  projectSchema,
  projectVisibilities,
  statusCategories,
  taskResolutions,
  taskStatusSchema,
} from "./schemas.ts";

const projectNameSchema = z.string().trim().min(1).max(workLimits.projectNameChars);
const projectDescriptionSchema = z.string().max(workLimits.projectDescriptionChars);
const statusLabelSchema = z.string().trim().min(1).max(workLimits.labelChars);
const projectParamsSchema = z.strictObject({ project: projectLocatorSchema });

export const projectOperations = defineOperations({
  "project.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List the Projects that you can see, by key, with their Task counts",
    route: "GET W/projects",
    input: z.strictObject({ include_archived: z.boolean().default(false), ...pageInputShape }),
    output: createPageSchema(projectSchema),
  },
  "project.get": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read a Project",
    route: "GET W/projects/{project}",
    input: projectParamsSchema,
    output: projectSchema,
  },
  "project.create": {
    owner: "workspace",
    effect: "write",
    mcp: true,
    summary: "Create a Project, with you as its manager",
    route: "POST W/projects",
    status: 201,
    input: z.strictObject({
      name: projectNameSchema,
      key: z
        .string()
        .regex(/^[A-Za-z][A-Za-z0-9]{1,7}$/, "Expected 2 to 8 letters or digits, starting with a letter")
        .optional()
        .describe("The permanent start of its Task codes. By default it is made from the name"),
      description: projectDescriptionSchema.default(""),
      visibility: z.enum(projectVisibilities).default("workspace"),
    }),
    output: withReceipt(projectSchema),
  },
  "project.update": {
    ...workWriteDefaults,
    summary: "Rename, describe, archive or reopen a Project, or change who sees it",
    route: "PATCH W/projects/{project}",
    input: projectParamsSchema.extend({
      name: projectNameSchema.optional(),
      description: projectDescriptionSchema.optional(),
      visibility: z.enum(projectVisibilities).optional(),
      archived: z.boolean().optional(),
      expected_revision: expectedRevisionSchema,
    }),
    output: withReceipt(projectSchema),
  },
  "project.delete": {
    ...workWriteDefaults,
    destructive: true,
    summary: "Delete a Project for good. One that holds anything needs force",
    route: "DELETE W/projects/{project}",
    input: projectParamsSchema.extend({ force: z.boolean().default(false) }),
    output: receiptOnlySchema,
  },
  "project.member.list": {
    ...workReadDefaults,
    summary: "List the members who have a role of their own in a Project",
    route: "GET W/projects/{project}/members",
    input: projectParamsSchema,
    output: createListSchema(projectMemberSchema),
  },
  "project.member.set": {
    ...workWriteDefaults,
    summary: "Give a member a role in a Project",
    route: "PUT W/projects/{project}/members/{membership_id}",
    input: projectParamsSchema.extend({ membership_id: idSchema, role: z.enum(projectRoles) }),
    output: withReceipt(projectMemberSchema),
  },
  "project.member.remove": {
    ...workWriteDefaults,
    summary: "Take away a member's role in a Project",
    route: "DELETE W/projects/{project}/members/{membership_id}",
    input: projectParamsSchema.extend({ membership_id: idSchema }),
    output: receiptOnlySchema,
  },
  "label.list": {
    ...workReadDefaults,
    mcp: true,
    summary: "List the labels in use in a Project",
    route: "GET W/projects/{project}/labels",
    input: projectParamsSchema,
    output: createListSchema(z.string()),
  },
  "status.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List the statuses in workflow order: those of one Project with its Task counts, or all that you can see",
    route: "GET W/statuses",
    input: z.strictObject({ project: projectLocatorSchema.optional() }),
    output: createListSchema(taskStatusSchema.extend({ task_count: z.int().optional() })),
  },
  "status.create": {
    ...workWriteDefaults,
    summary: "Add a status to one Project or, as an admin, to all",
    route: "POST W/statuses",
    status: 201,
    input: z.strictObject({
      project: projectLocatorSchema.optional(),
      label: statusLabelSchema,
      category: z.enum(statusCategories),
      resolution: z.enum(taskResolutions).optional().describe("For the category done. Default: completed"),
    }),
    output: withReceipt(taskStatusSchema),
  },
  "status.update": {
    ...workWriteDefaults,
    summary: "Rename a status or move it within its category",
    route: "PATCH W/statuses/{status_id}",
    input: z.strictObject({
      status_id: idSchema,
      label: statusLabelSchema.optional(),
      position: z.int().min(0).max(1_000_000).optional(),
      expected_revision: expectedRevisionSchema,
    }),
    output: withReceipt(taskStatusSchema),
  },
  "status.delete": {
    ...workWriteDefaults,
    destructive: true,
    summary: "Delete a status that no Task has",
    route: "DELETE W/statuses/{status_id}",
    input: z.strictObject({ status_id: idSchema }),
    output: receiptOnlySchema,
  },
  "sample_data.remove": {
    owner: "workspace",
    effect: "write",
    role: "admin",
    destructive: true,
    summary: "Remove the sample Tasks and Documents. Work that members added beside them stays",
    route: "DELETE W/sample-data",
    input: emptyInputSchema,
    output: z.object({ removed: z.boolean() }),
  },
});
