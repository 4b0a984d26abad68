import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { workspaceRoles } from "../../../shared/api/core/caller.ts";
import { projectRoles, projectVisibilities } from "../../../shared/api/projects/schemas.ts";

const isActive = sql`removed_at IS NULL`;

/** A removed member's row is retained so that past work still shows their name. */
export const members = sqliteTable(
  "members",
  {
    id: text("id").primaryKey(),
    userId: text("user_id"),
    kind: text("kind", { enum: ["person", "service"] }).notNull(),
    name: text("name").notNull(),
    email: text("email"),
    role: text("role", { enum: workspaceRoles }).notNull(),
    timezone: text("timezone").notNull(),
    /** For a person, the managing service account. For a service account, the member who created it. */
    managedBy: text("managed_by"),
    externalId: text("external_id"),
    createdAt: integer("created_at").notNull(),
    removedAt: integer("removed_at"),
  },
  (table) => [
    uniqueIndex("members_external").on(table.managedBy, table.externalId).where(isActive),
    index("members_email").on(table.email),
    index("members_role").on(table.role),
    index("members_kind").on(table.kind, table.id).where(isActive),
  ],
);

export type MemberRow = typeof members.$inferSelect;

export const projects = sqliteTable(
  "projects",
  {
    id: text("id").primaryKey(),
    key: text("key").notNull().unique(),
    name: text("name").notNull(),
    description: text("description").notNull(),
    visibility: text("visibility", { enum: projectVisibilities }).notNull(),
    sample: integer("sample", { mode: "boolean" }).notNull(),
    /** Never decreases, so a deleted Task's code is not reused. */
    lastTaskNumber: integer("last_task_number").notNull(),
    revision: integer("revision").notNull(),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    archivedAt: integer("archived_at"),
  },
  (table) => [index("projects_private").on(table.id).where(sql`visibility = 'private'`)],
);
export type ProjectRow = typeof projects.$inferSelect;

export const projectMembers = sqliteTable(
  "project_members",
  {
    projectId: text("project_id").notNull(),
    membershipId: text("membership_id").notNull(),
    role: text("role", { enum: projectRoles }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.membershipId] })],
);

export const withoutRowid = [projects, projectMembers];
