import { z } from "zod";
import { idSchema } from "../core/schemas.ts";
import { modelLimits } from "../models/limits.ts";
import { modelNameSchema, modelRecordShape, recordNameSchema, settingSizeRefinement } from "../models/schemas.ts";

const agentIdListSchema = z.array(idSchema).max(100);

const agentToolChoiceSchema = z.union([
  z.enum(["auto", "required", "none"]),
  z.looseObject({ type: z.literal("tool"), tool_name: recordNameSchema }).refine(...settingSizeRefinement),
]);

const agentStepRulesSchema = z
  .array(z.looseObject({ step: z.int().min(1), tool_choice: agentToolChoiceSchema.nullish() }))
  .refine(...settingSizeRefinement);

export const agentPermissionsSchema = z.strictObject({
  access: z.enum(["read", "write"]).default("write").describe("Whether it may propose changes"),
  project_ids: agentIdListSchema
    .min(1)
    .nullable()
    .default(null)
    .describe("Null for every Project that the member can see"),
  operations: agentIdListSchema
    .nullable()
    .default(null)
    .describe("Operation names and other apps' Query ids; null for all"),
});

export type AgentPermissions = z.output<typeof agentPermissionsSchema>;

/**
 * A field of the Discussions API that Colloquy does not implement. An empty value is accepted; any other value is
 * rejected instead of ignored.
 */
const unsupportedAgentFieldSchema = z
  .unknown()
  .refine((value) => !value || (typeof value === "object" && Object.keys(value).length === 0), "Not supported")
  .optional();

export const agentFieldsShape = {
  ai_provider_id: idSchema.nullable().describe("Null for the Workspace's default model"),
  name: recordNameSchema.nullish(),
  instructions: z.string().max(modelLimits.instructionChars).nullish(),
  model: modelNameSchema.nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  status: z.enum(["active", "paused"]).optional(),
  permissions: agentPermissionsSchema.optional(),
  tool_ids: agentIdListSchema.nullish(),
  active_tool_ids: agentIdListSchema.nullish(),
  max_steps: z.int().min(1).max(modelLimits.agentSteps).nullish(),
  tool_choice: agentToolChoiceSchema.nullish(),
  step_rules: agentStepRulesSchema.nullish(),
  max_context_messages: z.int().min(1).nullish(),
  tools: unsupportedAgentFieldSchema,
  stop_conditions: unsupportedAgentFieldSchema,
  boundary_policy: unsupportedAgentFieldSchema,
  knowledge_config: unsupportedAgentFieldSchema,
  output_schema: unsupportedAgentFieldSchema,
  single_session_per_actor: unsupportedAgentFieldSchema,
};

export const agentSchema = z.object({
  ...modelRecordShape,
  ai_provider_id: idSchema.nullable(),
  name: z.string().nullable(),
  instructions: z.string().nullable(),
  model: z.string().nullable(),
  temperature: z.number().nullable(),
  status: z.enum(["active", "paused"]),
  permissions: agentPermissionsSchema,
  tool_ids: z.array(idSchema).nullable(),
  active_tool_ids: z.array(idSchema).nullable(),
  max_steps: z.int(),
  tool_choice: agentToolChoiceSchema.nullable(),
  step_rules: agentStepRulesSchema.nullable(),
  max_context_messages: z.int().nullable(),
  tools: z.null(),
  stop_conditions: z.null(),
  boundary_policy: z.null(),
  knowledge_config: z.null(),
  output_schema: z.null(),
  single_session_per_actor: z.literal(false),
});

export type AgentRecord = z.output<typeof agentSchema>;
