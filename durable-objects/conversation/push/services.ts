import { createECDH } from "node:crypto";
import { pushLimits } from "../../../shared/api/push/limits.ts";
import type { PushNotification } from "../../../shared/api/push/schemas.ts";
import { deriveKey } from "../../../shared/server/platform/crypto.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { HOUR, SECOND } from "../../../shared/utilities/time.ts";
import type { PushSubscriptionRow } from "./schema.ts";

/** The push service origins of Chrome, Firefox, Safari and Edge. */
const BROWSER_PUSH_ORIGINS =
  /^https:\/\/(?:fcm\.googleapis\.com|jmt17\.google\.com|[\w.-]+\.(?:push\.services\.mozilla\.com|push\.apple\.com|notify\.windows\.com))$/;

/** Checks `endpoint` against the allowed origins. The member supplies it, so an arbitrary URL would permit SSRF. */
export function isPushService(env: Pick<Env, "PUSH_ORIGINS">, endpoint: string): boolean {
  const { origin, username, password } = new URL(endpoint);
  const allowedOrigins = env.PUSH_ORIGINS?.split(",").map((entry) => entry.trim()) ?? [];
  return !username && !password && (BROWSER_PUSH_ORIGINS.test(origin) || allowedOrigins.includes(origin));
}

/** Derives the deployment's VAPID key pair (RFC 8292) from its secret, so that no configuration is needed. */
export function deriveVapidKeys(env: Env) {
  const privateKey = deriveKey(env, "vapid");
  const curve = createECDH("prime256v1");
  curve.setPrivateKey(privateKey);
  const point = curve.getPublicKey();
  const [x, y] = [point.toString("base64url", 1, 33), point.toString("base64url", 33)];
  return {
    publicKey: point.toString("base64url"),
    jwk: { kty: "EC", crv: "P-256", x, y, d: privateKey.toString("base64url") },
  };
}

export async function postPushNotification(
  env: Env,
  subscription: PushSubscriptionRow,
  notice: PushNotification,
  now: number,
): Promise<number> {
  const [{ encryptNotification }, { SignJWT }] = await Promise.all([
    import("@block65/webcrypto-web-push"),
    import("jose/jwt/sign"),
  ]);
  const { publicKey, jwk } = deriveVapidKeys(env);
  const token = await new SignJWT({ aud: new URL(subscription.endpoint).origin, sub: subscription.contact })
    .setProtectedHeader({ typ: "JWT", alg: "ES256" })
    .setExpirationTime(new Date(now + 12 * HOUR))
    .sign(jwk);
  const response = await fetch(subscription.endpoint, {
    method: "POST",
    headers: {
      Authorization: `vapid t=${token}, k=${publicKey}`,
      "Content-Encoding": "aes128gcm",
      "Content-Type": "application/octet-stream",
      TTL: String(pushLimits.keptMs / SECOND),
    },
    body: await encryptNotification({ ...subscription, expirationTime: null }, Buffer.from(JSON.stringify(notice))),
    redirect: "manual",
    signal: AbortSignal.timeout(pushLimits.requestMs),
  });
  await response.body?.cancel();
  return response.status;
}
