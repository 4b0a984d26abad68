import type { Caller } from "../../api/core/caller.ts";
import { RequestError } from "../../api/core/errors.ts";
import { createSignature, isSameSecret } from "./crypto.ts";
import type { Env } from "./env.ts";

/**
 * Returns a signed cursor for `position` in the Workspace's change log. Only the membership of `caller` can resume from
 * it.
 */
export const createRealtimeCursor = (env: Env, caller: Caller, position: number) =>
  `${position}.${createSignature(env, "realtime-cursor", `${caller.workspaceId} ${caller.membershipId} ${position}`)}`;

export function parseRealtimeCursor(env: Env, caller: Caller, cursor: string): number {
  const position = Number.parseInt(cursor, 10);
  if (isSameSecret(cursor, createRealtimeCursor(env, caller, position))) return position;
  throw new RequestError("realtime_baseline_invalid", "That cursor is not valid here. Read a new baseline.");
}
