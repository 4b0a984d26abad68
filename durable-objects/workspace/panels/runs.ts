import { and, eq, gt, isNull } from "drizzle-orm";
import type { Caller } from "../../../shared/api/core/caller.ts";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { hasScope } from "../../../shared/api/core/permission.ts";
import { getOperation } from "../../../shared/api/operations.ts";
import type { RunPlacement, RunRequest, RunStartInput, StartedRun } from "../../../shared/api/panels/rpc.ts";
import { type PanelTemplateName, panelTemplateNames } from "../../../shared/api/panels/templates.ts";
import { getPanelRunStub, runConfigKeyMapping } from "../../../shared/server/panels/runs.ts";
import { createKeyMapping } from "../../../shared/utilities/key-mapping.ts";
import type { Actor } from "../../actor/actor.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import {
  requireProjectAccess,
  requireProjectWriteAccess,
  requireWritableRow,
  resolveTargetProjectId,
} from "../access/scope.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { authorizeOperation, buildMemberKey } from "../execute.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { requireCredits } from "../team/billing.ts";
import { buildRunConfig } from "./config.ts";
import {
  publishDiscussionInvalidation,
  requireReadableDiscussion,
  requireWritableDiscussion,
  toPanel,
} from "./discussions.ts";
import { eraseDeletedRunsJob, eraseRuns } from "./erasure.ts";
import { createPanelFromTemplate, ensureTemplateDiscussion, resolveDiscussion } from "./private-runs.ts";
import { findRowById } from "./records.ts";
import { type DiscussionRow, discussions, discussionTools, type PanelRunRow, panelRuns } from "./schema.ts";

type StoredRunStartInput = Omit<RunStartInput, "config"> & { config: object };

const startInputKeyMapping = createKeyMapping<StoredRunStartInput>({ config: "cast" });

const toStoredStartInput = (input: RunStartInput) =>
  startInputKeyMapping.toStored({ ...input, config: runConfigKeyMapping.toStored(input.config) });

function fromStoredStartInput(storedInput: object): RunStartInput {
  const input = startInputKeyMapping.fromStored(storedInput);
  return { ...input, config: runConfigKeyMapping.fromStored(input.config) };
}

/** The payload's `order` is the stored form of a `RunStartInput`. */
const startRunJob = defineOutboxJob<WorkspaceActor, { id: string; order: object }>(
  "run.start",
  async ({ env, name }, { id, order: storedInput }) =>
    void (await getPanelRunStub(env, { workspaceId: name, runId: id }).start(fromStoredStartInput(storedInput))),
);

const publishRunJob = defineOutboxJob<WorkspaceActor, { id: string; placement: RunPlacement }>(
  "run.publish",
  async ({ env, name }, { id, placement }) =>
    void (await getPanelRunStub(env, { workspaceId: name, runId: id }).publish(placement)),
);

const createRunUnavailableError = () =>
  new RequestError("unavailable", "The run is saved, but cannot be reached yet.", { retryAfter: 2 });

export function findPanelRun({ db }: Actor, id: string): PanelRunRow | undefined {
  const row = db.select().from(panelRuns).where(eq(panelRuns.id, id)).get();
  return row?.isPendingDeletion ? undefined : row;
}

/** A private run belongs to its owner's conversation, so access to it requires the `assign:discuss` scope. */
function authorizeRunAccess(workspace: WorkspaceActor, caller: Caller, operation: string, id: string) {
  const context = authorizeOperation(workspace, operation, caller);
  const row = findPanelRun(workspace, id);
  const hasDiscussScope = hasScope(caller.grant, "assign:discuss");
  const isHidden = row?.ownerId && (row.ownerId !== caller.membershipId || !hasDiscussScope);
  const run = requireFound(isHidden ? undefined : row, "The run");
  const requireAccess = getOperation(operation).effect === "write" ? requireProjectWriteAccess : requireProjectAccess;
  if (run.projectId && !run.ownerId) requireAccess(context, run.projectId);
  return { context, run };
}

/** Increments the discussion's `runCount` and returns the new run's position in it. */
function allocateRunPosition(workspace: Actor, { id, projectId, runCount }: DiscussionRow): RunPlacement {
  const position = runCount + 1;
  workspace.db.update(discussions).set({ runCount: position }).where(eq(discussions.id, id)).run();
  publishDiscussionInvalidation(workspace, { id, projectId });
  return { discussionId: id, projectId, position };
}

function resolveRunSource(context: WorkspaceContext, { source }: RunRequest): DiscussionRow | PanelTemplateName {
  if ("discussionId" in source) return requireWritableDiscussion(context, source.discussionId);
  if ("convene" in source) {
    return panelTemplateNames.find((name) => name === source.convene) ?? resolveDiscussion(context, source.convene);
  }
  const tool = requireWritableRow(context, findRowById(context, discussionTools, source.toolId), "The tool");
  return requireWritableDiscussion(context, tool.discussionId);
}

function admitRun(context: WorkspaceContext, request: RunRequest): StartedRun {
  const { member } = context;
  const source = resolveRunSource(context, request);
  const [discussion, template] = typeof source === "string" ? [null, source] : [source, null];
  requireCredits(context);
  const panel = typeof source === "string" ? createPanelFromTemplate(context, source) : toPanel(source);
  const ownerId = "convene" in request.source ? member.id : null;
  const placement =
    discussion &&
    (ownerId
      ? { discussionId: discussion.id, projectId: discussion.projectId, position: null }
      : allocateRunPosition(context, discussion));
  const createdAt = context.now();
  const id = createId("drn", createdAt);
  context.db
    .insert(panelRuns)
    .values({ id, ...placement, template, ownerId })
    .run();
  const runInput: RunStartInput = {
    name: panel.name,
    topic: request.topic,
    config: buildRunConfig(context, panel),
    placement,
    startedBy: { user_id: member.userId ?? member.id, username: member.name, membership_id: member.id },
    generationId: ("generationId" in request.source && request.source.generationId) || null,
    createdAt,
  };
  startRunJob.enqueue(context, id, { id, order: toStoredStartInput(runInput) });
  return { id, name: panel.name };
}

export const panelRunFeature = defineWorkspaceFeature({
  jobs: [startRunJob, publishRunJob, eraseDeletedRunsJob],
  calls: {
    startRun: disableAutoTransaction<WorkspaceCallHandlers["startRun"]>(async (workspace, request) => {
      const { caller, operation, source, topic, key } = request;
      authorizeOperation(workspace, operation, caller);
      // Every operation that starts a run also requires the `discussion_run.create` permission.
      const context = authorizeOperation(workspace, "discussion_run.create", caller);
      const startedRun = runIdempotently(
        workspace,
        buildMemberKey(caller.membershipId, key),
        [operation, source, topic],
        () => admitRun(context, request),
      );
      authorizeRunAccess(workspace, caller, "discussion_run.create", startedRun.id);
      if (!(await startRunJob.flush(workspace, startedRun.id))) throw createRunUnavailableError();
      return startedRun;
    }),

    authorizeRun: disableAutoTransaction<WorkspaceCallHandlers["authorizeRun"]>(
      (workspace, { caller, operation, runId }) => {
        authorizeRunAccess(workspace, caller, operation, runId);
        return null;
      },
    ),

    checkRunViewers: disableAutoTransaction<WorkspaceCallHandlers["checkRunViewers"]>((workspace, { runId, callers }) =>
      callers.map((caller) => {
        try {
          return Boolean(authorizeRunAccess(workspace, caller, "discussion_run.watch", runId));
        } catch (error) {
          if (error instanceof RequestError) return false;
          throw error;
        }
      }),
    ),

    countRuns: disableAutoTransaction<WorkspaceCallHandlers["countRuns"]>(
      (workspace, { caller, operation, discussionId }) =>
        requireReadableDiscussion(authorizeOperation(workspace, operation, caller), discussionId).runCount,
    ),

    resolveRunConfig(workspace, { caller, operation, runId }) {
      const { context, run } = authorizeRunAccess(workspace, caller, operation, runId);
      requireCredits(workspace);
      const { template, discussionId } = run;
      return buildRunConfig(
        workspace,
        template
          ? createPanelFromTemplate(workspace, template)
          : toPanel(requireWritableDiscussion(context, discussionId ?? "")),
      );
    },

    publishRun: disableAutoTransaction<WorkspaceCallHandlers["publishRun"]>(
      async (workspace, { caller, operation, runId: id, projectId }) => {
        workspace.transaction(() => {
          const { context, run } = authorizeRunAccess(workspace, caller, operation, id);
          if (projectId && run.projectId && projectId !== run.projectId) {
            throw new RequestError("conflict", "This run belongs to its panel's Project.");
          }
          if (!run.ownerId) return;
          const discussion = run.template
            ? ensureTemplateDiscussion(workspace, resolveTargetProjectId(context, projectId), run.template)
            : requireWritableDiscussion(context, run.discussionId ?? "");
          const placement = allocateRunPosition(workspace, discussion);
          workspace.db
            .update(panelRuns)
            .set({ ...placement, ownerId: null, template: null })
            .where(eq(panelRuns.id, id))
            .run();
          publishRunJob.enqueue(workspace, id, { id, placement });
        });
        if (!(await publishRunJob.flush(workspace, id))) throw createRunUnavailableError();
        return null;
      },
    ),

    listSharedRuns: ({ db }, { after, limit }) =>
      db
        .select({ id: panelRuns.id })
        .from(panelRuns)
        .where(and(gt(panelRuns.id, after), isNull(panelRuns.ownerId), eq(panelRuns.isPendingDeletion, false)))
        .orderBy(panelRuns.id)
        .limit(limit)
        .all()
        .map(({ id }) => id),

    getRunPlacements: (workspace, { runIds }) =>
      runIds.map((id) => {
        const { discussionId, projectId, position, persistedAttempt } = findPanelRun(workspace, id) ?? {};
        if (!discussionId || !projectId || !position) return null;
        return { placement: { discussionId, projectId, position }, attempt: persistedAttempt ?? 0 };
      }),
  },
  listeners: [
    { "member.removed": (workspace, { membershipId }) => eraseRuns(workspace, eq(panelRuns.ownerId, membershipId)) },
  ],
});
