import { eq, sql } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import type { Panel, PanelDiscussion } from "../../../shared/api/panels/schemas.ts";
import { hashCanonicalJson } from "../../../shared/server/platform/crypto.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { formatRowTimestamps } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { buildProjectFilter, requireReadableRow, requireWritableRow, resolveTargetProjectId } from "../access/scope.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { applyPanelInput, listTemplateWarnings, validatePanelInput } from "./config.ts";
import { eraseRuns } from "./erasure.ts";
import {
  countPanelRows,
  createBasePanelRecord,
  findRowById,
  listNewestRows,
  requireRowCapacity,
  toOffsetPage,
} from "./records.ts";
import { type DiscussionRow, discussions, panelRuns } from "./schema.ts";

export const toPanel = ({ name, panel }: DiscussionRow): Panel => ({ name, ...panel });

const toDiscussionResponse = (row: DiscussionRow): PanelDiscussion => ({
  id: row.id,
  project_id: row.projectId,
  ...toPanel(row),
  template_warnings: listTemplateWarnings(toPanel(row)),
  run_count: row.runCount,
  ...formatRowTimestamps(row),
});

export const requireReadableDiscussion = (context: WorkspaceContext, id: string) =>
  requireReadableRow(context, findRowById(context, discussions, id), "The discussion");

export const requireWritableDiscussion = (context: WorkspaceContext, id: string) =>
  requireWritableRow(context, findRowById(context, discussions, id), "The discussion");

export const publishDiscussionInvalidation = (
  workspace: Actor,
  { id, projectId }: Pick<DiscussionRow, "id" | "projectId">,
) => publishInvalidation(workspace, "discussions", { id, projectId });

export function insertDiscussion(workspace: Actor, projectId: string, { name, ...panel }: Panel): DiscussionRow {
  requireRowCapacity(workspace, discussions, panelLimits.discussions, "discussions");
  const row = { ...createBasePanelRecord(workspace, "disc", projectId), name, panel, runCount: 0 };
  workspace.db.insert(discussions).values(row).run();
  publishDiscussionInvalidation(workspace, row);
  return row;
}

export const discussionFeature = defineWorkspaceFeature({
  handlers: {
    "discussion.create"(context, { project_id, ...input }) {
      const projectId = resolveTargetProjectId(context, project_id);
      validatePanelInput(context, projectId, input);
      return toDiscussionResponse(insertDiscussion(context, projectId, applyPanelInput(context, null, input)));
    },

    "discussion.list"(context, { project_id, ...page }) {
      const where = buildProjectFilter(context, discussions.projectId, project_id);
      return toOffsetPage(
        listNewestRows(context, discussions, where, page).map(toDiscussionResponse),
        countPanelRows(context, discussions, where),
        page,
      );
    },

    "discussion.get": (context, { discussion_id }) =>
      toDiscussionResponse(requireReadableDiscussion(context, discussion_id)),

    "discussion.update"(context, { discussion_id, ...input }) {
      const before = requireWritableDiscussion(context, discussion_id);
      validatePanelInput(context, before.projectId, input);
      const { name, ...panel } = applyPanelInput(context, toPanel(before), input);
      if (hashCanonicalJson({ name, ...panel }) === hashCanonicalJson(toPanel(before)))
        return toDiscussionResponse(before);
      const changes = { name, panel, updatedAt: context.now() };
      context.db.update(discussions).set(changes).where(eq(discussions.id, before.id)).run();
      publishDiscussionInvalidation(context, before);
      return toDiscussionResponse({ ...before, ...changes });
    },

    "discussion.delete"(context, { discussion_id }) {
      const row = requireWritableDiscussion(context, discussion_id);
      context.db.delete(discussions).where(eq(discussions.id, row.id)).run();
      eraseRuns(context, eq(panelRuns.discussionId, row.id));
      publishDiscussionInvalidation(context, row);
      return null;
    },
  },
  listeners: [
    {
      "provider.deleting"(workspace, { providerId, force }) {
        const jsonFragment = `"ai_provider_id":${JSON.stringify(providerId)}`;
        const dependentCount = force
          ? 0
          : countPanelRows(workspace, discussions, sql`instr(${discussions.panel}, ${jsonFragment})`);
        if (dependentCount === 0) return;
        const message = `This provider is used by ${formatCount(dependentCount, "discussion")}.`;
        throw new RequestError("ai_provider_has_dependents", message, { dependentCount });
      },
    },
  ],
});
