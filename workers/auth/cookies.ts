import { createHmac } from "node:crypto";
import { parse, serialize } from "hono/utils/cookie";
import { RequestError } from "../../shared/api/core/errors.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { createSignature, deriveKey, isSameSecret } from "../../shared/server/platform/crypto.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import { SECOND } from "../../shared/utilities/time.ts";
import type { RequestContext } from "../context.ts";

export const deriveCookieSecret = (env: Env) => deriveKey(env, "cookies").toString("base64url");

/** Cookies are `Secure` and bound to this host by the `__Host-` prefix, unless `publicUrl` is plain HTTP. */
export function getCookiePolicy({ publicUrl }: RequestContext) {
  const isSecure = publicUrl.startsWith("https:");
  return {
    prefix: isSecure ? "__Host-assign" : "assign",
    attributes: { secure: isSecure, path: "/", sameSite: "lax" },
  } as const;
}

export const getSessionCookieName = (context: RequestContext) => `${getCookiePolicy(context).prefix}_session`;

/**
 * Uses better-auth's cookie format, so that an ordinary request need not load that library. The OIDC tests verify the
 * format.
 */
const signSessionToken = (env: Env, token: string) =>
  `${token}.${createHmac("sha256", deriveCookieSecret(env)).update(token).digest("base64")}`;

export function readSessionToken(context: RequestContext): string | undefined {
  const name = getSessionCookieName(context);
  const value = parse(context.request.headers.get("Cookie") ?? "", name)[name];
  const token = value?.split(".")[0];
  return token && isSameSecret(value, signSessionToken(context.env, token)) ? token : undefined;
}

export const deriveCsrfToken = (env: Env, sessionId: string) => createSignature(env, "csrf", sessionId);

export function requireCsrfToken({ env, request }: RequestContext, sessionId: string): void {
  if (request.method === "GET" || request.method === "HEAD") return;
  if (isSameSecret(request.headers.get("X-CSRF-Token") ?? "", deriveCsrfToken(env, sessionId))) return;
  throw new RequestError("invalid_csrf_token", "A write with a session needs its CSRF token in X-CSRF-Token.");
}

export function setCsrfCookie(context: RequestContext, sessionId: string): void {
  const { prefix, attributes } = getCookiePolicy(context);
  const options = { ...attributes, maxAge: teamLimits.sessionMs / SECOND };
  context.reply.headers.append(
    "Set-Cookie",
    serialize(`${prefix}_csrf`, deriveCsrfToken(context.env, sessionId), options),
  );
}

export function setSessionCookies(context: RequestContext, session: { id: string; token: string }): void {
  const options = { ...getCookiePolicy(context).attributes, httpOnly: true, maxAge: teamLimits.sessionMs / SECOND };
  const cookie = serialize(getSessionCookieName(context), signSessionToken(context.env, session.token), options);
  context.reply.headers.append("Set-Cookie", cookie);
  setCsrfCookie(context, session.id);
}

const getBrowserCookieName = (context: RequestContext) => `${getCookiePolicy(context).prefix}_browser`;

/** This cookie outlives the session. Its only effect is a separate counter of failed password attempts. */
export function setKnownBrowserCookie(context: RequestContext, userId: string): void {
  const options = {
    ...getCookiePolicy(context).attributes,
    httpOnly: true,
    maxAge: teamLimits.knownBrowserMs / SECOND,
  };
  const cookie = serialize(getBrowserCookieName(context), createSignature(context.env, "browser", userId), options);
  context.reply.headers.append("Set-Cookie", cookie);
}

export function isKnownBrowser(context: RequestContext, userId: string): boolean {
  const name = getBrowserCookieName(context);
  const value = parse(context.request.headers.get("Cookie") ?? "", name)[name];
  return isSameSecret(value ?? "", createSignature(context.env, "browser", userId));
}

export function clearSessionCookies(context: RequestContext): void {
  const { prefix, attributes } = getCookiePolicy(context);
  for (const name of [getSessionCookieName(context), `${prefix}_csrf`]) {
    context.reply.headers.append("Set-Cookie", serialize(name, "", { ...attributes, maxAge: 0 }));
  }
}
