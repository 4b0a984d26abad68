import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, idSchema, pageInputShape } from "../core/schemas.ts";
import { lifecycleStates, workTitleSchema } from "../tasks/schemas.ts";
import {
  expectedRevisionSchema,
  projectLocatorSchema,
  receiptOnlySchema,
  toolSurfaces,
  withReceipt,
  workReadDefaults,
  workWriteDefaults,
} from "../work/conventions.ts";
import { documentDetailSchema, documentKinds, documentSummarySchema } from "./schemas.ts";

const documentParamsSchema = z.strictObject({ document_id: idSchema });
const documentContentSchema = z.string().describe("Markdown");
const documentWriteResultSchema = withReceipt(documentSummarySchema);
const documentLifecycleDefaults = {
  ...workWriteDefaults,
  mcp: true,
  input: documentParamsSchema.extend({ expected_revision: expectedRevisionSchema }),
  output: documentWriteResultSchema,
} as const;

export const documentOperations = defineOperations({
  "document.list": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "List Documents, most recently changed first",
    route: "GET W/documents",
    input: z.strictObject({
      project: projectLocatorSchema.optional(),
      kind: z.enum(documentKinds).default("page"),
      lifecycle: z.enum(lifecycleStates).default("active"),
      ...pageInputShape,
    }),
    output: createPageSchema(documentSummarySchema),
  },
  "document.get": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read a Document with its content",
    route: "GET W/documents/{document_id}",
    input: documentParamsSchema,
    output: documentDetailSchema,
  },
  "document.create": {
    ...workWriteDefaults,
    ...toolSurfaces,
    summary: "Create a Document in a Project, or for the whole Workspace",
    route: "POST W/documents",
    status: 201,
    input: z.strictObject({
      title: workTitleSchema,
      content: documentContentSchema.default(""),
      project_id: projectLocatorSchema.optional(),
      private: z.boolean().default(false).describe("Only you see it, until you publish it"),
    }),
    output: documentWriteResultSchema,
  },
  "document.update": {
    ...workWriteDefaults,
    mcp: true,
    summary: "Change a Document's title or content, or publish a private one",
    route: "PATCH W/documents/{document_id}",
    input: documentParamsSchema.extend({
      title: workTitleSchema.optional(),
      content: documentContentSchema.optional(),
      private: z.literal(false).optional().describe("Publishes it"),
      expected_revision: expectedRevisionSchema,
    }),
    output: documentWriteResultSchema,
  },
  "document.archive": {
    ...documentLifecycleDefaults,
    summary: "Archive a Document",
    route: "POST W/documents/{document_id}/archive",
  },
  "document.trash": {
    ...documentLifecycleDefaults,
    destructive: true,
    summary: "Move a Document to the trash",
    route: "POST W/documents/{document_id}/trash",
  },
  "document.restore": {
    ...documentLifecycleDefaults,
    summary: "Bring a Document back from the archive or the trash",
    route: "POST W/documents/{document_id}/restore",
  },
  "document.delete": {
    ...workWriteDefaults,
    destructive: true,
    summary: "Delete a trashed Document for good",
    route: "DELETE W/documents/{document_id}",
    input: documentParamsSchema,
    output: receiptOnlySchema,
  },
});
