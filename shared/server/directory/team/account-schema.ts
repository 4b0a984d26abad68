import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

// The first four tables belong to better-auth and use its field names.

const defineTimestampColumn = (name: string) => integer(name, { mode: "timestamp_ms" });
const timestampColumns = {
  createdAt: defineTimestampColumn("created_at").notNull(),
  updatedAt: defineTimestampColumn("updated_at").notNull(),
};

export const users = sqliteTable("users", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  email: text("email").notNull().unique(),
  emailVerified: integer("email_verified", { mode: "boolean" }).notNull().default(false),
  image: text("image"),
  /** Null until a browser has reported it. */
  timezone: text("timezone"),
  operator: integer("operator", { mode: "boolean" }).notNull().default(false),
  ...timestampColumns,
});

export const sessions = sqliteTable(
  "sessions",
  {
    id: text("id").primaryKey(),
    /** Cannot authenticate a request without the cookie's signature. */
    token: text("token").notNull().unique(),
    userId: text("user_id").notNull(),
    expiresAt: defineTimestampColumn("expires_at").notNull(),
    ipAddress: text("ip_address"),
    userAgent: text("user_agent"),
    ...timestampColumns,
  },
  (table) => [index("sessions_user").on(table.userId), index("sessions_expiry").on(table.expiresAt)],
);

/** A sign-in method: a password, or a subject at the OIDC provider. */
export const logins = sqliteTable(
  "logins",
  {
    id: text("id").primaryKey(),
    userId: text("user_id").notNull(),
    providerId: text("provider_id").notNull(),
    accountId: text("account_id").notNull(),
    password: text("password"),
    accessToken: text("access_token"),
    refreshToken: text("refresh_token"),
    idToken: text("id_token"),
    accessTokenExpiresAt: defineTimestampColumn("access_token_expires_at"),
    refreshTokenExpiresAt: defineTimestampColumn("refresh_token_expires_at"),
    scope: text("scope"),
    ...timestampColumns,
  },
  (table) => [
    index("logins_user").on(table.userId),
    uniqueIndex("logins_subject").on(table.providerId, table.accountId),
  ],
);

export const verifications = sqliteTable(
  "verifications",
  {
    id: text("id").primaryKey(),
    identifier: text("identifier").notNull(),
    value: text("value").notNull(),
    expiresAt: defineTimestampColumn("expires_at").notNull(),
    ...timestampColumns,
  },
  (table) => [
    index("verifications_identifier").on(table.identifier),
    index("verifications_expiry").on(table.expiresAt),
  ],
);

/** Rate-limit counters for unauthenticated requests: password attempts and OAuth registrations. */
export const throttles = sqliteTable(
  "throttles",
  {
    key: text("key").primaryKey(),
    count: integer("count").notNull(),
    expiresAt: integer("expires_at").notNull(),
  },
  (table) => [index("throttles_expiry").on(table.expiresAt)],
);

export type UserRow = typeof users.$inferSelect;
