import { RequestError } from "../../../api/core/errors.ts";
import { createSignature, isSameSecret } from "../../platform/crypto.ts";
import type { Env } from "../../platform/env.ts";

export const createInvitationNotFoundError = () =>
  new RequestError("not_found", "This invitation was used, withdrawn or has expired. Ask for a new one.");

/**
 * Returns a signed token that contains `workspaceId`. The signature lets the edge reject a forged token without waking
 * an object.
 */
export function createInvitationToken(env: Env, workspaceId: string, invitationId: string): string {
  const payload = `${workspaceId}.${invitationId}`;
  return `${payload}.${createSignature(env, "invitation", payload)}`;
}

export function parseInvitationToken(env: Env, token: string): { workspaceId: string; invitationId: string } {
  const [workspaceId = "", invitationId = ""] = token.split(".");
  if (!isSameSecret(token, createInvitationToken(env, workspaceId, invitationId)))
    throw createInvitationNotFoundError();
  return { workspaceId, invitationId };
}
