import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, revisionSchema } from "../core/schemas.ts";
import {
  privateWorkVersionSchema,
  privateWorkWriteDefaults,
  receiptOnlySchema,
  taskLocatorSchema,
  toolSurfaces,
  withOperationReceipt,
  workReadDefaults,
  workWriteDefaults,
} from "../work/conventions.ts";
import { workLimits } from "../work/limits.ts";
import {
  codeEvidenceSchema,
  evidenceCollectionSchema,
  evidenceEntityTypeSchema,
  evidenceFieldSchema,
  evidenceItemSchema,
} from "./schemas.ts";

const evidenceWriteDefaults = { ...privateWorkWriteDefaults, role: "viewer" } as const;
const evidenceEntitySchema = z.strictObject({ entity_type: evidenceEntityTypeSchema, entity_id: idSchema });
const evidenceQuoteSchema = evidenceEntitySchema.extend({
  revision: revisionSchema,
  field: evidenceFieldSchema,
  quote: z.string().min(1).max(workLimits.quoteChars).describe("Must occur exactly once in that field"),
});

const codeLineNumberSchema = z.int().min(1).max(10_000_000).optional();
const commitEvidenceInputSchema = z.strictObject({
  task: taskLocatorSchema,
  repository: z
    .string()
    .max(200)
    .regex(/^[\w.-]+(\/[\w.-]+)+$/, "Expected owner/name")
    .toLowerCase(),
  commit: z
    .string()
    .regex(/^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$/, "Expected a full commit hash")
    .toLowerCase(),
  summary: z.string().trim().min(1).max(500),
});

const githubWebhookSchema = z.object({ webhook: z.object({ path: z.string(), secret: z.string() }).nullable() });
const githubConnectionSchema = z.object({ connected: z.boolean() });

export const evidenceOperations = defineOperations({
  "evidence_collection.create": {
    ...evidenceWriteDefaults,
    ...toolSurfaces,
    summary: "Save where some quoted passages are, as a private evidence collection",
    route: "POST W/evidence-collections",
    input: z.strictObject({ sources: z.array(evidenceQuoteSchema).min(1).max(workLimits.evidenceSources) }),
    output: withOperationReceipt(evidenceCollectionSchema),
  },
  "evidence_collection.gather": {
    ...evidenceWriteDefaults,
    ...toolSurfaces,
    summary: "Save the passages that bear on a query, as a private evidence collection",
    route: "POST W/evidence-collections/gather",
    input: z.strictObject({
      query: z.string().trim().min(2).max(200),
      sources: z
        .array(evidenceEntitySchema)
        .min(1)
        .max(workLimits.evidenceSources)
        .optional()
        .describe("Default: the search results"),
    }),
    output: withOperationReceipt(evidenceCollectionSchema),
  },
  "evidence_collection.exclude": {
    ...evidenceWriteDefaults,
    ...toolSurfaces,
    summary: "Make the next version of a collection, with exactly these sources excluded",
    route: "POST W/evidence-collections/exclusions",
    input: z.strictObject({
      id: idSchema,
      expected_version: revisionSchema,
      excluded_ids: z.array(idSchema).max(workLimits.evidenceSources),
    }),
    output: withOperationReceipt(evidenceCollectionSchema),
  },
  "evidence_collection.get": {
    ...workReadDefaults,
    summary: "Read one of your evidence collections",
    route: "GET W/evidence-collections/{id}",
    input: z.strictObject({ id: idSchema, version: privateWorkVersionSchema }),
    output: evidenceCollectionSchema,
  },
  "evidence_collection.hydrate": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read a collection's passages that are still current",
    route: "GET W/evidence-collections/{id}/hydrate",
    input: z.strictObject({
      id: idSchema,
      version: privateWorkVersionSchema,
      offset: z
        .int()
        .min(0)
        .max(workLimits.evidenceSources - 1)
        .default(0),
      limit: z.int().min(1).max(20).default(20),
    }),
    output: z.object({
      latest_version: revisionSchema,
      items: z.array(evidenceItemSchema),
      next_offset: z.int().optional(),
    }),
  },
  "evidence_collection.delete": {
    ...workWriteDefaults,
    role: "viewer",
    destructive: true,
    summary: "Delete every version of a collection",
    route: "DELETE W/evidence-collections/{id}",
    input: z.strictObject({ id: idSchema }),
    output: receiptOnlySchema,
  },

  "task.code_reference.create": {
    ...workWriteDefaults,
    mcp: true,
    summary: "Record where a Task is implemented. Its commit becomes the Task's current one in that repository",
    route: "POST W/tasks/{task}/code-references",
    status: 201,
    input: commitEvidenceInputSchema.extend({
      path: z.string().min(1).max(1000),
      symbol: z.string().min(1).max(300).optional(),
      line_start: codeLineNumberSchema,
      line_end: codeLineNumberSchema,
    }),
    output: receiptOnlySchema,
  },
  "task.test_report.create": {
    ...workWriteDefaults,
    mcp: true,
    summary: "Report a test run for a Task at one commit. It shows as reported, never as verified",
    route: "POST W/tasks/{task}/test-reports",
    status: 201,
    input: commitEvidenceInputSchema.extend({ outcome: z.enum(["passed", "failed"]) }),
    output: receiptOnlySchema,
  },
  "task.evidence.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List a Task's code references, verified CI and reported tests for its current commit",
    route: "GET W/tasks/{task}/evidence",
    input: z.strictObject({ task: taskLocatorSchema }),
    output: z.object({
      references: z.array(codeEvidenceSchema),
      withheld: z.int().describe("Records of other commits"),
    }),
  },
  "github_webhook.get": {
    owner: "workspace",
    effect: "read",
    role: "admin",
    summary: "Read the path and secret to give GitHub",
    route: "GET W/github-webhook",
    input: emptyInputSchema,
    output: githubWebhookSchema,
  },
  "github_webhook.create": {
    owner: "workspace",
    effect: "write",
    role: "admin",
    summary: "Make a path and secret for GitHub's webhook. Any earlier ones stop working",
    route: "POST W/github-webhook",
    input: emptyInputSchema,
    output: githubConnectionSchema,
  },
  "github_webhook.delete": {
    owner: "workspace",
    effect: "write",
    role: "admin",
    destructive: true,
    summary: "Stop accepting GitHub's webhook",
    route: "DELETE W/github-webhook",
    input: emptyInputSchema,
    output: githubConnectionSchema,
  },
  "github_webhook.receive": {
    owner: "edge",
    effect: "write",
    auth: "none",
    summary: "Take a workflow_run or check_run event from GitHub, signed in X-Hub-Signature-256",
    route: "POST /api/v1/github/{workspace}/{hook_id}",
    requestMediaType: "application/json",
    input: z.strictObject({ workspace: idSchema, hook_id: idSchema }),
    output: z.object({ recorded: z.boolean() }),
  },
});
