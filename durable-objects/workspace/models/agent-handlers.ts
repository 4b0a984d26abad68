import { eq } from "drizzle-orm";
import { type AgentRecord, agentPermissionsSchema } from "../../../shared/api/agents/schemas.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { listVisibleAgents, requireAgent } from "./agents.ts";
import { deleteAgent } from "./deletion.ts";
import { createBaseModelRecord, filterVisibleRecords, requireEditableRecord, toBaseRecordResponse } from "./records.ts";
import { requireProviderConfig } from "./resolve.ts";
import { type AgentRow, agents } from "./schema.ts";

const DEFAULT_MAX_STEPS = 20;

const toAgentResponse = (agent: AgentRow): AgentRecord => ({
  ...toBaseRecordResponse(agent),
  ai_provider_id: agent.providerId,
  name: agent.name,
  instructions: agent.instructions,
  model: agent.model,
  temperature: agent.temperature,
  status: agent.status,
  permissions: agent.permissions,
  tool_ids: agent.toolIds,
  active_tool_ids: agent.activeToolIds,
  max_steps: agent.maxSteps,
  tool_choice: agent.toolChoice,
  step_rules: agent.stepRules,
  max_context_messages: agent.maxContextMessages,
  tools: null,
  stop_conditions: null,
  boundary_policy: null,
  knowledge_config: null,
  output_schema: null,
  single_session_per_actor: false,
});

/** An omitted field maps to undefined, which leaves its column unchanged. */
function toAgentColumns(context: WorkspaceContext, fields: Omit<OperationInput<"agent.update">, "agent_id">) {
  if (fields.ai_provider_id) requireProviderConfig(context, fields.ai_provider_id);
  return {
    providerId: fields.ai_provider_id,
    name: fields.name,
    instructions: fields.instructions,
    model: fields.model,
    temperature: fields.temperature,
    status: fields.status,
    permissions: fields.permissions,
    toolIds: fields.tool_ids,
    activeToolIds: fields.active_tool_ids,
    maxSteps: fields.max_steps === null ? DEFAULT_MAX_STEPS : fields.max_steps,
    toolChoice: fields.tool_choice,
    stepRules: fields.step_rules,
    maxContextMessages: fields.max_context_messages,
  };
}

export const agentsFeature = defineWorkspaceFeature({
  handlers: {
    "agent.create"(context, fields) {
      const record = createBaseModelRecord(context, agents, "agent", fields.project_id);
      const {
        maxSteps = DEFAULT_MAX_STEPS,
        permissions = agentPermissionsSchema.parse({}),
        ...otherColumns
      } = toAgentColumns(context, fields);
      const row = { ...record, ...otherColumns, maxSteps, permissions };
      publishInvalidation(context, "agents");
      return toAgentResponse(context.db.insert(agents).values(row).returning().get());
    },
    "agent.list": (context, { project_id }) =>
      filterVisibleRecords(context, listVisibleAgents(context), project_id).map(toAgentResponse),
    "agent.get": (context, { agent_id }) => toAgentResponse(requireAgent(context, agent_id)),
    "agent.update"(context, { agent_id, ...fields }) {
      requireEditableRecord(context, requireAgent(context, agent_id));
      const changes = { ...toAgentColumns(context, fields), updatedAt: context.now() };
      context.db.update(agents).set(changes).where(eq(agents.id, agent_id)).run();
      publishInvalidation(context, "agents");
      return toAgentResponse(requireAgent(context, agent_id));
    },
    "agent.delete"(context, { agent_id, force }) {
      deleteAgent(context, requireEditableRecord(context, requireAgent(context, agent_id)).id, force);
      return null;
    },
  },
});
