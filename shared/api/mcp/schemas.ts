import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";

/**
 * The access levels that OAuth can grant. A connected app never has access to settings, or to Discuss and its
 * decisions.
 */
export const connectedAppAccessLevels = ["read", "write"] as const;

/** The web app's consent page, which is OAuth's authorization endpoint. */
export const CONSENT_PATH = "/connect";

export const connectedAppSchema = z.object({
  id: idSchema,
  name: z.string(),
  redirect_host: z.string(),
  access: z.enum(connectedAppAccessLevels),
  created_at: timestampSchema,
  last_used_at: timestampSchema.nullable(),
});

export const consentRequestSchema = z.object({
  name: z.string().describe("What the app calls itself. Nobody has verified it"),
  redirect_host: z.string(),
  is_local: z.boolean().describe("Whether access goes to a program on the member's own computer"),
  access: z.enum(connectedAppAccessLevels).describe("The most that it asks for"),
  deny_url: z.string(),
});
