import { createNotFoundError } from "../../../shared/api/core/errors.ts";
import type { FileOwner } from "../../../shared/server/files/storage.ts";
import { createSignature, isSameSecret } from "../../../shared/server/platform/crypto.ts";
import type { Env } from "../../../shared/server/platform/env.ts";

/** Payload of a signed URL that permits `use` on `fileId` until `expiresAt`, so that the URL needs no credential. */
export interface FileGrant extends FileOwner {
  fileId: string;
  use: "upload" | "download" | "preview";
  expiresAt: number;
}

export function signFileGrant(env: Env, { workspaceId, membershipId, fileId, use, expiresAt }: FileGrant): string {
  const payload = [workspaceId, membershipId, fileId, use, expiresAt].join(".");
  return `${payload}.${createSignature(env, "file grant", payload)}`;
}

export function verifyFileGrant(env: Env, signedGrant: string, allowedUses: FileGrant["use"][]): FileGrant {
  const [workspaceId = "", membershipId = "", fileId = "", encodedUse, expiry] = signedGrant.split(".");
  const use = allowedUses.find((allowedUse) => allowedUse === encodedUse);
  const grant = use && { workspaceId, membershipId, fileId, use, expiresAt: Number(expiry) };
  if (grant && grant.expiresAt > Date.now() && isSameSecret(signFileGrant(env, grant), signedGrant)) return grant;
  throw createNotFoundError("That address has expired, or its file");
}
