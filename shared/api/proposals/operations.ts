import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { idSchema, revisionSchema } from "../core/schemas.ts";
import {
  privateWorkVersionSchema,
  privateWorkWriteDefaults,
  toolSurfaces,
  withOperationReceipt,
  workReadDefaults,
  workWriteDefaults,
} from "../work/conventions.ts";
import { workLimits } from "../work/limits.ts";
import {
  changeOutcomeSchema,
  changeSetDigestSchema,
  changeSetModeSchema,
  changeSetSchema,
  changeSetStateSchema,
  documentDraftSchema,
  proposedOperationSchema,
} from "./schemas.ts";

const changeSetVersionRefSchema = z.strictObject({
  id: idSchema,
  version: revisionSchema,
  digest: changeSetDigestSchema,
});
const proposalRevisionShape = {
  id: idSchema.optional().describe("To make a new version of this one"),
  expected_version: revisionSchema.optional().describe("Its current version; needed with id"),
};

export const proposalOperations = defineOperations({
  "change_set.create": {
    ...privateWorkWriteDefaults,
    ...toolSurfaces,
    summary: "Propose changes to Tasks and Documents for your own review. Nothing changes until it is applied",
    route: "POST W/change-sets",
    input: z.strictObject({
      operations: z.array(proposedOperationSchema).min(1).max(workLimits.changeSetOperations),
      mode: changeSetModeSchema.default("atomic").describe("atomic: all or nothing. per_item: each that still can"),
      selection_id: idSchema.optional().describe("Only Tasks of this selection may be changed"),
      ...proposalRevisionShape,
    }),
    output: withOperationReceipt(changeSetSchema),
  },
  "change_set.get": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read one of your proposals, with each change's before and after, and its outcomes",
    route: "GET W/change-sets/{id}",
    input: z.strictObject({ id: idSchema, version: privateWorkVersionSchema }),
    output: changeSetSchema,
  },
  "change_set.exclude": {
    ...privateWorkWriteDefaults,
    summary: "Make a new version of a proposal that leaves some changes out. It needs a new review",
    route: "POST W/change-sets/{id}/exclusions",
    input: z.strictObject({
      id: idSchema,
      expected_version: revisionSchema,
      excluded_ids: z
        .array(idSchema)
        .max(workLimits.changeSetOperations)
        .describe("The operation_id of each to leave out"),
    }),
    output: withOperationReceipt(changeSetSchema),
  },
  "change_set.review": {
    ...workWriteDefaults,
    scope: "assign:discuss",
    summary: "Approve or reject exactly one version of your proposal",
    route: "POST W/change-sets/{id}/review",
    input: changeSetVersionRefSchema.extend({ decision: z.enum(["approve", "reject"]) }),
    output: withOperationReceipt(changeSetSchema),
  },
  "change_set.apply": {
    ...privateWorkWriteDefaults,
    assistant: true,
    summary: "Apply exactly one version of your proposal, checking permissions and revisions again",
    route: "POST W/change-sets/apply",
    input: changeSetVersionRefSchema,
    output: withOperationReceipt(
      z.object({
        id: idSchema,
        version: revisionSchema,
        state: changeSetStateSchema,
        outcomes: z.array(changeOutcomeSchema),
      }),
    ),
  },
  "document_patch.create": {
    ...privateWorkWriteDefaults,
    ...toolSurfaces,
    summary: "Draft new content for a Document, to propose in a ChangeSet. Give either content or edits",
    route: "POST W/document-patches",
    input: z.strictObject({
      document_id: idSchema,
      base_revision: revisionSchema.optional().describe("The revision that you read"),
      content: z.string().optional().describe("The whole new text, in Markdown"),
      edits: z
        .array(z.strictObject({ find: z.string().min(1).describe("Must occur exactly once"), replace: z.string() }))
        .min(1)
        .max(100)
        .optional(),
      ...proposalRevisionShape,
    }),
    output: withOperationReceipt(documentDraftSchema),
  },
  "document_patch.get": {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Read one of your drafts with the text that it started from",
    route: "GET W/document-patches/{id}",
    input: z.strictObject({ id: idSchema, version: privateWorkVersionSchema }),
    output: documentDraftSchema,
  },
});
