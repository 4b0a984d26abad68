import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { providerKinds } from "./config.ts";
import { modelLimits } from "./limits.ts";

export const recordNameSchema = z.string().trim().min(1).max(modelLimits.nameChars);
export const modelNameSchema = z.string().trim().min(1).max(modelLimits.nameChars);
export const secretValueSchema = z.string().trim().min(1).max(modelLimits.secretChars);

export const settingSizeRefinement = [
  (value: unknown) => JSON.stringify(value).length <= modelLimits.settingChars,
  `At most ${modelLimits.settingChars} characters as JSON`,
] as const;

/**
 * The fields common to secrets, providers and Agents. A record with a null `project_id` belongs to the whole Workspace.
 */
export const modelRecordShape = {
  id: idSchema,
  project_id: idSchema.nullable(),
  created_at: timestampSchema,
  updated_at: timestampSchema,
};

export const secretSchema = z.object({ ...modelRecordShape, name: z.string(), has_value: z.boolean() });

const providerHostLabelSchema = z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/i);

const providerConfigSchema = z
  .looseObject({
    context_tokens: z.int().min(1024).max(10_000_000).optional(),
    max_output_tokens: z.int().min(16).max(1_000_000).optional(),
    supports_tools: z.boolean().optional(),
    supports_images: z.boolean().optional(),
    starts_in_reasoning: z.boolean().optional().describe("For models that write only the closing </think> tag"),
    stall_seconds: z.number().min(0.1).max(600).optional(),
    resource_name: providerHostLabelSchema.optional().describe("Azure only"),
    region: providerHostLabelSchema.optional().describe("Bedrock only"),
  })
  .refine(...settingSizeRefinement);

export type ProviderConfig = z.output<typeof providerConfigSchema>;

export const providerFieldsShape = {
  name: recordNameSchema,
  provider: z.enum(providerKinds),
  default_model: modelNameSchema,
  secret_id: idSchema.nullish(),
  api_key: secretValueSchema.optional().describe("Stores the key as a new secret, in place of secret_id"),
  base_url: z.string().trim().max(modelLimits.addressChars).nullish(),
  config: providerConfigSchema.nullish(),
};

export const aiProviderSchema = z.object({
  ...modelRecordShape,
  name: z.string(),
  provider: z.enum(providerKinds),
  default_model: z.string(),
  secret_id: idSchema.nullable(),
  base_url: z.string().optional(),
  config: providerConfigSchema.optional(),
});

export type AiProvider = z.output<typeof aiProviderSchema>;

/** Unsaved provider settings from a form. If `ai_provider_id` is set, omitted fields come from that saved provider. */
export const providerDraftSchema = z
  .strictObject({ ...providerFieldsShape, ai_provider_id: idSchema })
  .omit({ name: true })
  .partial();

export type ProviderDraft = z.output<typeof providerDraftSchema>;

export const defaultModelSchema = z.object({
  source: z.enum(["workspace", "deployment", "none"]),
  ai_provider_id: idSchema.nullable(),
  model: z.string().nullable(),
  /** The model that applies if the Workspace has not chosen one. */
  deployment: z.object({ provider: z.enum(providerKinds), model: z.string() }).nullable(),
});

const providerProblemSchema = z.object({
  code: z.string(),
  message: z.string(),
  field: z.enum(["base_url", "api_key", "default_model"]).nullable().describe("The field to correct, if known"),
});

export type ProviderProblem = z.output<typeof providerProblemSchema>;

export const connectionTestSchema = z.object({
  ok: z.boolean(),
  problem: providerProblemSchema.nullable(),
  failed_step: z.enum(["first_request", "tool_result"]).nullable(),
  warning: z.string().nullable().describe("A limitation of a model that passed"),
  supports_tools: z.boolean().nullable(),
  supports_images: z.boolean().nullable(),
  context_tokens: z.int().nullable().describe("The context window that requests to this model will use"),
  latency_ms: z.int(),
});

export type ConnectionTest = z.output<typeof connectionTestSchema>;

export const modelListSchema = z.object({ models: z.array(z.string()), problem: providerProblemSchema.nullable() });
