import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { AccessGrant, Caller } from "../../../api/core/caller.ts";
import type { ObjectBinding } from "../../platform/object-stubs.ts";

/** Used for listing. `name` is a copy of the name stored in the Workspace object. */
export const workspaces = sqliteTable("workspaces", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
});

/**
 * A credential is valid only while its membership has a row here. `userId` is null for service accounts and the members
 * that they manage.
 */
export const memberships = sqliteTable(
  "memberships",
  {
    id: text("id").primaryKey(),
    workspaceId: text("workspace_id").notNull(),
    userId: text("user_id"),
  },
  (table) => [uniqueIndex("memberships_user").on(table.userId, table.workspaceId)],
);

export const tokens = sqliteTable(
  "tokens",
  {
    hash: text("hash").primaryKey(),
    id: text("id").notNull().unique(),
    membershipId: text("membership_id").notNull(),
    name: text("name").notNull(),
    hint: text("hint").notNull(),
    grant: text("grant", { mode: "json" }).$type<AccessGrant>().notNull(),
    /** Whether the operator issued it. */
    operator: integer("operator", { mode: "boolean" }).notNull(),
    /** The id of the token that issued this one. Revoking the parent also revokes this token. */
    parentId: text("parent_id"),
    createdAt: integer("created_at").notNull(),
    expiresAt: integer("expires_at"),
    lastUsedAt: integer("last_used_at"),
  },
  (table) => [
    index("tokens_membership").on(table.membershipId),
    index("tokens_expiry").on(table.expiresAt),
    index("tokens_parent").on(table.parentId),
  ],
);

export const socketTickets = sqliteTable(
  "socket_tickets",
  {
    hash: text("hash").primaryKey(),
    caller: text("caller", { mode: "json" }).$type<Caller>().notNull(),
    expiresAt: integer("expires_at").notNull(),
  },
  (table) => [index("socket_tickets_expiry").on(table.expiresAt)],
);

/** The objects on which a credential has opened sockets, so that revocation can close them. */
export const socketRecords = sqliteTable(
  "socket_records",
  {
    credentialId: text("credential_id").notNull(),
    membershipId: text("membership_id").notNull(),
    binding: text("binding").$type<ObjectBinding>().notNull(),
    objectName: text("object_name").notNull(),
    /** The credential's expiry time, or 0 if it was revoked and its sockets have not been closed yet. */
    expiresAt: integer("expires_at"),
  },
  (table) => [
    primaryKey({ columns: [table.credentialId, table.membershipId, table.binding, table.objectName] }),
    index("socket_records_membership").on(table.membershipId),
    index("socket_records_expiry").on(table.expiresAt),
  ],
);

export const withoutRowid = [workspaces, memberships, tokens, socketTickets, socketRecords];

export type TokenRow = typeof tokens.$inferSelect;
