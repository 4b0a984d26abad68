import type { MiddlewareHandler } from "hono";
import { RequestError } from "../../shared/api/core/errors.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import type { RequestContext } from "../context.ts";

const EXPOSED_HEADERS =
  "Content-Disposition, ETag, Retry-After, X-Request-ID, X-Assign-Realtime-Cursor, X-Assign-Realtime-Position";

const isAllowedOrigin = (env: Env, origin: string) =>
  origin !== "null" && (env.ALLOWED_ORIGINS ?? "").split(/[\s,]+/).some((entry) => URL.parse(entry)?.origin === origin);

/** CORS for `ALLOWED_ORIGINS`. Credentials are never allowed, so those origins must use bearer tokens. */
export const corsMiddleware: MiddlewareHandler<{ Bindings: Env }> = async (context, next) => {
  const { env, req } = context;
  const origin = req.header("Origin");
  if (!origin || !isAllowedOrigin(env, origin) || req.header("Upgrade")) return next();
  if (req.method === "OPTIONS") {
    return context.body(null, 204, {
      "Access-Control-Allow-Origin": origin,
      "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
      "Access-Control-Allow-Headers": req.header("Access-Control-Request-Headers") ?? "",
      "Access-Control-Max-Age": "7200",
      Vary: "Origin, Access-Control-Request-Headers",
    });
  }
  await next();
  context.header("Access-Control-Allow-Origin", origin);
  context.header("Access-Control-Expose-Headers", EXPOSED_HEADERS);
  context.header("Vary", "Origin", { append: true });
};

/** Non-browser clients send no `Origin`. Otherwise it must equal `publicUrl` or be in `ALLOWED_ORIGINS`. */
export function requireAllowedOrigin({ env, request, publicUrl }: RequestContext): void {
  const origin = request.headers.get("Origin");
  if (origin === null || origin === publicUrl || isAllowedOrigin(env, origin)) return;
  throw new RequestError(
    "origin_not_allowed",
    `This origin is neither PUBLIC_URL (${publicUrl}) nor in ALLOWED_ORIGINS.`,
  );
}

/**
 * Cookies are set for, and accepted from, `publicUrl` only. A WebSocket has no CSRF token, so it must send `Origin`.
 */
export function requireSameOrigin({ request, publicUrl }: RequestContext): void {
  const origin = request.headers.get("Origin");
  if (origin === publicUrl || (origin === null && !request.headers.has("Upgrade"))) return;
  throw new RequestError(
    "origin_not_allowed",
    `Sessions work only from PUBLIC_URL (${publicUrl}). Elsewhere, use a token.`,
  );
}
