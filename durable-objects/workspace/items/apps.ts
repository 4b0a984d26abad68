import { eq, gt, sql } from "drizzle-orm";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import type { ItemPrincipal } from "../../../shared/api/items/rpc.ts";
import { isBuiltInApp } from "../../../shared/server/items/built-in.ts";
import { type Actor, definePreparedStatements } from "../../actor/actor.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { requireActiveMember } from "../access/members.ts";
import type { MemberRow } from "../access/schema.ts";
import { createWorkspaceContext } from "../context.ts";
import { authorizeOperation } from "../execute.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { prefetchReadResults } from "./built-in-apps.ts";
import { itemApps } from "./schema.ts";

const appColumns = { manifest: itemApps.manifest, url: itemApps.url, issuer: itemApps.issuer };

const getStatements = definePreparedStatements((db) => ({
  findById: db
    .select(appColumns)
    .from(itemApps)
    .where(eq(itemApps.appId, sql.placeholder("appId")))
    .prepare(),
  listIds: db.select({ appId: itemApps.appId }).from(itemApps).orderBy(itemApps.appId).prepare(),
}));

/** Returns only ids, because admission calls this on every turn. */
export const listAppIds = (workspace: Actor): string[] =>
  getStatements(workspace)
    .listIds.all()
    .map((app) => app.appId);

const toPrincipal = (member: MemberRow): ItemPrincipal => ({
  author: { type: member.kind === "service" ? "service_account" : "user", id: member.id, name: member.name },
  role: member.role,
  externalId: member.externalId,
  managedBy: member.externalId === null ? null : member.managedBy,
});

export const itemAppsFeature = defineWorkspaceFeature({
  handlers: {
    "app.list"(context) {
      const rows = context.db.select({ summary: itemApps.summary }).from(itemApps).orderBy(itemApps.appId).all();
      return { items: rows.map((app) => app.summary) };
    },
    "app.remove"(context, { app_id }) {
      requireFound(context.db.delete(itemApps).where(eq(itemApps.appId, app_id)).returning().get(), "That app");
      publishInvalidation(context, "apps");
      return null;
    },
  },
  calls: {
    discoverApp: disableAutoTransaction<WorkspaceCallHandlers["discoverApp"]>(
      (workspace, { caller, appId, prefetchRef }) => ({
        principal: toPrincipal(requireActiveMember(workspace, caller.membershipId)),
        app: getStatements(workspace).findById.get({ appId }) ?? null,
        prefetchedResults:
          prefetchRef && isBuiltInApp(appId)
            ? prefetchReadResults(createWorkspaceContext(workspace, caller), prefetchRef)
            : [],
      }),
    ),

    listApps(workspace, { caller, after, limit }) {
      requireActiveMember(workspace, caller.membershipId);
      const afterCursor = gt(itemApps.appId, after);
      return workspace.db
        .select(appColumns)
        .from(itemApps)
        .where(afterCursor)
        .orderBy(itemApps.appId)
        .limit(limit)
        .all();
    },

    saveApp(workspace, { caller, app, summary }) {
      authorizeOperation(workspace, "app.register", caller);
      const { appId } = app.manifest;
      const existingApp = getStatements(workspace).findById.get({ appId });
      // The server at an app's URL controls who can read the app's discussions, so the URL cannot be replaced.
      if (existingApp && existingApp.url !== app.url) {
        throw new RequestError("conflict", `The app ${appId} is registered at another address. Remove it first.`);
      }
      if (!existingApp && listAppIds(workspace).length >= itemLimits.appsPerWorkspace) {
        throw new RequestError(
          "limit_reached",
          `A Workspace can register ${itemLimits.appsPerWorkspace} apps at most.`,
        );
      }
      const row = { ...app, appId, summary };
      workspace.db.insert(itemApps).values(row).onConflictDoUpdate({ target: itemApps.appId, set: row }).run();
      publishInvalidation(workspace, "apps");
      return { created: !existingApp };
    },
  },
});
