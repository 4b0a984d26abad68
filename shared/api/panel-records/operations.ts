import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { idSchema, noContentSchema } from "../core/schemas.ts";
import {
  createOffsetPageSchema,
  defineReadDefaults,
  defineWriteDefaults,
  offsetPageInputShape,
  projectIdShape,
} from "../panels/conventions.ts";
import {
  generationSchema,
  panelActorSchema,
  panelDocumentSummarySchema,
  panelTranscriptMessageSchema,
  panelTranscriptSchema,
  traceSchema,
  traceTreeSchema,
} from "./schemas.ts";

const panelRecordListInputSchema = z.strictObject({ ...projectIdShape, ...offsetPageInputShape });
const transcriptParamsSchema = z.strictObject({ conversation_id: idSchema });
const traceParamsSchema = z.strictObject({ trace_id: idSchema });

/** Operations on the records that runs and generations produce: transcripts, Documents and traces. */
export const panelRecordOperations = defineOperations({
  "transcript.list": {
    ...defineReadDefaults("conversations:ListConversations"),
    summary: "List the runs' transcripts, newest first",
    route: "GET /api/v1/conversations",
    input: panelRecordListInputSchema.extend({
      actor_id: idSchema.optional().describe("Only those in which this actor speaks"),
    }),
    output: createOffsetPageSchema(panelTranscriptSchema),
  },
  "transcript.get": {
    ...defineReadDefaults("conversations:GetConversation"),
    summary: "Read a transcript's record",
    route: "GET /api/v1/conversations/{conversation_id}",
    input: transcriptParamsSchema,
    output: panelTranscriptSchema,
  },
  "transcript.message.list": {
    ...defineReadDefaults("conversations:GetConversation"),
    summary: "List a transcript's turns in order",
    route: "GET /api/v1/conversations/{conversation_id}/messages",
    input: transcriptParamsSchema.extend(offsetPageInputShape),
    output: createOffsetPageSchema(panelTranscriptMessageSchema),
  },
  "transcript.actor.list": {
    ...defineReadDefaults("conversations:GetConversation"),
    summary: "List the actors who speak in a transcript",
    route: "GET /api/v1/conversations/{conversation_id}/actors",
    input: transcriptParamsSchema,
    output: z.array(panelActorSchema),
  },
  "transcript.delete": {
    ...defineWriteDefaults("conversations:DeleteConversation"),
    summary: "Delete a transcript",
    route: "DELETE /api/v1/conversations/{conversation_id}",
    status: 204,
    input: transcriptParamsSchema,
    output: noContentSchema,
    destructive: true,
  },

  "panel_document.list": {
    ...defineReadDefaults("documents:ListDocuments"),
    summary: "List the Documents, runs' outcomes included, newest first",
    route: "GET /api/v1/documents",
    input: panelRecordListInputSchema,
    output: createOffsetPageSchema(panelDocumentSummarySchema),
  },
  "panel_document.get": {
    ...defineReadDefaults("documents:GetDocument"),
    summary: "Read a Document, or the text of a transcript's turn",
    route: "GET /api/v1/documents/{document_id}",
    input: z.strictObject({ document_id: idSchema }),
    output: panelDocumentSummarySchema.extend({ content: z.string() }),
  },

  "trace.list": {
    ...defineReadDefaults("traces:ListTraces"),
    summary: "List the traces of runs and generations, newest first",
    route: "GET /api/v1/traces",
    input: panelRecordListInputSchema,
    output: createOffsetPageSchema(traceSchema),
  },
  "trace.get": {
    ...defineReadDefaults("traces:GetTrace"),
    summary: "Read a trace with its steps",
    route: "GET /api/v1/traces/{trace_id}",
    input: traceParamsSchema,
    output: traceSchema,
  },
  "trace.tree": {
    ...defineReadDefaults("traces:GetTraceTree"),
    summary: "Read the whole tree that a trace belongs to",
    route: "GET /api/v1/traces/{trace_id}/tree",
    input: traceParamsSchema.extend({ include: z.string().max(100).optional().describe("`generations` adds them") }),
    output: traceTreeSchema,
  },
  "generation.list": {
    ...defineReadDefaults("generations:ListGenerations"),
    summary: "List agents' generations, newest first",
    route: "GET /api/v1/generations",
    input: panelRecordListInputSchema.extend({
      agent_id: idSchema.optional(),
      trace_id: idSchema.optional(),
      status: generationSchema.shape.status.optional(),
    }),
    output: createOffsetPageSchema(generationSchema),
  },
  "generation.get": {
    ...defineReadDefaults("generations:GetGeneration"),
    summary: "Read a generation",
    route: "GET /api/v1/generations/{generation_id}",
    input: z.strictObject({ generation_id: idSchema }),
    output: generationSchema,
  },
});
