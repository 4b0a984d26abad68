import { eq } from "drizzle-orm";
import { createInvalidRequestError, createNotFoundError } from "../../../shared/api/core/errors.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import type { DiscussionTool } from "../../../shared/api/panel-records/schemas.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import { formatRowTimestamps } from "../../../shared/utilities/time.ts";
import { buildProjectFilter, requireReadableRow, requireWritableRow, resolveTargetProjectId } from "../access/scope.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { createBasePanelRecord, findRowById, listNewestRows, requireRowCapacity } from "./records.ts";
import { type DiscussionToolRow, discussions, discussionTools } from "./schema.ts";

export const toDiscussionTool = (row: DiscussionToolRow): DiscussionTool => ({
  id: row.id,
  project_id: row.projectId,
  name: row.name,
  type: "discussion",
  description: row.description,
  parameters: row.parameters,
  discussion_id: row.discussionId,
  discussion: { discussion_id: row.discussionId },
  ...formatRowTimestamps(row),
});

/** Returns the validated discussion id from `discussion_id` or `discussion.discussion_id`. */
function resolveDiscussionId(
  context: WorkspaceContext,
  projectId: string,
  input: Omit<OperationInput<"tool.update">, "tool_id">,
) {
  const nestedId = input.discussion?.discussion_id;
  const id = input.discussion_id ?? nestedId;
  if (nestedId && nestedId !== id)
    throw createInvalidRequestError("discussion_id and discussion.discussion_id differ.");
  if (id && findRowById(context, discussions, id)?.projectId !== projectId) throw createNotFoundError("The discussion");
  return id;
}

export const discussionToolFeature = defineWorkspaceFeature({
  handlers: {
    "tool.create"(context, input) {
      const { name, description, parameters } = input;
      const projectId = resolveTargetProjectId(context, input.project_id);
      const discussionId = resolveDiscussionId(context, projectId, input);
      if (!discussionId) throw createInvalidRequestError("discussion_id: Required");
      requireRowCapacity(context, discussionTools, panelLimits.tools, "tools");
      const row = { ...createBasePanelRecord(context, "tool", projectId), name, description, parameters, discussionId };
      return toDiscussionTool(context.db.insert(discussionTools).values(row).returning().get());
    },

    "tool.list"(context, { project_id }) {
      const where = buildProjectFilter(context, discussionTools.projectId, project_id);
      return listNewestRows(context, discussionTools, where, { limit: panelLimits.tools, offset: 0 }).map(
        toDiscussionTool,
      );
    },

    "tool.get": (context, { tool_id }) =>
      toDiscussionTool(requireReadableRow(context, findRowById(context, discussionTools, tool_id), "The tool")),

    "tool.update"(context, input) {
      const { name, description, parameters } = input;
      const { id, projectId } = requireWritableRow(
        context,
        findRowById(context, discussionTools, input.tool_id),
        "The tool",
      );
      const discussionId = resolveDiscussionId(context, projectId, input);
      const changes = { name, description, parameters, discussionId, updatedAt: context.now() };
      return toDiscussionTool(
        context.db.update(discussionTools).set(changes).where(eq(discussionTools.id, id)).returning().get(),
      );
    },

    "tool.delete"(context, { tool_id }) {
      requireWritableRow(context, findRowById(context, discussionTools, tool_id), "The tool");
      context.db.delete(discussionTools).where(eq(discussionTools.id, tool_id)).run();
      return null;
    },
  },
});
