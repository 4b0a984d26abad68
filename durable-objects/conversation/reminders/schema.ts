import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Reminder, ReminderRecurrence } from "../../../shared/api/reminders/schemas.ts";

export const reminders = sqliteTable(
  "reminders",
  {
    id: text("id").primaryKey(),
    /** The list's sort key: `dueAt` while the reminder is open, and a value above every due time once it is closed. */
    position: integer("position").notNull(),
    state: text("state").$type<Reminder["state"]>().notNull(),
    dueAt: integer("due_at").notNull(),
    timezone: text("timezone").notNull(),
    repeat: text("repeat", { mode: "json" }).$type<ReminderRecurrence | null>(),
    occurrence: integer("occurrence").notNull(),
    deliveredOccurrence: integer("delivered_occurrence").notNull(),
    revision: integer("revision").notNull(),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    title: text("title").notNull(),
    note: text("note").notNull(),
    subject: text("subject", { mode: "json" }).$type<Reminder["subject"]>(),
  },
  (table) => [index("reminders_position").on(table.position, table.id)],
);

export type StoredReminderRow = typeof reminders.$inferSelect;
