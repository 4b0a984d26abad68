import { and, eq, isNotNull } from "drizzle-orm";
import type { TraceTree } from "../../../shared/api/panel-records/schemas.ts";
import { formatNullableTimestamp, formatRowTimestamps, formatTimestamp } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { buildOptionalCondition } from "../../sql/conditions.ts";
import { buildVisibleProjectCondition } from "../access/projects.ts";
import { buildProjectFilter, requireReadableRow } from "../access/scope.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { countPanelRows, findRowById, getListTotal, listNewestRows, toOffsetPage } from "./records.ts";
import { type TraceRow, traces } from "./schema.ts";

/** Bounds the response, because a caller can chain any number of generations under one root. */
const MAX_TRACES_PER_TREE = 500;

export const findGenerationTrace = ({ db }: Actor, generationId: string) =>
  db.select().from(traces).where(eq(traces.generationId, generationId)).get();

export const getTraceParentIds = (parent: TraceRow | undefined) => ({
  parentId: parent?.id ?? null,
  rootId: parent?.rootId ?? parent?.id ?? null,
});

const toTraceResponse = (row: TraceRow) => ({
  id: row.id,
  project_id: row.projectId,
  agent_id: row.agentId,
  run_id: row.runId,
  file_id: null,
  step_count: row.steps.length,
  steps: row.steps,
  parent_trace_id: row.parentId,
  root_trace_id: row.rootId,
  error: row.error,
  created_at: formatTimestamp(row.createdAt),
});

function toGenerationResponse(row: TraceRow) {
  const updatedAt = row.completedAt ?? row.createdAt;
  return {
    id: row.generationId ?? "",
    project_id: row.projectId,
    agent_id: row.agentId ?? "",
    trace_id: row.id,
    initiator_generation_id: null,
    started_by_principal_type: "user" as const,
    started_by_principal_id: row.startedBy ?? "",
    status: row.status,
    started_at: formatTimestamp(row.createdAt),
    completed_at: formatNullableTimestamp(row.completedAt),
    last_activity_at: formatTimestamp(updatedAt),
    stop_reason: row.stopReason,
    error: row.error,
    metadata: null,
    ...formatRowTimestamps({ ...row, updatedAt }),
  };
}

export const traceFeature = defineWorkspaceFeature({
  handlers: {
    "trace.list"(context, { project_id, ...page }) {
      const rows = listNewestRows(context, traces, buildProjectFilter(context, traces.projectId, project_id), page);
      return toOffsetPage(rows.map(toTraceResponse), getListTotal(context, "traces", project_id), page);
    },

    "trace.get": (context, { trace_id }) =>
      toTraceResponse(requireReadableRow(context, findRowById(context, traces, trace_id), "The trace")),

    "trace.tree"(context, { trace_id, include }) {
      const requestedTrace = requireReadableRow(context, findRowById(context, traces, trace_id), "The trace");
      const rootId = requestedTrace.rootId ?? requestedTrace.id;
      const listVisibleTraces = (column: typeof traces.id | typeof traces.rootId) =>
        context.db
          .select()
          .from(traces)
          .where(and(eq(column, rootId), buildVisibleProjectCondition(context, traces.projectId)))
          .limit(MAX_TRACES_PER_TREE)
          .all();
      const childrenByParentId = Map.groupBy(listVisibleTraces(traces.rootId), (row) => row.parentId);
      const shouldIncludeGenerations = include?.split(",").includes("generations");
      const toTree = (row: TraceRow): TraceTree => ({
        ...toTraceResponse(row),
        generations: shouldIncludeGenerations ? (row.generationId ? [toGenerationResponse(row)] : []) : undefined,
        children: childrenByParentId.get(row.id)?.map(toTree) ?? [],
      });
      return toTree(listVisibleTraces(traces.id)[0] ?? requestedTrace);
    },

    "generation.list"(context, { project_id, agent_id, trace_id, status, ...page }) {
      const filter = and(
        buildOptionalCondition(agent_id, (id) => eq(traces.agentId, id)),
        buildOptionalCondition(trace_id, (id) => eq(traces.id, id)),
        buildOptionalCondition(status, (value) => eq(traces.status, value)),
      );
      const where = and(
        isNotNull(traces.generationId),
        buildProjectFilter(context, traces.projectId, project_id),
        filter,
      );
      const total = filter ? countPanelRows(context, traces, where) : getListTotal(context, "generations", project_id);
      return toOffsetPage(listNewestRows(context, traces, where, page).map(toGenerationResponse), total, page);
    },

    "generation.get": (context, { generation_id }) =>
      toGenerationResponse(requireReadableRow(context, findGenerationTrace(context, generation_id), "The generation")),
  },
});
