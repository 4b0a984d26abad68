import { z } from "zod";
import { agentFieldsShape, agentSchema } from "../agents/schemas.ts";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema } from "../core/schemas.ts";
import { defineReadDefaults, defineWriteDefaults, projectIdShape } from "../panels/conventions.ts";
import {
  aiProviderSchema,
  connectionTestSchema,
  defaultModelSchema,
  modelListSchema,
  modelNameSchema,
  providerDraftSchema,
  providerFieldsShape,
  recordNameSchema,
  secretSchema,
  secretValueSchema,
} from "./schemas.ts";

const defineAdminWriteDefaults = (action: string) => ({ ...defineWriteDefaults(action), role: "admin" }) as const;
const providerCheckDefaults = { owner: "edge", effect: "read", role: "admin", input: providerDraftSchema } as const;

const forceDeleteSchema = z.boolean().default(false).describe("Also delete what depends on it");

export const modelSetupOperations = defineOperations({
  "secret.create": {
    ...defineAdminWriteDefaults("secrets:CreateSecret"),
    summary: "Store a key, encrypted. It is never returned",
    route: "POST /api/v1/secrets",
    status: 201,
    input: z.strictObject({ ...projectIdShape, name: recordNameSchema, value: secretValueSchema }),
    output: secretSchema,
  },
  "secret.list": {
    ...defineReadDefaults("secrets:ListSecrets"),
    role: "admin",
    summary: "List secrets, without their values",
    route: "GET /api/v1/secrets",
    input: z.strictObject(projectIdShape),
    output: z.array(secretSchema),
  },
  "secret.get": {
    ...defineReadDefaults("secrets:GetSecret"),
    role: "admin",
    summary: "Read a secret's name",
    route: "GET /api/v1/secrets/{secret_id}",
    input: z.strictObject({ secret_id: idSchema }),
    output: secretSchema,
  },
  "secret.update": {
    ...defineAdminWriteDefaults("secrets:UpdateSecret"),
    summary: "Rename a secret or replace its value",
    route: "PATCH /api/v1/secrets/{secret_id}",
    input: z.strictObject({
      secret_id: idSchema,
      name: recordNameSchema.optional(),
      value: secretValueSchema.optional(),
    }),
    output: secretSchema,
  },
  "secret.delete": {
    ...defineAdminWriteDefaults("secrets:DeleteSecret"),
    summary: "Delete a secret",
    route: "DELETE /api/v1/secrets/{secret_id}",
    status: 204,
    input: z.strictObject({ secret_id: idSchema, force: forceDeleteSchema }),
    output: noContentSchema,
  },

  "ai_provider.create": {
    ...defineAdminWriteDefaults("ai-providers:CreateAiProvider"),
    summary: "Connect a model provider",
    route: "POST /api/v1/ai-providers",
    status: 201,
    input: z.strictObject({ ...projectIdShape, ...providerFieldsShape }),
    output: aiProviderSchema,
  },
  "ai_provider.list": {
    ...defineReadDefaults("ai-providers:ListAiProviders"),
    summary: "List model providers",
    route: "GET /api/v1/ai-providers",
    input: z.strictObject(projectIdShape),
    output: z.array(aiProviderSchema),
  },
  "ai_provider.get": {
    ...defineReadDefaults("ai-providers:GetAiProvider"),
    summary: "Read a model provider",
    route: "GET /api/v1/ai-providers/{ai_provider_id}",
    input: z.strictObject({ ai_provider_id: idSchema }),
    output: aiProviderSchema,
  },
  "ai_provider.update": {
    ...defineAdminWriteDefaults("ai-providers:UpdateAiProvider"),
    summary: "Change a model provider",
    route: "PATCH /api/v1/ai-providers/{ai_provider_id}",
    input: z.strictObject(providerFieldsShape).partial().extend({ ai_provider_id: idSchema }),
    output: aiProviderSchema,
  },
  "ai_provider.delete": {
    ...defineAdminWriteDefaults("ai-providers:DeleteAiProvider"),
    summary: "Delete a model provider",
    route: "DELETE /api/v1/ai-providers/{ai_provider_id}",
    status: 204,
    input: z.strictObject({ ai_provider_id: idSchema, force: forceDeleteSchema }),
    output: noContentSchema,
  },

  "agent.create": {
    ...defineAdminWriteDefaults("agents:CreateAgent"),
    summary: "Define an Agent",
    route: "POST /api/v1/agents",
    status: 201,
    input: z.strictObject({ ...projectIdShape, ...agentFieldsShape }),
    output: agentSchema,
  },
  "agent.list": {
    ...defineReadDefaults("agents:ListAgents"),
    summary: "List Agents, newest first",
    route: "GET /api/v1/agents",
    input: z.strictObject(projectIdShape),
    output: z.array(agentSchema),
  },
  "agent.get": {
    ...defineReadDefaults("agents:GetAgent"),
    summary: "Read an Agent",
    route: "GET /api/v1/agents/{agent_id}",
    input: z.strictObject({ agent_id: idSchema }),
    output: agentSchema,
  },
  "agent.update": {
    ...defineAdminWriteDefaults("agents:UpdateAgent"),
    summary: "Change the given fields of an Agent",
    route: ["PUT /api/v1/agents/{agent_id}", "PATCH /api/v1/agents/{agent_id}"],
    input: z.strictObject(agentFieldsShape).partial().extend({ agent_id: idSchema }),
    output: agentSchema,
  },
  "agent.delete": {
    ...defineAdminWriteDefaults("agents:DeleteAgent"),
    summary: "Delete an Agent",
    route: "DELETE /api/v1/agents/{agent_id}",
    status: 204,
    input: z.strictObject({ agent_id: idSchema, force: forceDeleteSchema }),
    output: noContentSchema,
  },
});

export const modelConnectionOperations = defineOperations({
  "default_model.get": {
    owner: "workspace",
    effect: "read",
    summary: "Read which model answers in this Workspace",
    route: "GET W/default-model",
    input: emptyInputSchema,
    output: defaultModelSchema,
  },
  "default_model.set": {
    owner: "workspace",
    effect: "write",
    role: "admin",
    summary: "Choose the Workspace's model; null returns to the deployment's",
    route: "PUT W/default-model",
    input: z.strictObject({ ai_provider_id: idSchema.nullable(), model: modelNameSchema.nullish() }),
    output: defaultModelSchema,
  },
  "ai_provider.test": {
    ...providerCheckDefaults,
    summary: "Make a two-step tool call to a provider, saved or not, and say what is wrong",
    route: "POST W/provider-checks/connection",
    output: connectionTestSchema,
  },
  "ai_provider.model.list": {
    ...providerCheckDefaults,
    summary: "Ask a provider, saved or not, which models it has",
    route: "POST W/provider-checks/models",
    output: modelListSchema,
  },
});
