import { desc, eq } from "drizzle-orm";
import type { AccessGrant } from "../../../shared/api/core/caller.ts";
import { requireFound } from "../../../shared/api/core/errors.ts";
import type { Admission } from "../../../shared/api/discuss/rpc.ts";
import type { ModelConfig } from "../../../shared/api/models/config.ts";
import type { Actor } from "../../actor/actor.ts";
import { getProjectRole } from "../access/projects.ts";
import { requireProjectAccess } from "../access/scope.ts";
import type { WorkspaceContext } from "../context.ts";
import { resolveModel } from "./resolve.ts";
import { type AgentRow, agents } from "./schema.ts";

export const getAgentName = (agent: AgentRow) => agent.name ?? "Agent";

const findAgentRow = (workspace: Actor, id: string) =>
  workspace.db.select().from(agents).where(eq(agents.id, id)).get();

const isAgentVisible = (context: WorkspaceContext, { projectId }: AgentRow) =>
  !projectId || getProjectRole(context, projectId);

export function findAgent(context: WorkspaceContext, id: string): AgentRow | undefined {
  const agent = findAgentRow(context, id);
  return agent && isAgentVisible(context, agent) ? agent : undefined;
}

export function requireAgent(context: WorkspaceContext, id: string): AgentRow {
  const agent = requireFound(findAgentRow(context, id), "That Agent");
  if (agent.projectId) requireProjectAccess(context, agent.projectId);
  return agent;
}

/** Lists the Agents that the caller can see, newest first. */
export const listVisibleAgents = (context: WorkspaceContext): AgentRow[] =>
  context.db
    .select()
    .from(agents)
    .orderBy(desc(agents.createdAt), desc(agents.id))
    .all()
    .filter((agent) => isAgentVisible(context, agent));

/** Returns active Agents whose name has a word that starts with `query`. */
export function suggestAgents(context: WorkspaceContext, query: string, limit: number): { id: string; name: string }[] {
  const wordPrefix = ` ${query.toLowerCase()}`;
  return listVisibleAgents(context)
    .filter(({ name, status }) => status === "active" && name && ` ${name.toLowerCase()}`.includes(wordPrefix))
    .slice(0, limit)
    .map((agent) => ({ id: agent.id, name: getAgentName(agent) }));
}

export const resolveAgentModel = (workspace: Actor, { providerId, model }: AgentRow): ModelConfig | null =>
  resolveModel(workspace, { providerId, model });

/**
 * Tool calls run as the member under this grant, so an Agent has the intersection of its own and the member's
 * permissions.
 */
const buildAgentGrant = ({ permissions }: AgentRow): AccessGrant => ({
  scopes: [`assign:${permissions.access}`, "assign:discuss"],
  projectIds: permissions.project_ids ?? undefined,
  operations: permissions.operations ?? undefined,
});

interface ResolvedAgent {
  agent: NonNullable<Admission["agent"]>;
  model: ModelConfig;
}

/**
 * Returns the Agent `agentId` with its model, or the reason that it is unavailable. Never falls back to another Agent.
 */
export function resolveTurnAgent(
  context: WorkspaceContext,
  agentId: string,
): ResolvedAgent | { unavailableReason: string } {
  const agent = findAgent(context, agentId);
  if (!agent)
    return { unavailableReason: "That Agent is unavailable: it no longer exists, or you have no access to it." };
  const name = getAgentName(agent);
  if (agent.status === "paused") return { unavailableReason: `${name} is unavailable: an admin has paused it.` };
  const model = resolveAgentModel(context, agent);
  if (!model) return { unavailableReason: `${name} is unavailable: it has no model connected.` };
  const { id, instructions, temperature } = agent;
  return {
    agent: {
      id,
      name,
      instructions: instructions ?? "",
      grant: buildAgentGrant(agent),
      temperature: temperature ?? undefined,
    },
    model,
  };
}
