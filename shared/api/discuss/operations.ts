import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { requestLimits } from "../core/limits.ts";
import {
  emptyInputSchema,
  idSchema,
  noContentSchema,
  revisionSchema,
  timestampSchema,
  timezoneSchema,
} from "../core/schemas.ts";
import {
  acceptedTurnSchema,
  discussAvailabilitySchema,
  discussMessageSchema,
  interactionSchema,
  messageEventPageSchema,
  messagePageSchema,
  responseRunStateSchema,
  sendBodySchema,
} from "./schemas.ts";

const discussReadDefaults = { owner: "conversation", effect: "read", scope: "assign:discuss" } as const;
const discussWriteDefaults = { ...discussReadDefaults, effect: "write" } as const;
const eventCursorSchema = z.int().min(0).default(0);
const messagePageLimitSchema = z.int().min(1).max(requestLimits.pageItems).default(50);

const responseRunEventSchema = z.object({
  sequence: z.int(),
  event_id: z.string(),
  kind: z.string(),
  state: responseRunStateSchema,
  summary: z.string(),
  details_available: z.boolean(),
  created_at: timestampSchema,
  tool_call_id: idSchema.optional(),
  detail: z
    .object({
      public_name: z.string(),
      operation: z.enum(["read", "write", "delegate"]),
      state: z.enum(["running", "completed", "failed", "cancelled"]),
      duration_ms: z.int().optional(),
      result_count: z.int().optional(),
    })
    .optional(),
});

export const messageOperations = defineOperations({
  "discuss.availability": {
    ...discussReadDefaults,
    owner: "edge",
    summary: "Read whether Discuss is open to you, before loading history",
    route: "GET W/discuss/availability",
    input: emptyInputSchema,
    output: discussAvailabilitySchema,
  },
  "discuss.access": {
    ...discussReadDefaults,
    owner: "workspace",
    summary: "Read the Workspace's part of availability",
    input: emptyInputSchema,
    output: discussAvailabilitySchema.pick({ reason: true, can_manage_billing: true, model_connected: true }),
  },
  "discuss.message.list": {
    ...discussReadDefaults,
    summary: "Read a page of your conversation, oldest first",
    route: "GET W/discuss/messages",
    input: z.strictObject({
      before: z.int().min(1).optional().describe("The page ends before this sequence number"),
      after: z.int().min(0).optional().describe("The page starts after this sequence number"),
      since: timestampSchema.optional().describe("The page starts at this time"),
      limit: messagePageLimitSchema,
    }),
    output: messagePageSchema,
  },
  "discuss.message.search": {
    ...discussReadDefaults,
    summary: "Search your conversation",
    route: "GET W/discuss/messages/search",
    input: z.strictObject({
      q: z.string().trim().min(2).max(200),
      before: z.int().min(1).optional(),
      limit: messagePageLimitSchema,
    }),
    output: messagePageSchema,
  },
  "discuss.message.get": {
    ...discussReadDefaults,
    summary: "Read one message",
    route: "GET W/discuss/messages/{message_id}",
    input: z.strictObject({ message_id: idSchema }),
    output: discussMessageSchema,
  },
  "discuss.archive.list": {
    ...discussReadDefaults,
    summary: "List the days on which you have messages, newest first",
    route: "GET W/discuss/archives",
    input: z.strictObject({
      timezone: timezoneSchema.default("UTC"),
      before: z.int().min(1).optional(),
      limit: messagePageLimitSchema,
    }),
    output: z.object({
      days: z.array(z.object({ date: z.iso.date(), first_sequence: z.int(), count: z.int(), preview: z.string() })),
      next_before: z.int().nullable(),
    }),
  },
  "discuss.event.list": {
    ...discussReadDefaults,
    summary: "Follow saved changes to messages",
    route: "GET W/discuss/events",
    input: z.strictObject({ after: eventCursorSchema }),
    output: messageEventPageSchema,
  },
  "discuss.socket": {
    ...discussReadDefaults,
    owner: "edge",
    summary: "Watch the conversation and send to it",
    route: "GET W/discuss/socket",
    responseMediaType: "websocket",
    input: z.strictObject({ after: eventCursorSchema }),
    output: z.unknown(),
  },
  "discuss.read_state.update": {
    ...discussWriteDefaults,
    summary: "Mark messages as read; it never moves back",
    route: "POST W/discuss/read-state",
    input: z.strictObject({ through_sequence: z.int().min(0) }),
    output: z.object({ stream_id: idSchema, last_read_sequence: z.int(), unread_count: z.int(), revision: z.int() }),
  },
  "discuss.post_message": {
    owner: "conversation",
    effect: "write",
    summary: "Post text to your own Discuss conversation, under this app's name. It starts no response",
    mcp: true,
    needsKey: true,
    input: z.strictObject({ workspace_id: idSchema, content: z.string().trim().min(1).max(4000) }),
    output: z.object({ message: discussMessageSchema, replayed: z.boolean() }),
  },
});

export const turnOperations = defineOperations({
  "discuss.turn.create": {
    ...discussWriteDefaults,
    summary: "Send a message; its response is queued",
    route: "POST W/discuss/turns",
    status: 202,
    needsKey: true,
    input: sendBodySchema,
    output: acceptedTurnSchema,
  },
  "discuss.message.create": {
    ...discussWriteDefaults,
    summary: "Send a message, as with turns",
    route: "POST W/discuss/messages",
    status: 201,
    needsKey: true,
    input: sendBodySchema,
    output: acceptedTurnSchema,
  },
  "discuss.message.cancel": {
    ...discussWriteDefaults,
    summary: "Stop a queued or running response. Committed changes stay",
    route: "POST W/discuss/messages/{message_id}/cancel",
    input: z.strictObject({ message_id: idSchema }),
    output: discussMessageSchema,
  },
  "discuss.message.regenerate": {
    ...discussWriteDefaults,
    summary: "Answer again, keeping the receipts and repeating no change",
    route: "POST W/discuss/messages/{message_id}/regenerate",
    status: 202,
    needsKey: true,
    input: z.strictObject({ message_id: idSchema }),
    output: acceptedTurnSchema,
  },
  "discuss.run_event.list": {
    ...discussReadDefaults,
    summary: "Read a safe account of what a response did",
    route: "GET W/discuss/messages/{message_id}/run-events",
    input: z.strictObject({
      message_id: idSchema,
      after: eventCursorSchema,
      limit: z.int().min(1).max(100).default(100),
    }),
    output: z.object({
      run_id: idSchema,
      run_state: responseRunStateSchema,
      events: z.array(responseRunEventSchema),
      cursor: z.int(),
      has_more: z.boolean(),
    }),
  },
  "discuss.interaction.decide": {
    ...discussWriteDefaults,
    summary: "Answer a question, or approve or reject a change. The first valid decision wins",
    route: "POST W/discuss/interactions/{interaction_id}/decision",
    status: 202,
    needsKey: true,
    input: z.strictObject({
      interaction_id: idSchema,
      expected_revision: revisionSchema,
      decision: z.string().trim().min(1).max(4000),
      proposal: z.strictObject({ id: idSchema, version: revisionSchema, digest: z.string().length(64) }).optional(),
      remember: z.boolean().optional().describe("Approve the same again here without asking, where that is offered"),
    }),
    output: z.object({ interaction: interactionSchema, turn: acceptedTurnSchema }),
  },
  "discuss.remembered_approval.list": {
    ...discussReadDefaults,
    summary: "List the approvals that Discuss remembers for you",
    route: "GET W/discuss/remembered-approvals",
    input: emptyInputSchema,
    output: z.object({
      items: z.array(
        z.object({ id: idSchema, tool: z.string(), scope: z.string(), label: z.string(), created_at: timestampSchema }),
      ),
    }),
  },
  "discuss.remembered_approval.revoke": {
    ...discussWriteDefaults,
    summary: "Make Discuss ask again",
    route: "DELETE W/discuss/remembered-approvals/{approval_id}",
    status: 204,
    input: z.strictObject({ approval_id: idSchema }),
    output: noContentSchema,
  },
});
