import { sqliteTable, text } from "drizzle-orm/sqlite-core";

export const deploymentSettings = sqliteTable("deployment", {
  key: text("key").primaryKey(),
  value: text("value").notNull(),
});
