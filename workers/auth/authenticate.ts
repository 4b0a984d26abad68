import type { Caller } from "../../shared/api/core/caller.ts";
import type { Operation } from "../../shared/api/core/define-operation.ts";
import { createInvalidRequestError, createNotFoundError, RequestError } from "../../shared/api/core/errors.ts";
import type { RequestContext, RequestIdentity } from "../context.ts";
import { requireAllowedOrigin } from "./origins.ts";
import { readSession } from "./sessions.ts";
import { redeemSocketTicket } from "./tickets.ts";
import { authenticateToken } from "./tokens.ts";

/**
 * Authenticates a socket ticket or a bearer token. An invalid one is rejected even if the request also has a valid
 * cookie.
 */
function authenticateTicketOrToken(context: RequestContext, operation: Operation): Promise<Caller> | undefined {
  const { env, request } = context;
  const ticket = operation.responseMediaType === "websocket" && new URL(request.url).searchParams.get("ticket");
  if (ticket) return redeemSocketTicket(env, ticket);
  // Other schemes are ignored, because a reverse proxy may use Basic authentication.
  const bearerMatch = /^Bearer\b *(.*)$/i.exec(request.headers.get("Authorization") ?? "");
  return bearerMatch ? authenticateToken(context, bearerMatch[1] ?? "") : undefined;
}

/** A browser cannot set a header on a socket or a link, so the `workspace_id` query parameter is also accepted. */
const readWorkspaceId = ({ headers, url }: Request) =>
  headers.get("X-Workspace-Id") ?? new URL(url).searchParams.get("workspace_id") ?? undefined;

/** Authenticates the request to the level that `operation.auth` requires, in one D1 query. */
export async function authenticateRequest(
  context: RequestContext,
  operation: Operation,
  pathWorkspaceId?: string,
): Promise<RequestIdentity> {
  if (operation.auth === "none" && operation.effect === "read") return {};
  requireAllowedOrigin(context);
  if (operation.auth === "none") return {};

  const caller = await authenticateTicketOrToken(context, operation);
  if (caller) {
    if (operation.auth === "account") throw new RequestError("insufficient_scope", "This needs a browser session.");
    if (pathWorkspaceId && pathWorkspaceId !== caller.workspaceId) throw createNotFoundError("The Workspace");
    return { caller };
  }

  const workspaceId = pathWorkspaceId ?? readWorkspaceId(context.request);
  const session = await readSession(context, workspaceId);
  if (!session) throw new RequestError("authentication_required", "Sign in, or send a token.");
  if (operation.auth === "account") return { account: session.account };
  if (!workspaceId) throw createInvalidRequestError("Name the Workspace in the X-Workspace-Id header.");
  if (!session.caller) throw createNotFoundError("The Workspace");
  return session;
}
