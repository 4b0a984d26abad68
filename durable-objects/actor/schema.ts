import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const keyValues = sqliteTable("facts", {
  key: text("key").primaryKey(),
  value: text("value", { mode: "json" }).notNull(),
});

export const events = sqliteTable("events", {
  sequence: integer("sequence").primaryKey(),
  subject: text("subject").notNull(),
  data: text("data", { mode: "json" }),
});

export const jobs = sqliteTable(
  "jobs",
  {
    kind: text("kind").notNull(),
    key: text("key").notNull(),
    dueAt: integer("due_at").notNull(),
    attempts: integer("attempts").notNull(),
    payload: text("payload").notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.key] }), index("jobs_due").on(table.dueAt)],
);

export const idempotencyRecords = sqliteTable("keyed_results", {
  position: integer("position").primaryKey(),
  key: text("key").notNull().unique(),
  /** The hash of the request, or null if the key was voided. */
  fingerprint: text("fingerprint"),
  result: text("result", { mode: "json" }),
  createdAt: integer("created_at").notNull(),
});

/** Tables created WITHOUT ROWID. Their rows live in the primary key's B-tree, which saves one row write per insert. */
export const withoutRowid = [keyValues, jobs];
