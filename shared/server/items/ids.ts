import { randomInt } from "node:crypto";
import type { ResourceRef } from "../../api/items/schemas.ts";
import { hashCanonicalJson } from "../platform/crypto.ts";
import type { Env } from "../platform/env.ts";
import { getItemChatStub } from "../platform/object-stubs.ts";

const ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/** Codes are short enough to collide, so each is checked with `isTaken`. */
export function generateUnusedCode(length: number, isTaken: (code: string) => boolean): string {
  for (;;) {
    const code = Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
    if (!isTaken(code)) return code;
  }
}

/** The container ref is hashed because its id can exceed the maximum length of a Durable Object name. */
export const buildItemChatName = (workspaceId: string, container: ResourceRef) =>
  `${workspaceId}/${hashCanonicalJson([container.type, container.id])}`;

export const getItemChatStubByContainer = (env: Env, workspaceId: string, container: ResourceRef) =>
  getItemChatStub(env, buildItemChatName(workspaceId, container));
