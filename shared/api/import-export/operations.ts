import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, emptyInputSchema, idSchema, pageInputShape } from "../core/schemas.ts";
import { type TextEncodingName, textEncodingLabels } from "../files/file-types.ts";
import {
  archiveImportResultSchema,
  dateOrderSchema,
  importPreviewSchema,
  importResultSchema,
  taskImportSchema,
} from "./schemas.ts";

const importMappingsSchema = z.array(z.string().max(400)).max(200).default([]);

const backlogImportInputSchema = z.strictObject({
  project_id: idSchema,
  sheet: z.string().max(100).optional().describe("Default: the sheet that looks most like a backlog"),
  column: importMappingsSchema.describe("`COLUMN:FIELD`, by header or number, such as `Story:title` or `7:ignore`"),
  status: importMappingsSchema.describe("`NAME:STATUS`, to a status's label or id, such as `Waiting:In Review`"),
  encoding: z
    .enum(Object.keys(textEncodingLabels) as TextEncodingName[])
    .optional()
    .describe("Of a text file. Default: detected"),
  date_order: dateOrderSchema.optional().describe("How to read 03/04/2027"),
});

const backlogImportDefaults = {
  owner: "edge",
  effect: "write",
  requestMediaType: "application/octet-stream",
  withinProjects: true,
} as const;

export const historyOperations = defineOperations({
  "discuss.history.export": {
    owner: "edge",
    effect: "read",
    scope: "assign:discuss",
    summary: "Download your whole conversation as JSON Lines or Markdown",
    route: "GET W/discuss/export",
    responseMediaType: "application/x-ndjson",
    input: z.strictObject({ format: z.enum(["jsonl", "markdown"]).default("jsonl") }),
    output: z.unknown(),
  },
  "discuss.history.import": {
    owner: "edge",
    effect: "write",
    scope: "assign:discuss",
    summary: "Fill your empty conversation from JSON Lines, all or nothing",
    route: "POST W/discuss/import",
    requestMediaType: "application/x-ndjson",
    input: emptyInputSchema,
    output: z.object({
      imported: z.int(),
      skipped: z.int().describe("Lines whose role is `agent` or `system`"),
    }),
  },
});

export const workImportExportOperations = defineOperations({
  "task.import.preview": {
    ...backlogImportDefaults,
    summary: "See how a CSV, TSV or XLSX file's columns and statuses would be read",
    route: "POST W/tasks/import/preview",
    input: backlogImportInputSchema,
    output: importPreviewSchema,
  },
  "task.import": {
    ...backlogImportDefaults,
    summary: "Import Tasks from a CSV, TSV or XLSX file. Repeating it makes no duplicates",
    route: "POST W/tasks/import",
    input: backlogImportInputSchema.extend({
      dry_run: z.boolean().default(false),
      filename: z.string().max(255).default(""),
    }),
    output: importResultSchema,
  },
  "task.import.list": {
    owner: "workspace",
    effect: "read",
    withinProjects: true,
    summary: "List a Project's imports with their progress, newest first",
    route: "GET W/task-imports",
    input: z.strictObject({ project_id: idSchema, ...pageInputShape }),
    output: createPageSchema(taskImportSchema),
  },
  "task.import.undo": {
    owner: "edge",
    effect: "write",
    withinProjects: true,
    destructive: true,
    summary: "Undo an import. Tasks that have changed since are kept",
    route: "POST W/task-imports/{import_id}/undo",
    input: z.strictObject({ import_id: idSchema }),
    output: taskImportSchema,
  },
  "task.export": {
    owner: "edge",
    effect: "read",
    withinProjects: true,
    summary: "Download the Tasks that you can see as CSV",
    route: "GET W/tasks/export",
    responseMediaType: "text/csv",
    input: z.strictObject({ project_id: idSchema.optional() }),
    output: z.unknown(),
  },
  "workspace.export": {
    owner: "edge",
    effect: "read",
    role: "admin",
    summary: "Download the Workspace's shared work, panels and item discussions as one archive",
    route: "GET W/export",
    responseMediaType: "application/gzip",
    input: emptyInputSchema,
    output: z.unknown(),
  },
  "workspace.import": {
    owner: "edge",
    effect: "write",
    role: "owner",
    summary: "Fill an empty Workspace from an archive",
    route: "POST W/import",
    requestMediaType: "application/gzip",
    input: emptyInputSchema,
    output: archiveImportResultSchema,
  },
});
