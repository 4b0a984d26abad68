import { z } from "zod";
import { tokenUsageSchema } from "../billing/schemas.ts";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { reasoningEfforts } from "./constants.ts";
import { panelLimits } from "./limits.ts";

export const panelModes = ["sequential", "parallel"] as const;

export const PROMPT_PLACEHOLDER_PATTERN = /\{([\w.]+)\}/g;

export const isKnownPlaceholder = (name: string) =>
  name === "topic" || name === "transcript" || name.startsWith("steps.");

export const panelNameSchema = z.string().min(1).max(panelLimits.nameChars);

export const panelTagsSchema = z
  .record(z.string().max(panelLimits.nameChars), z.string().max(1000))
  .refine((value) => Object.keys(value).length <= panelLimits.tags, `At most ${panelLimits.tags} tags`);

export const panelTopicSchema = z
  .string()
  .max(panelLimits.topicChars)
  .regex(/\S/, "Must not be blank")
  .describe("What the panel should think over, with all the context it needs");

const panelPromptSchema = z
  .string()
  .max(panelLimits.promptChars)
  .refine((text) => {
    const knownPlaceholders = [...text.matchAll(PROMPT_PLACEHOLDER_PATTERN)].filter(([, name = ""]) =>
      isKnownPlaceholder(name),
    );
    return knownPlaceholders.length <= panelLimits.promptPlaceholders;
  }, `At most ${panelLimits.promptPlaceholders} placeholders`);

const panelModelSchema = z.string().min(1).max(panelLimits.nameChars);

// The ranges of effort, rounds and participants appear here only as metadata. The handler validates them, because an
// out-of-range value has its own error code.
const effortInputSchema = z.string().max(100).meta({ enum: reasoningEfforts });

const participantInputSchema = z.strictObject({
  name: z.string().max(panelLimits.nameChars).nullish(),
  prompt: panelPromptSchema.nullish().describe("The persona"),
  position: z.int().nullish(),
  actor_id: idSchema.nullish(),
  ai_provider_id: idSchema.nullish(),
  model: panelModelSchema.nullish(),
  temperature: z.number().nullish(),
  effort: effortInputSchema.nullish(),
});

const synthesisConfigSchema = z.strictObject({
  ai_provider_id: idSchema.nullish(),
  model: panelModelSchema.nullish(),
  prompt: panelPromptSchema.nullish().describe("May use {topic} and {steps.deliberation}"),
  effort: effortInputSchema.nullish(),
});

const panelRunLimitsSchema = z.strictObject({
  turn_seconds: z.int().min(1).max(panelLimits.maxTurnSeconds).optional(),
  deliberation_seconds: z.int().min(1).max(panelLimits.maxDeliberationSeconds).optional(),
  tokens: z.int().min(panelLimits.minTokenBudget).optional(),
});

export const discussionInputSchema = z.strictObject({
  name: panelNameSchema,
  description: z.string().max(panelLimits.promptChars).nullish(),
  ai_provider_id: idSchema,
  model: panelModelSchema.nullish(),
  max_rounds: z.number().meta({ type: "integer", minimum: 1, maximum: panelLimits.rounds }).nullish(),
  participants: z.array(participantInputSchema).meta({ minItems: 1, maxItems: panelLimits.participants }).optional(),
  synthesis: synthesisConfigSchema.nullish(),
  tags: panelTagsSchema.nullish(),
  mode: z.enum(panelModes).optional().describe("In parallel, a round's voices run at once and see only earlier rounds"),
  blind_review: z.boolean().optional().describe("The voices rank each other's unlabelled answers"),
  limits: panelRunLimitsSchema.nullish(),
});
export type DiscussionInput = z.infer<typeof discussionInputSchema>;

const participantSchema = z.object({
  id: idSchema,
  name: z.string().nullable(),
  prompt: z.string().nullable(),
  position: z.int(),
  actor_id: idSchema.nullable(),
  ai_provider_id: idSchema.nullable(),
  model: z.string().nullable(),
  temperature: z.number().nullable(),
  effort: z.enum(reasoningEfforts).nullable(),
});

/** A panel's participants and deliberation settings. */
export const panelSchema = z.object({
  name: z.string(),
  description: z.string().nullable(),
  max_rounds: z.int(),
  ai_provider_id: idSchema,
  model: z.string().nullable(),
  synthesis: synthesisConfigSchema.extend({ effort: z.enum(reasoningEfforts).nullish() }).nullable(),
  tags: panelTagsSchema,
  participants: z.array(participantSchema),
  mode: z.enum(panelModes),
  blind_review: z.boolean(),
  limits: panelRunLimitsSchema,
});
export type Panel = z.infer<typeof panelSchema>;

export const discussionSchema = z.object({
  id: idSchema,
  project_id: idSchema,
  ...panelSchema.shape,
  /** Unknown placeholders, which are sent to the model verbatim and are usually typos. */
  template_warnings: z.array(z.string()),
  run_count: z.int(),
  created_at: timestampSchema,
  updated_at: timestampSchema,
});
export type PanelDiscussion = z.infer<typeof discussionSchema>;

export const panelSteps = ["deliberation", "review", "synthesis"] as const;

/** Colloquy writes `message` itself. It never contains a provider's error text. */
export const panelFailureSchema = z.object({ code: z.string(), message: z.string() });
export type PanelFailure = z.infer<typeof panelFailureSchema>;

/** One model call. */
const panelTurnSchema = z.object({
  /** The turn's zero-based index in the run. */
  index: z.int(),
  step: z.enum(panelSteps),
  round: z.int(),
  /** The participant's index in the turn order. Null for the synthesis. */
  seat: z.int().nullable(),
  name: z.string(),
  model: z.string(),
  /** A `skipped` turn was never sent to the model. */
  state: z.enum(["pending", "running", "completed", "failed", "skipped"]),
  text: z.string().nullable(),
  /** Whether an output limit truncated the text. */
  cut_short: z.boolean(),
  /** The result of a review turn: `seat` values, best first. */
  ranking: z.array(z.int()).nullable(),
  error: panelFailureSchema.nullable(),
  started_at: timestampSchema.nullable(),
  duration_ms: z.int().nullable(),
  usage: tokenUsageSchema.nullable(),
});
export type PanelTurn = z.infer<typeof panelTurnSchema>;

const participantScoreSchema = z.object({
  seat: z.int(),
  name: z.string(),
  /** From 0 (last on every ballot) to 1 (first on every ballot). */
  score: z.number(),
  ballots: z.int(),
});
export type ParticipantScore = z.infer<typeof participantScoreSchema>;

export const panelRunSummarySchema = z.object({
  id: idSchema,
  /** Both are null for a private run from a template, until it is published. */
  discussion_id: idSchema.nullable(),
  project_id: idSchema.nullable(),
  discussion_name: z.string(),
  topic: z.string(),
  status: z.enum(["pending", "running", "completed", "failed"]),
  outcome: z.string().nullable(),
  outcome_source: z.enum(["synthesis", "single_turn", "last_turn"]).nullable(),
  /** True if the run completed although a turn failed, was skipped or was truncated. */
  degraded: z.boolean(),
  /** The reason why the run failed. A cancelled run has the code `cancelled`. */
  error: panelFailureSchema.nullable(),
  mode: z.enum(panelModes),
  review: z.array(participantScoreSchema).nullable(),
  /** The total billed usage, including turns that a retry replaced. */
  usage: tokenUsageSchema,
  private: z.boolean(),
  conversation_id: idSchema.nullable(),
  outcome_document_id: idSchema.nullable(),
  started_by: z.object({ user_id: idSchema, username: z.string(), membership_id: idSchema }).nullable(),
  initiator_generation_id: idSchema.nullable(),
  trace_id: idSchema.nullable(),
  completed_at: timestampSchema.nullable(),
  created_at: timestampSchema,
  updated_at: timestampSchema,
});
export type PanelRunSummary = z.infer<typeof panelRunSummarySchema>;

export const panelRunSchema = panelRunSummarySchema.extend({ turns: z.array(panelTurnSchema) });
export type PanelRun = z.infer<typeof panelRunSchema>;

export const panelRetryTargets = ["failed_turns", "synthesis"] as const;
export type PanelRetryTarget = (typeof panelRetryTargets)[number];

export type PanelRunEvent = { sequence: number } & ({ run: PanelRunSummary } | { turn: PanelTurn });

/** The frames that a run's socket sends. `text` replaces a running turn's text from `offset` on. */
export type PanelRunFrame =
  | { type: "events"; events: PanelRunEvent[]; cursor: number; has_more: false }
  | { type: "text"; turn: number; offset: number; text: string };

/** The live run card on a Discuss response. `id` is the run id. */
export type PanelRunPart = { type: "panel_run"; id: string; name: string };

/** The WebSocket close code used when the run is deleted or the viewer loses access to it. */
export const RUN_UNAVAILABLE_CLOSE_CODE = 4404;
