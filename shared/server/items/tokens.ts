import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { SignJWT } from "jose/jwt/sign";
import type { Caller } from "../../api/core/caller.ts";
import { itemLimits } from "../../api/items/limits.ts";
import type { ItemPrincipal, RegisteredApp } from "../../api/items/rpc.ts";
import { SECOND } from "../../utilities/time.ts";
import { deriveKey, hashSha256 } from "../platform/crypto.ts";
import type { Env } from "../platform/env.ts";
import { findDeclaration } from "./manifest.ts";

/** The bytes that precede the 32-byte seed in an Ed25519 key's PKCS #8 encoding (RFC 8410, section 7). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

function deriveKeys(env: Env) {
  const key = Buffer.concat([PKCS8_PREFIX, deriveKey(env, "provider-tokens")]);
  const privateKey: KeyObject = createPrivateKey({ key, format: "der", type: "pkcs8" });
  const { x = "" } = createPublicKey(privateKey).export({ format: "jwk" });
  const publicJwk = { kty: "OKP", crv: "Ed25519", alg: "EdDSA", use: "sig", x, kid: hashSha256(x).slice(0, 16) };
  return { privateKey, publicJwk };
}

const keyCache = new Map<string, ReturnType<typeof deriveKeys>>();

export const getProviderSigningKeys = (env: Env) =>
  keyCache.getOrInsertComputed(env.COLLOQUY_SECRET, () => deriveKeys(env));

export const getCallerOrigin = ({ surface, credential }: Caller) =>
  surface !== "rest" ? surface : credential.kind === "internal" ? "app" : "http";

/** Signs a JWT that replaces the caller's credential for one Query of one app. */
export function signProviderToken(
  env: Env,
  caller: Caller,
  principal: ItemPrincipal,
  app: RegisteredApp,
  localId: string,
) {
  const { privateKey, publicJwk } = getProviderSigningKeys(env);
  const nowSeconds = Math.floor(Date.now() / SECOND);
  return new SignJWT({
    workspace_id: caller.workspaceId,
    name: principal.author.name,
    actor_type: principal.author.type,
    role: principal.role,
    external_id: principal.externalId ?? undefined,
    managed_by: principal.managedBy ?? undefined,
    agent_id: caller.agent?.id,
    scope: caller.grant.scopes.join(" "),
    origin: getCallerOrigin(caller),
    capability: `${app.manifest.appId}.${localId}`,
    mode: "query",
    schema_hash: findDeclaration(app.manifest.queries, localId)?.schemaHash,
  })
    .setProtectedHeader({ alg: publicJwk.alg, kid: publicJwk.kid, typ: "JWT" })
    .setIssuer(env.PUBLIC_URL ? new URL(env.PUBLIC_URL).origin : app.issuer)
    .setAudience(app.url)
    .setSubject(caller.membershipId)
    .setIssuedAt(nowSeconds)
    .setExpirationTime(nowSeconds + itemLimits.providerTokenMs / SECOND)
    .sign(privateKey);
}
