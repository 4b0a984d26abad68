import { requireFound } from "../../api/core/errors.ts";
import type { FilePassage } from "../../api/files/schemas.ts";
import type { Env } from "../platform/env.ts";
import { getConversationObjectName } from "../platform/object-stubs.ts";
import { readLines } from "./lines.ts";
import { passageKeys } from "./passage-keys.ts";

export interface FileOwner {
  workspaceId: string;
  membershipId: string;
}

/** The uploaded bytes, the extracted passages, or a PDF page rendered for a model. */
export type FilePart = "original" | "text" | `page-${number}`;

const buildKeyPrefix = (owner: FileOwner, id?: string) =>
  `files/${getConversationObjectName(owner)}/${id ? `${id}/` : ""}`;

export const buildFileObjectKey = (owner: FileOwner, id: string, part: FilePart) => buildKeyPrefix(owner, id) + part;

export const readFileObject = async (env: Env, owner: FileOwner, id: string, part: FilePart) =>
  requireFound(await env.FILES.get(buildFileObjectKey(owner, id, part)), "That file");

export async function* readPassages(
  env: Env,
  owner: FileOwner,
  id: string,
): AsyncGenerator<[FilePassage, number: number]> {
  const { body } = await readFileObject(env, owner, id, "text");
  for await (const [line, lineNumber] of readLines(body)) yield [passageKeys.fromStored(JSON.parse(line)), lineNumber];
}

/** Deletes every R2 object of the file `id`, or of all files of `owner` if `id` is omitted. */
export async function deleteFileObjects(env: Env, owner: FileOwner, id?: string): Promise<void> {
  for (let hasMore = true; hasMore;) {
    const page = await env.FILES.list({ prefix: buildKeyPrefix(owner, id) });
    if (page.objects.length > 0) await env.FILES.delete(page.objects.map(({ key }) => key));
    hasMore = page.truncated;
  }
}
