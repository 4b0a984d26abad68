import { integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AgentPermissions, AgentRecord } from "../../../shared/api/agents/schemas.ts";
import { providerKinds } from "../../../shared/api/models/config.ts";
import type { ProviderConfig } from "../../../shared/api/models/schemas.ts";

const createRecordColumns = () => ({
  id: text("id").primaryKey(),
  projectId: text("project_id"),
  createdAt: integer("created_at").notNull(),
  updatedAt: integer("updated_at").notNull(),
});

export const secrets = sqliteTable("secrets", {
  ...createRecordColumns(),
  name: text("name").notNull(),
  encryptedValue: text("sealed_value").notNull(),
  /** True if created from a provider's `api_key`. Such a secret is deleted when no provider uses it. */
  implicit: integer("implicit", { mode: "boolean" }).notNull().default(false),
});

export const providers = sqliteTable("ai_providers", {
  ...createRecordColumns(),
  name: text("name").notNull(),
  kind: text("kind", { enum: providerKinds }).notNull(),
  defaultModel: text("default_model").notNull(),
  secretId: text("secret_id"),
  baseUrl: text("base_url"),
  config: text("config", { mode: "json" }).$type<ProviderConfig>(),
});

export const agents = sqliteTable("agents", {
  ...createRecordColumns(),
  name: text("name"),
  instructions: text("instructions"),
  /** Null selects the Workspace's default provider. */
  providerId: text("provider_id"),
  model: text("model"),
  temperature: real("temperature"),
  status: text("status", { enum: ["active", "paused"] })
    .notNull()
    .default("active"),
  permissions: text("permissions", { mode: "json" }).$type<AgentPermissions>().notNull(),
  toolIds: text("tool_ids", { mode: "json" }).$type<string[]>(),
  activeToolIds: text("active_tool_ids", { mode: "json" }).$type<string[]>(),
  maxSteps: integer("max_steps").notNull(),
  toolChoice: text("tool_choice", { mode: "json" }).$type<AgentRecord["tool_choice"]>(),
  stepRules: text("step_rules", { mode: "json" }).$type<AgentRecord["step_rules"]>(),
  maxContextMessages: integer("max_context_messages"),
});

export type SecretRow = typeof secrets.$inferSelect;
export type ProviderRow = typeof providers.$inferSelect;
export type AgentRow = typeof agents.$inferSelect;
