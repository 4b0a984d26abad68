import { z } from "zod";
import { tokenUsageSchema } from "../billing/schemas.ts";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { panelFailureSchema, panelSteps, panelTagsSchema } from "../panels/schemas.ts";

const panelRecordTimestampsShape = { created_at: timestampSchema, updated_at: timestampSchema };

export const jsonObjectSchema = z.record(z.string(), z.unknown());

export const panelProjectSchema = z.object({
  id: idSchema,
  name: z.string(),
  key: z.string(),
  ...panelRecordTimestampsShape,
});

export const panelActorSchema = z.object({
  id: idSchema,
  project_id: idSchema,
  name: z.string(),
  external_id: z.string().nullable(),
  instructions: z.string().nullable(),
  agent_id: idSchema.nullable(),
  chat_id: z.null(),
  memory_id: z.null(),
  tags: panelTagsSchema,
  ...panelRecordTimestampsShape,
});

export const discussionToolSchema = z.object({
  id: idSchema,
  project_id: idSchema,
  name: z.string(),
  type: z.literal("discussion"),
  description: z.string().nullable(),
  parameters: jsonObjectSchema.nullable(),
  discussion_id: idSchema,
  discussion: z.object({ discussion_id: idSchema }),
  ...panelRecordTimestampsShape,
});
export type DiscussionTool = z.infer<typeof discussionToolSchema>;

export const panelTranscriptSchema = z.object({
  id: idSchema,
  project_id: idSchema,
  actor_id: z.null(),
  name: z.string(),
  status: z.literal("open"),
  tags: panelTagsSchema,
  ...panelRecordTimestampsShape,
});

export const panelTranscriptMessageSchema = z.object({
  role: z.literal("assistant"),
  document_id: idSchema,
  actor_id: idSchema.nullable(),
  agent_id: z.null(),
  position: z.int(),
  content: z.string(),
  metadata: z.object({ step: z.enum(panelSteps), round: z.int(), name: z.string() }),
});

export const panelDocumentSummarySchema = z.object({
  id: idSchema,
  file_id: z.null(),
  project_id: idSchema.nullable(),
  title: z.string(),
  path: z.string().optional(),
  filename: z.string(),
  size: z.int(),
  status: z.literal("ready"),
  tags: panelTagsSchema,
  metadata: jsonObjectSchema.nullable(),
  ...panelRecordTimestampsShape,
});

/** The metadata of one model call. It contains neither the prompt nor the reply text. */
const traceStepSchema = z.object({
  name: z.string(),
  model: z.string(),
  state: z.string(),
  error: panelFailureSchema.nullable(),
  duration_ms: z.int().nullable(),
  usage: tokenUsageSchema.nullable(),
  tool_calls: z.array(z.object({ name: z.string(), run_id: idSchema.nullable() })),
});
export type TraceStep = z.infer<typeof traceStepSchema>;

export const traceSchema = z.object({
  id: idSchema,
  project_id: idSchema.nullable(),
  agent_id: idSchema.nullable(),
  run_id: idSchema.nullable(),
  file_id: z.null(),
  step_count: z.int(),
  steps: z.array(traceStepSchema),
  parent_trace_id: idSchema.nullable(),
  root_trace_id: idSchema.nullable(),
  error: panelFailureSchema.nullable(),
  created_at: timestampSchema,
});

export const generationStatuses = ["in_progress", "completed", "failed"] as const;

export const generationSchema = z.object({
  id: idSchema,
  project_id: idSchema.nullable(),
  agent_id: idSchema,
  trace_id: idSchema,
  initiator_generation_id: z.null(),
  started_by_principal_type: z.literal("user"),
  started_by_principal_id: idSchema,
  status: z.enum(generationStatuses),
  started_at: timestampSchema,
  completed_at: timestampSchema.nullable(),
  last_activity_at: timestampSchema,
  stop_reason: z.string().nullable(),
  error: panelFailureSchema.nullable(),
  metadata: z.null(),
  ...panelRecordTimestampsShape,
});

export const traceTreeSchema = traceSchema.extend({
  generations: z.array(generationSchema).optional(),
  get children() {
    return z.array(traceTreeSchema);
  },
});

export type TraceTree = z.infer<typeof traceTreeSchema>;

export const generationResultSchema = z.object({
  id: idSchema,
  trace_id: idSchema,
  status: z.literal("completed"),
  text: z.string(),
  output: z.object({
    model: z.string(),
    content: z.string(),
    finish_reason: z.enum(["stop", "length", "content-filter", "tool-calls"]),
    response_messages: z.array(
      z.object({
        role: z.literal("assistant"),
        content: z.array(z.object({ type: z.literal("text"), text: z.string() })),
      }),
    ),
  }),
});
export type GenerationResult = z.infer<typeof generationResultSchema>;
