import { DAY, HOUR, MINUTE } from "../../utilities/time.ts";

export const mcpLimits = {
  accessTokenMs: HOUR,
  /** How long a connected app may be unused before it must be authorized again. */
  refreshTokenMs: 90 * DAY,
  /** The body of a registration or token request. Neither requires authentication. */
  oauthBodyBytes: 16 * 1024,
  /** New OAuth clients across the deployment. Apps that are already connected are unaffected. */
  registrationRate: { count: 100, ms: 10 * MINUTE },
} as const;
