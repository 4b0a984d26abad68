import { eq } from "drizzle-orm";
import type { Caller } from "../../shared/api/core/caller.ts";
import { socketCloseCodes } from "../../shared/api/core/close-codes.ts";
import { RequestError, type RequestErrorData } from "../../shared/api/core/errors.ts";
import { VIEWER_HEADER, type ViewerRequest } from "../../shared/api/core/rpc.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { selectValidCredential } from "../../shared/server/directory/team/credential-validity.ts";
import { memberships, socketRecords } from "../../shared/server/directory/team/schema.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import type { ObjectBinding } from "../../shared/server/platform/object-stubs.ts";
import type { MemberContext } from "../context.ts";

/**
 * Records an open socket and returns whether its credential is still valid, in one batch. An earlier revocation is
 * detected here and a later one finds the record, so neither can miss the socket.
 */
async function recordSocket(env: Env, caller: Caller, binding: ObjectBinding, objectName: string): Promise<boolean> {
  const db = getDirectoryDatabase(env);
  const { membershipId, credential } = caller;
  const { id: credentialId, expiresAt } = credential;
  const [, membershipRows, credentialRows] = await db.batch([
    db
      .insert(socketRecords)
      .values({ credentialId, membershipId, binding, objectName, expiresAt })
      .onConflictDoNothing(),
    db.select({ id: memberships.id }).from(memberships).where(eq(memberships.id, membershipId)),
    selectValidCredential(db, credential),
  ]);
  return membershipRows.length > 0 && credentialRows.length > 0;
}

/** Connects the caller to one Durable Object. No part of the client's request is forwarded. */
export async function openObjectSocket(
  { env, request, caller }: MemberContext,
  binding: ObjectBinding,
  objectName: string,
  params: ViewerRequest["params"] = {},
): Promise<Response> {
  if (request.headers.get("Upgrade")?.toLowerCase() !== "websocket") {
    throw new RequestError("upgrade_required", "This route is a WebSocket.");
  }
  const viewer: ViewerRequest = { caller, params };
  const response = await env[binding].getByName(objectName).fetch("https://object/", {
    headers: { Upgrade: "websocket", [VIEWER_HEADER]: encodeURIComponent(JSON.stringify(viewer)) },
  });
  if (!response.webSocket) throw RequestError.from(await response.json<RequestErrorData>());
  if (await recordSocket(env, caller, binding, objectName)) return response;
  response.webSocket.accept();
  response.webSocket.close(socketCloseCodes.accessEnded);
  throw new RequestError("authentication_required", "That credential has ended.");
}
