import { eq, type SQL } from "drizzle-orm";
import { createForbiddenError, RequestError } from "../../../shared/api/core/errors.ts";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { createWorkspaceContext, type WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { requireCredits } from "../team/billing.ts";
import { storedFiles } from "./schema.ts";

const storedLimitBytes = defineStoredValue<number>("storage.limit");
const storedUsedBytes = defineStoredValue<number>("storage.used");

const getStorageQuota = (workspace: WorkspaceActor) => ({
  limit_bytes: storedLimitBytes.get(workspace) ?? fileLimits.workspaceBytes,
  used_bytes: storedUsedBytes.get(workspace) ?? 0,
  per_object_limit_bytes: fileLimits.fileBytes,
});

function releaseFiles(workspace: WorkspaceActor, condition: SQL): null {
  const releasedFiles = workspace.db.delete(storedFiles).where(condition).returning({ bytes: storedFiles.bytes }).all();
  const bytes = releasedFiles.reduce((sum, file) => sum + file.bytes, 0);
  if (bytes > 0) storedUsedBytes.set(workspace, getStorageQuota(workspace).used_bytes - bytes);
  return null;
}

export const storageQuotaFeature = defineWorkspaceFeature({
  calls: {
    reserveStorage(workspace, { caller, fileId, bytes }) {
      const membershipId = createWorkspaceContext(workspace, caller).member.id;
      requireCredits(workspace);
      const insertQuery = workspace.db.insert(storedFiles).values({ id: fileId, membershipId, bytes });
      if (!insertQuery.onConflictDoNothing().returning().get()) return null;
      const quota = getStorageQuota(workspace);
      if (quota.used_bytes + bytes > quota.limit_bytes) {
        const message = "This Workspace's storage is full. Delete some files, or ask the operator for more room.";
        throw new RequestError("storage_quota_exceeded", message, { quota });
      }
      storedUsedBytes.set(workspace, quota.used_bytes + bytes);
      return null;
    },
    releaseStorage: (workspace, { fileId }) => releaseFiles(workspace, eq(storedFiles.id, fileId)),
  },
  handlers: {
    "storage.get": getStorageQuota,
    "storage.update"(context, { limit_bytes }) {
      if (!context.caller.operator)
        throw createForbiddenError("Only this server's operator may set the storage quota.");
      storedLimitBytes.set(context, limit_bytes);
      return getStorageQuota(context);
    },
  },
  listeners: [
    {
      "member.removed": (workspace, { membershipId }) =>
        releaseFiles(workspace, eq(storedFiles.membershipId, membershipId)),
    },
  ],
});
