import { z } from "zod";
import type { RequestErrorData } from "../core/errors.ts";
import { idSchema, revisionSchema, timestampSchema, timezoneSchema } from "../core/schemas.ts";
import { discussLimits } from "./limits.ts";

export const responseRunStateSchema = z.enum([
  "queued",
  "running",
  "cancel_requested",
  "completed",
  "failed",
  "cancelled",
]);
export type ResponseRunState = z.infer<typeof responseRunStateSchema>;

/** The author of a message that was written by neither the member nor Discuss. */
const messageAuthorSchema = z.object({ type: z.enum(["agent", "app"]), id: idSchema, name: z.string() });
export type MessageAuthor = z.infer<typeof messageAuthorSchema>;

export const discussMessageSchema = z.object({
  id: idSchema,
  sequence: z.int().min(1),
  revision: revisionSchema,
  parent_message_id: idSchema.nullable(),
  role: z.enum(["user", "assistant", "agent", "system"]),
  kind: z.enum(["message", "knowledge_answer", "finding", "reminder", "ceremony", "result"]),
  state: z.enum(["pending", "final", "failed", "cancelled"]),
  run_state: responseRunStateSchema.optional(),
  author: messageAuthorSchema.optional(),
  content: z.string(),
  parts: z.array(z.looseObject({ type: z.string() })),
  correlation_id: idSchema,
  created_at: timestampSchema,
  finalized_at: timestampSchema.nullable(),
});
export type DiscussMessage = z.infer<typeof discussMessageSchema>;

export const messagePageSchema = z.object({
  stream_id: idSchema,
  messages: z.array(discussMessageSchema),
  next_before: z.int().nullable(),
  unread_count: z.int(),
  last_sequence: z.int(),
  last_read_sequence: z.int(),
  event_cursor: z.int(),
});
export type MessagePage = z.infer<typeof messagePageSchema>;

export const acceptedTurnSchema = z.object({
  stream_id: idSchema,
  user: discussMessageSchema,
  response: discussMessageSchema,
  replayed: z.boolean(),
});
export type AcceptedTurn = z.infer<typeof acceptedTurnSchema>;

export const messageEventPageSchema = z.object({
  stream_id: idSchema,
  events: z.array(z.object({ sequence: z.int(), message: discussMessageSchema })),
  cursor: z.int(),
  has_more: z.boolean(),
});
export type MessageEventPage = z.infer<typeof messageEventPageSchema>;

export const entityRefSchema = z.strictObject({
  kind: z.enum(["user", "task", "document", "project", "agent"]),
  id: idSchema,
});
export type EntityRef = z.infer<typeof entityRefSchema>;

const hasUniqueValues = (values: unknown[]) => new Set(values).size === values.length;

const sendContextSchema = z.strictObject({
  surface: z.enum([
    "global",
    "project",
    "task",
    "document",
    "agent",
    "selection",
    "text_selection",
    "activity",
    "item",
  ]),
  project: entityRefSchema.optional(),
  active_entity: entityRefSchema.optional(),
  selected_entities: z
    .array(entityRefSchema)
    .max(discussLimits.selectedEntities)
    .refine((refs) => hasUniqueValues(refs.map((ref) => `${ref.kind} ${ref.id}`)), "Each entity may appear once")
    .optional(),
  /** An item of a registered app. */
  item: z.strictObject({ type: z.string().min(3).max(180), id: z.string().min(1).max(512) }).optional(),
});

function isValidLocale(tag: string): boolean {
  try {
    return Intl.getCanonicalLocales(tag).length === 1;
  } catch {
    return false;
  }
}

export const localeSchema = z.string().min(2).max(35).refine(isValidLocale, "Expected a BCP 47 locale, such as en-GB");

const sendPartSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("task_selection"),
    selection_id: idSchema,
    result_set_id: idSchema.optional(),
    result_set_version: revisionSchema.optional(),
  }),
  z.strictObject({
    type: z.literal("search_result"),
    query: z.string().min(2).max(200),
    result_version: z.string().min(1).max(200),
  }),
  z.strictObject({
    type: z.literal("turn_preferences"),
    locale: localeSchema.optional(),
    timezone: timezoneSchema.optional(),
  }),
  z.strictObject({ type: z.literal("evidence_collection"), id: idSchema, version: revisionSchema }),
]);
export type SendPart = z.infer<typeof sendPartSchema>;

export const sendBodySchema = z.strictObject({
  content: z
    .string()
    .refine(
      (text) => text.length <= discussLimits.messageChars || [...text].length <= discussLimits.messageChars,
      `At most ${discussLimits.messageChars} characters`,
    )
    .default(""),
  parts: z
    .array(sendPartSchema)
    .max(discussLimits.metadataParts)
    .refine((parts) => hasUniqueValues(parts.map((part) => part.type)), "At most one part of each type")
    .optional(),
  entity_references: z.array(entityRefSchema).max(discussLimits.referencesPerMessage).optional(),
  attachment_ids: z
    .array(idSchema)
    .max(discussLimits.attachmentsPerMessage)
    .refine(hasUniqueValues, "Each file may appear once")
    .optional(),
  context: sendContextSchema.optional(),
});
export type SendBody = z.infer<typeof sendBodySchema>;

export const discussAvailabilitySchema = z.object({
  feature: z.literal("discuss"),
  access: z.enum(["full", "read_only", "preview"]),
  reason: z.enum(["entitled", "plan_required", "entitlement_ended", "credits_exhausted", "billing_restricted"]),
  history_present: z.boolean(),
  can_manage_billing: z.boolean(),
  minimum_plan_key: z.literal("personal"),
  minimum_plan_label: z.string(),
  model_connected: z.boolean(),
});
export type DiscussAvailability = z.infer<typeof discussAvailabilitySchema>;

export const interactionSchema = z.object({
  id: idSchema,
  message_id: idSchema,
  kind: z.enum(["clarification", "approval"]),
  state: z.enum(["open", "resolved", "rejected", "stale", "expired", "superseded"]),
  revision: revisionSchema,
  prompt: z.string(),
  options: z.array(z.object({ id: z.string(), label: z.string() })),
  allow_free_text: z.boolean(),
  decision: z.string().nullable(),
  subject_message_revision: revisionSchema,
  policy_version: z.string(),
  tool_manifest_version: z.string(),
  expires_at: timestampSchema,
  decided_by: idSchema.nullable(),
  decided_at: timestampSchema.nullable(),
});
export type Interaction = z.infer<typeof interactionSchema>;

export type DiscussServerFrame =
  | ({ type: "events" } & Omit<MessageEventPage, "stream_id">)
  | { type: "text"; message_id: string; offset: number; text: string }
  | { type: "accepted"; idempotency_key: string; turn: AcceptedTurn }
  | { type: "refused"; idempotency_key: string | null; status: number; error: RequestErrorData };

export type DiscussClientFrame = { type: "send"; idempotency_key: string; body: z.input<typeof sendBodySchema> };
