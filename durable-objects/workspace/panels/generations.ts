import { eq } from "drizzle-orm";
import { fromTokenUsageView } from "../../../shared/api/billing/schemas.ts";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import { requireProjectWriteAccess, requireReadableRow } from "../access/scope.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { authorizeOperation } from "../execute.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { requireAgent, resolveAgentModel } from "../models/agents.ts";
import type { AgentRow } from "../models/schema.ts";
import { recordUsage, requireCredits } from "../team/billing.ts";
import { findRowById } from "./records.ts";
import { discussionTools, traces } from "./schema.ts";
import { toDiscussionTool } from "./tools.ts";
import { findGenerationTrace, getTraceParentIds } from "./traces.ts";

/**
 * A generation runs inside its HTTP request. This timer marks its trace as failed if the request ends without reporting
 * a result.
 */
const generationTimeoutTimer = defineTimerJob<WorkspaceActor>("generation.abandon", (workspace, _, id) => {
  const error = { code: "interrupted", message: "The request ended before the agent answered." };
  workspace.db
    .update(traces)
    .set({ status: "failed", error, completedAt: workspace.now() })
    .where(eq(traces.generationId, id))
    .run();
});

/**
 * Checks the permissions for the Agent's tools up front so that they cannot fail during the generation. Skips deleted
 * tools.
 */
function resolveAgentTools(context: WorkspaceContext, { toolIds, activeToolIds }: AgentRow) {
  const activeIds = (toolIds ?? []).filter((id) => activeToolIds?.includes(id) ?? true);
  const rows = activeIds.flatMap((id) => findRowById(context, discussionTools, id) ?? []);
  if (rows.length > 0) authorizeOperation(context, "discussion_run.create", context.caller);
  for (const { projectId } of rows) requireProjectWriteAccess(context, projectId);
  return rows.map(toDiscussionTool);
}

export const generationFeature = defineWorkspaceFeature({
  jobs: [generationTimeoutTimer],
  calls: {
    startGeneration(workspace, { caller, id, agentId, parentTraceId }) {
      const context = authorizeOperation(workspace, "agent.generate", caller);
      const agent = requireAgent(context, agentId);
      if (agent.projectId) requireProjectWriteAccess(context, agent.projectId);
      const model = resolveAgentModel(workspace, agent);
      if (agent.status === "paused") throw new RequestError("agent_unavailable", "An admin has paused this agent.");
      if (!model) throw new RequestError("ai_provider_not_found", "This agent has no model connected.");
      const agentTools = resolveAgentTools(context, agent);
      requireCredits(workspace);

      const now = workspace.now();
      const parent = parentTraceId
        ? requireReadableRow(context, findRowById(workspace, traces, parentTraceId), "The trace")
        : undefined;
      const trace =
        findGenerationTrace(workspace, id) ??
        workspace.db
          .insert(traces)
          .values({
            id: createId("trace", now),
            projectId: agent.projectId ?? caller.grant.projectIds?.[0] ?? null,
            ...getTraceParentIds(parent),
            generationId: id,
            agentId,
            startedBy: context.member.userId ?? context.member.id,
            status: "in_progress",
            createdAt: now,
            steps: [],
          })
          .returning()
          .get();
      generationTimeoutTimer.schedule(workspace, id, now + panelLimits.generationMs, null);
      const { instructions, maxSteps, maxContextMessages, toolChoice, stepRules } = agent;
      const settings = { instructions, maxSteps, maxContextMessages, toolChoice, stepRules };
      return {
        id,
        traceId: trace.id,
        model,
        temperature: agent.temperature ?? undefined,
        tools: agentTools,
        ...settings,
      };
    },

    endGeneration(workspace, { id, providerId, steps, stopReason, error }) {
      const trace = findGenerationTrace(workspace, id);
      if (trace?.steps.length) return null;
      const result = {
        status: error ? "failed" : "completed",
        steps,
        stopReason,
        error,
        completedAt: workspace.now(),
      } as const;
      workspace.db.update(traces).set(result).where(eq(traces.generationId, id)).run();
      generationTimeoutTimer.cancel(workspace, id);
      const entries = steps.map(({ model, usage, error: stepError }) => ({
        source: "agent" as const,
        providerId,
        model,
        calls: 1,
        ...fromTokenUsageView(usage),
        failure: stepError?.code,
      }));
      recordUsage(workspace, entries);
      return null;
    },
  },
  listeners: [
    {
      "agent.deleting"({ db }, { agentId, force }) {
        if (force || !db.select({ id: traces.id }).from(traces).where(eq(traces.agentId, agentId)).limit(1).get())
          return;
        throw new RequestError("agent_has_dependents", "This agent has generations. Pass force to delete it anyway.");
      },
    },
  ],
});
