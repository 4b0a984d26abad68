import { and, eq, isNull } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import type { ArchivedMember } from "../../../shared/api/import-export/schemas.ts";
import { hashSha256 } from "../../../shared/server/platform/crypto.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { activeMemberCondition } from "../access/members.ts";
import { members, projects } from "../access/schema.ts";
import type { WorkspaceContext } from "../context.ts";
import { authorizeOperation } from "../execute.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { getWorkspaceName } from "../team/profile.ts";
import { documents } from "../work/documents/schema.ts";
import { statuses } from "../work/projects/schema.ts";
import { activeArchiveImport, archivedTables, requireArchivedTable } from "./archived-tables.ts";

function requireEmptyWorkspace({ db }: WorkspaceContext): void {
  const project = db.select({ id: projects.id }).from(projects).limit(1).get();
  const document = db.select({ id: documents.id }).from(documents).where(isNull(documents.ownerId)).limit(1).get();
  if (!project && !document) return;
  throw new RequestError("conflict", "An archive is imported only into a Workspace with no Projects and no Documents.");
}

/**
 * Returns the id of the active member with the same `email`. If there is none, inserts a removed member so that
 * imported work retains its author's name. Creates no account.
 */
function resolveLocalMemberId(context: WorkspaceContext, { id: archivedId, name, email }: ArchivedMember): string {
  const { db } = context;
  const existingMember =
    email &&
    db
      .select()
      .from(members)
      .where(and(eq(members.email, email), activeMemberCondition))
      .get();
  if (existingMember) return existingMember.id;
  const id = `mem_${hashSha256(context.name + archivedId).slice(0, 26)}`;
  const timestamps = { createdAt: context.now(), removedAt: context.now() };
  db.insert(members)
    .values({ id, name, email, kind: email ? "person" : "service", role: "viewer", timezone: "UTC", ...timestamps })
    .onConflictDoNothing()
    .run();
  return id;
}

export const archiveFeature = defineWorkspaceFeature({
  calls: {
    describeArchive: disableAutoTransaction<WorkspaceCallHandlers["describeArchive"]>((workspace, { caller }) => {
      const { db } = authorizeOperation(workspace, "workspace.export", caller);
      return {
        name: getWorkspaceName(workspace),
        members: db.select({ id: members.id, name: members.name, email: members.email }).from(members).all(),
        tables: archivedTables.map(({ name }) => name),
      };
    }),

    dumpTable: disableAutoTransaction<WorkspaceCallHandlers["dumpTable"]>((workspace, { caller, table, after }) =>
      requireArchivedTable(table).exportRows(authorizeOperation(workspace, "workspace.export", caller), after),
    ),

    beginArchiveImport(workspace, { caller, archiveId, members: archivedMembers }) {
      const context = authorizeOperation(workspace, "workspace.import", caller);
      if (activeArchiveImport.get(workspace)?.archiveId !== archiveId) {
        requireEmptyWorkspace(context);
        const replacedStatusIds = workspace.db
          .select()
          .from(statuses)
          .all()
          .map(({ id }) => id);
        activeArchiveImport.set(workspace, { archiveId, replacedStatusIds });
      }
      return Object.fromEntries(archivedMembers.map((member) => [member.id, resolveLocalMemberId(context, member)]));
    },

    loadTable(workspace, { caller, table, rows }) {
      requireArchivedTable(table).importRows(authorizeOperation(workspace, "workspace.import", caller), rows);
      return null;
    },

    endArchiveImport(workspace) {
      activeArchiveImport.delete(workspace);
      publishInvalidation(workspace, "access");
      return null;
    },
  },
});
