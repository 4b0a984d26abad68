// The provider routes that Colloquy calls. Each request carries a JWT that identifies the user.
import { Hono } from "hono";
import { type JWTVerifyGetKey, jwtVerify } from "jose";
import type { Inventory } from "./inventory.ts";
import { inventoryManifest, inventoryQueries } from "./queries.ts";

export interface TokenVerificationConfig {
  keys: JWTVerifyGetKey;
  /** Colloquy's URL. */
  issuer: string;
  /** The URL of this app's manifest, exactly as it was registered. */
  audience: string;
  workspaceId: string;
  /** This app's service account. An `external_id` claim from any other service account is ignored. */
  serviceAccountId?: string;
}

/**
 * Verifies the token and returns this app's user id or, for any other Workspace member, the membership id. Returns
 * undefined if the token is invalid for `capability`.
 */
async function authenticateUser(
  config: TokenVerificationConfig,
  authorization: string | undefined,
  capability: string,
): Promise<string | undefined> {
  const { keys, issuer, audience } = config;
  const token = authorization?.replace(/^Bearer /, "") ?? "";
  const verification = await jwtVerify(token, keys, { issuer, audience, algorithms: ["EdDSA"] }).catch(() => undefined);
  const claims = verification?.payload;
  if (claims?.workspace_id !== config.workspaceId || claims.capability !== capability) return undefined;
  return claims.external_id && claims.managed_by === config.serviceAccountId ? String(claims.external_id) : claims.sub;
}

export function createProviderRoutes(inventory: Inventory, config: TokenVerificationConfig) {
  const routes = new Hono().get("/manifest", (c) => c.json(inventoryManifest));
  for (const [id, query] of Object.entries(inventoryQueries)) {
    routes.post(`/queries/${id}`, async (c) => {
      const userId = await authenticateUser(config, c.req.header("Authorization"), `${inventoryManifest.appId}.${id}`);
      if (!userId) return c.json({ code: "UNAUTHORIZED", message: "The token is not valid here." }, 401);
      const input = query.input.safeParse((await c.req.json<{ input: unknown }>()).input);
      if (!input.success) return c.json({ code: "VALIDATION_FAILED", message: "The input is not valid." }, 400);
      const result = query.run(inventory, userId, input.data);
      return result ? c.json(result) : c.json({ code: "NOT_FOUND", message: "The resource was not found." }, 404);
    });
  }
  return routes;
}
