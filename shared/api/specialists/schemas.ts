import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";
import type { ApprovalReview } from "../discuss/parts.ts";
import { specialistLimits } from "./limits.ts";

export const specialistIdSchema = z.enum([
  "task_revisor",
  "backlog_curator",
  "daily_standup",
  "stalled_work_tracker",
  "documentation_keeper",
]);
export type SpecialistId = z.infer<typeof specialistIdSchema>;

const specialistTriggerSchema = z.enum(["task_completed", "overdue_task_changed"]);
export type SpecialistTrigger = z.infer<typeof specialistTriggerSchema>;

export const specialistSettingsSchema = z.strictObject({
  status: z.enum(["active", "paused"]),
  scope_kind: z.enum(["workspace", "projects"]),
  project_ids: z.array(idSchema).max(50).describe("Where it may work, if scope_kind is projects"),
  enabled_trigger_types: z
    .array(specialistTriggerSchema)
    .max(1)
    .describe("What starts it without a request, if it has a trigger"),
  additional_instructions: z.string().max(specialistLimits.instructionChars),
});

export const hiredSpecialistSchema = z.object({
  id: idSchema.describe("Its Agent identity"),
  definition_id: specialistIdSchema,
  name: z.string(),
  ...specialistSettingsSchema.shape,
  revision: revisionSchema,
  created_at: timestampSchema,
});
export type HiredSpecialist = z.infer<typeof hiredSpecialistSchema>;

export const specialistRunSchema = z.object({
  id: idSchema,
  parent_run_id: idSchema.nullable().describe("The response that started it; null for a trigger"),
  source_run_id: idSchema.nullable().describe("The same, since a specialist cannot start another"),
  definition_id: specialistIdSchema,
  specialist_name: z.string(),
  state: z.enum([
    "queued",
    "running",
    "input_required",
    "reconciliation_required",
    "completed",
    "failed",
    "cancelled",
    "expired",
  ]),
  safe_summary: z.string(),
  reserved_credits: z.literal(0).describe("Usage is settled afterwards, so nothing is reserved"),
  used_credits: z.int(),
  created_at: timestampSchema,
  updated_at: timestampSchema,
  error_code: z.string().optional(),
  interaction: z
    .object({
      id: idSchema.describe("The interruptId to resume with"),
      kind: z.literal("clarification"),
      prompt: z.object({ text: z.string(), choices: z.array(z.string()) }),
      expires_at: timestampSchema,
    })
    .optional(),
  completion_message_id: idSchema.optional(),
  cancellation_requested_at: timestampSchema.optional(),
});
export type SpecialistRun = z.infer<typeof specialistRunSchema>;

/** Attached to the response that started a specialist run. Fetch the run for its current state. */
export type SpecialistRunPart = {
  type: "specialist_run";
  id: string;
  specialist_run_id: string;
  specialist_name: string;
  state: SpecialistRun["state"];
};

export type SpecialistResultPart = {
  type: "specialist_result";
  specialist_run_id: string;
  /**
   * `direct` if the member named the specialist or a trigger started it. `supporting` if Discuss chose the specialist
   * and presents the result itself.
   */
  delivery_mode: "direct" | "supporting";
  author?: {
    actor_id: string;
    definition_id: SpecialistId;
    version: number;
    revision: number;
    name: string;
    initiator_actor_id: string;
    parent_run_id: string | null;
  };
  /** The changes that the specialist proposes. They are applied only after the member approves them. */
  proposal?: ApprovalReview["proposal"];
};
