import { z } from "zod";
import { workspaceRoles } from "../core/caller.ts";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { teamLimits } from "./limits.ts";

export const DEFAULT_TIMEZONE = "UTC";

export const workspaceRoleSchema = z.enum(workspaceRoles);
export const displayNameSchema = z.string().trim().min(1).max(teamLimits.nameChars);
export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, "Expected an e-mail address");

export const memberSchema = z.object({
  id: idSchema,
  kind: z.enum(["person", "service"]),
  name: z.string(),
  email: z.string().nullable(),
  role: workspaceRoleSchema,
  timezone: z.string(),
  external_id: z.string().nullable(),
  /** The service account that manages this person, or the member who created this service account. */
  managed_by: idSchema.nullable(),
  created_at: timestampSchema,
});
export type MemberView = z.infer<typeof memberSchema>;

export const workspaceSchema = z.object({ id: idSchema, name: z.string(), me: memberSchema });
export type WorkspaceView = z.infer<typeof workspaceSchema>;

export const invitationSchema = z.object({
  id: idSchema,
  email: z.string(),
  role: workspaceRoleSchema,
  invited_by: idSchema,
  expires_at: timestampSchema,
});
