import { z } from "zod";
import { agentPermissionsSchema } from "../../../shared/api/agents/schemas.ts";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { codeEvidenceSchema } from "../../../shared/api/evidence/schemas.ts";
import { DEPLOYMENT_PROVIDER_ID } from "../../../shared/api/models/presets.ts";
import { panelSchema } from "../../../shared/api/panels/schemas.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { buildInCondition } from "../../sql/conditions.ts";
import { findMember } from "../access/members.ts";
import { requireVisibleProject } from "../access/projects.ts";
import { projectMembers, projects } from "../access/schema.ts";
import type { WorkspaceContext } from "../context.ts";
import { storedDefaultModel } from "../models/resolve.ts";
import { agents } from "../models/schema.ts";
import {
  actors,
  discussions,
  discussionTools,
  panelRuns,
  traces,
  transcripts,
  transcriptTurns,
} from "../panels/schema.ts";
import { taskEvidence } from "../work/code-evidence/schema.ts";
import { documents } from "../work/documents/schema.ts";
import { projectLabels, statuses } from "../work/projects/schema.ts";
import { indexComment, indexDocument, indexProject } from "../work/search-entries.ts";
import { findTaskById } from "../work/tasks/find.ts";
import { taskComments, taskRelations, tasks } from "../work/tasks/schema.ts";
import { storeTask } from "../work/tasks/store.ts";
import { defineArchivedTable } from "./archived-table.ts";
import { INSERTION_ORDER } from "./keyset-pagination.ts";
import { importedTasks, pendingProjectRoles } from "./schema.ts";

/** The archive import in progress. The archive's statuses replace the Workspace's initial ones, `replacedStatusIds`. */
export const activeArchiveImport = defineStoredValue<{ archiveId: string; replacedStatusIds: string[] }>(
  "archive.restoring",
);

/** Returns the placeholder member for a person in the archive who has not joined this Workspace. */
function findAbsentMember(context: WorkspaceContext, id: string | null) {
  const member = id ? findMember(context, id) : undefined;
  return member?.removedAt ? member : undefined;
}

const workTables = [
  defineArchivedTable(statuses, {
    restore(context, status, insertRow) {
      const archiveImport = requireFound(activeArchiveImport.get(context), "That import");
      context.db.delete(statuses).where(buildInCondition(statuses.id, archiveImport.replacedStatusIds)).run();
      activeArchiveImport.set(context, { ...archiveImport, replacedStatusIds: [] });
      insertRow(status);
    },
  }),
  defineArchivedTable(projects, {
    restore: (context, project, insertRow) => insertRow(project) && indexProject(context, project),
  }),
  defineArchivedTable(projectMembers, {
    restore(context, row, insertRow) {
      const absentMember = findAbsentMember(context, row.membershipId);
      if (!absentMember) insertRow(row);
      else if (absentMember.email)
        context.db
          .insert(pendingProjectRoles)
          .values({ ...row, email: absentMember.email })
          .onConflictDoNothing()
          .run();
    },
  }),
  defineArchivedTable(pendingProjectRoles),
  defineArchivedTable(projectLabels),
  defineArchivedTable(tasks, {
    sortKey: INSERTION_ORDER,
    storedKeys: { listState: "shelf", listSortKey: "shelfKey" },
    columns: { labels: z.array(z.string()), dueOn: z.iso.date().nullable() },
    restore(context, task) {
      if (findTaskById(context, task.id)) return;
      requireVisibleProject(context, task.projectId);
      const absentMember = findAbsentMember(context, task.assigneeId);
      storeTask(
        context,
        absentMember ? { ...task, assigneeId: null, pendingAssignee: absentMember.email ?? absentMember.name } : task,
      );
    },
  }),
  // An export is not an atomic snapshot, so relations and comments can refer to a Task created after the Tasks were
  // exported.
  defineArchivedTable(taskRelations, {
    restore: (context, row, insertRow) =>
      findTaskById(context, row.sourceId) && findTaskById(context, row.targetId) && insertRow(row),
  }),
  defineArchivedTable(taskComments, {
    restore(context, comment, insertRow) {
      const task = findTaskById(context, comment.taskId);
      if (task && insertRow(comment)) indexComment(context, comment, task.projectId);
    },
  }),
  defineArchivedTable(taskEvidence, { columns: { record: codeEvidenceSchema } }),
  defineArchivedTable(importedTasks, { storedKeys: { fieldHashes: "prints" } }),
  defineArchivedTable(documents, {
    rowsPerCall: 10,
    isShared: ({ ownerId }) => ownerId === null,
    restore: (context, document, insertRow) => insertRow(document) && indexDocument(context, document),
  }),
];

/**
 * Providers and their API keys are not exported, so records that referenced a provider use this Workspace's default
 * model.
 */
const modelTables = [
  defineArchivedTable(agents, {
    columns: { permissions: agentPermissionsSchema },
    restore: (_, agent, insertRow) => insertRow({ ...agent, providerId: null, model: null }),
  }),
  defineArchivedTable(discussions, {
    rowsPerCall: 20,
    columns: { panel: panelSchema.omit({ name: true }) },
    restore(context, row, insertRow) {
      const inheritedModel = { ai_provider_id: null, model: null };
      const { participants, synthesis } = row.panel;
      const localOverrides = {
        ai_provider_id: storedDefaultModel.get(context)?.providerId ?? DEPLOYMENT_PROVIDER_ID,
        model: null,
        participants: participants.map((participant) => ({ ...participant, ...inheritedModel })),
        synthesis: synthesis && { ...synthesis, ...inheritedModel },
      };
      insertRow({ ...row, panel: { ...row.panel, ...localOverrides } });
    },
  }),
  defineArchivedTable(actors),
  defineArchivedTable(discussionTools),
  defineArchivedTable(panelRuns, {
    storedKeys: { persistedAttempt: "filedPass", isPendingDeletion: "doomed" },
    isShared: ({ ownerId, isPendingDeletion }) => ownerId === null && !isPendingDeletion,
  }),
  defineArchivedTable(transcripts),
  defineArchivedTable(transcriptTurns),
  defineArchivedTable(traces, { rowsPerCall: 20 }),
];

/** The Workspace tables that an archive contains, in import order. */
export const archivedTables = [...workTables, ...modelTables];

export const requireArchivedTable = (name: string) =>
  requireFound(
    archivedTables.find((table) => table.name === name),
    "That table",
  );
