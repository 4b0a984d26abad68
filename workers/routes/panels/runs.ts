import { createId } from "../../../shared/api/core/ids.ts";
import type { OperationName } from "../../../shared/api/operations.ts";
import { formatRunAsMarkdown } from "../../../shared/api/panels/formatting.ts";
import { listIndexedRuns } from "../../../shared/server/directory/panels/runs.ts";
import { buildRunObjectName, getPanelRunStub, waitForPanelRunEnd } from "../../../shared/server/panels/runs.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { openObjectSocket } from "../../auth/sockets.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";

/** Generates a key if the caller sent none, so that a retried call between objects is still idempotent. */
const resolveIdempotencyKey = ({ idempotencyKey }: MemberContext) => idempotencyKey ?? createId("key");

async function getAuthorizedRunStub({ env, caller }: MemberContext, operation: OperationName, runId: string) {
  await getWorkspaceStub(env, caller.workspaceId).authorizeRun({ caller, operation, runId });
  return getPanelRunStub(env, { ...caller, runId });
}

function respondWithRun({ env, caller, reply }: MemberContext, runId: string, isBackground: boolean) {
  if (!isBackground) return waitForPanelRunEnd(env, { ...caller, runId });
  reply.status = 202;
  reply.headers.set("Location", `/api/v1/discussions/runs/${runId}`);
  return getPanelRunStub(env, { ...caller, runId }).read(null);
}

export const panelRunHandlers = defineEdgeHandlers({
  async "discussion_run.create"(context, { discussion_id, topic, background: isBackground }) {
    const { env, caller } = context;
    const { id } = await getWorkspaceStub(env, caller.workspaceId).startRun({
      caller,
      operation: "discussion_run.create",
      source: { discussionId: discussion_id },
      topic,
      key: resolveIdempotencyKey(context),
    });
    return respondWithRun(context, id, isBackground);
  },

  async "tool.call"(context, { tool_id, input: { topic } }) {
    const { env, caller } = context;
    const request = {
      caller,
      operation: "tool.call",
      source: { toolId: tool_id },
      topic,
      key: resolveIdempotencyKey(context),
    };
    const { id } = await getWorkspaceStub(env, caller.workspaceId).startRun(request);
    return { outcome: (await waitForPanelRunEnd(env, { ...caller, runId: id })).outcome ?? "", run_id: id };
  },

  async "discussion_run.list"({ env, caller }, { discussion_id: discussionId, limit, offset }) {
    const { workspaceId } = caller;
    const total = await getWorkspaceStub(env, workspaceId).countRuns({
      caller,
      operation: "discussion_run.list",
      discussionId,
    });
    return {
      data: await listIndexedRuns(env, { workspaceId, discussionId, position: total - offset }, limit),
      total,
      limit,
      offset,
    };
  },

  "discussion_run.get": async (context, { run_id }) =>
    (await getAuthorizedRunStub(context, "discussion_run.get", run_id)).read(null),

  async "discussion_run.export"(context, { run_id }) {
    const run = await (await getAuthorizedRunStub(context, "discussion_run.export", run_id)).read(null);
    return new Response(formatRunAsMarkdown(run), {
      headers: {
        "Content-Type": "text/markdown; charset=utf-8",
        "Content-Disposition": `attachment; filename="${run.id}.md"`,
      },
    });
  },

  async "discussion_run.watch"(context, { run_id, after }) {
    await getAuthorizedRunStub(context, "discussion_run.watch", run_id);
    return openObjectSocket(context, "DISCUSSION_RUN", buildRunObjectName({ ...context.caller, runId: run_id }), {
      after,
    });
  },

  "discussion_run.cancel": async (context, { run_id }) =>
    (await getAuthorizedRunStub(context, "discussion_run.cancel", run_id)).cancel(null),

  async "discussion_run.retry"(context, { run_id: runId, only: retryTarget, background: isBackground }) {
    const { env, caller } = context;
    const config = await getWorkspaceStub(env, caller.workspaceId).resolveRunConfig({
      caller,
      operation: "discussion_run.retry",
      runId,
    });
    await getPanelRunStub(env, { ...caller, runId }).retry({
      retryTarget,
      config,
      key: `${caller.membershipId} ${resolveIdempotencyKey(context)}`,
    });
    return respondWithRun(context, runId, isBackground);
  },

  async "discussion_run.publish"({ env, caller }, { run_id: runId, project_id: projectId }) {
    await getWorkspaceStub(env, caller.workspaceId).publishRun({
      caller,
      operation: "discussion_run.publish",
      runId,
      projectId,
    });
    return getPanelRunStub(env, { ...caller, runId }).read(null);
  },
});
