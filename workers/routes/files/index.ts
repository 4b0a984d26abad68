import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { canPreviewMediaType } from "../../../shared/api/files/file-types.ts";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import type { FileRecord } from "../../../shared/api/files/schemas.ts";
import {
  buildFileObjectKey,
  deleteFileObjects,
  type FileOwner,
  readFileObject,
} from "../../../shared/server/files/storage.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { getConversationStub, getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { buildDownloadHeaders } from "../../http/downloads.ts";
import { signFileGrant, verifyFileGrant } from "./grants.ts";

/** R2's error code for content that does not match the supplied checksum. */
const R2_BAD_DIGEST_CODE = "10037";

const createMismatchError = (fieldName: string) =>
  new RequestError("checksum_mismatch", `The ${fieldName} does not match the reservation. Reserve the upload again.`);

/**
 * Discards a file that `callback` rejects. If the file was deleted while `callback` wrote to R2, deletes those objects
 * too.
 */
async function withCleanupOnRejection<Result>(env: Env, owner: FileOwner, id: string, callback: () => Promise<Result>) {
  try {
    return await callback();
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (error.code === "not_found") await deleteFileObjects(env, owner, id);
    else await getConversationStub(env, owner).discardFile({ id });
    throw error;
  }
}

/** R2 verifies the checksum as it writes, so no other content can be stored under `key`. */
async function storeUpload(env: Env, key: string, request: Request, file: FileRecord & { sha256: string }) {
  const contentLength = request.headers.get("Content-Length");
  if (!request.body || (contentLength !== null && Number(contentLength) !== file.content_length))
    throw createMismatchError("size");
  const body =
    contentLength === null ? request.body.pipeThrough(new FixedLengthStream(file.content_length)) : request.body;
  await env.FILES.put(key, body, { sha256: file.sha256 }).catch((error: Error) => {
    if (error.message.includes(R2_BAD_DIGEST_CODE)) throw createMismatchError("checksum");
    throw error.message.includes("FixedLengthStream") ? createMismatchError("size") : error;
  });
}

/** Parses in the Worker, because parsing in the Conversation object would delay a running turn. */
async function parseUpload({ env, caller }: MemberContext, { id, filename }: FileRecord) {
  const { extractFileContent } = await import("../../parsers/files/read.ts");
  const loadBytes = async () => (await readFileObject(env, caller, id, "original")).bytes();
  const { mediaType, extraction, text, pictures } = await extractFileContent(filename, loadBytes);
  await Promise.all([
    text.size > 0 && env.FILES.put(buildFileObjectKey(caller, id, "text"), text),
    ...pictures.map(({ page, png }) => env.FILES.put(buildFileObjectKey(caller, id, `page-${page}`), png)),
  ]);
  return getConversationStub(env, caller).finishUpload({ id, contentType: mediaType, extraction });
}

async function createFileLink({ env, caller, publicUrl }: MemberContext, fileId: string, use: "download" | "preview") {
  const file = await getConversationStub(env, caller).findFile({ id: fileId });
  if (file.scan_state !== "clean") throw new RequestError("conflict", "That file's upload has not been completed.");
  if (use === "preview" && !canPreviewMediaType(file.content_type)) {
    throw new RequestError("conflict", "Only images and PDFs have a preview. Download this file instead.");
  }
  const expiresAt = Date.now() + fileLimits.linkMs;
  const grant = signFileGrant(env, { ...caller, fileId, use, expiresAt });
  return { url: `${publicUrl}/api/v1/files/${grant}`, expires_at: formatTimestamp(expiresAt) };
}

export const fileHandlers = defineEdgeHandlers({
  async "discuss.upload.create"({ env, caller, publicUrl }, { filename, content_length, sha256 }) {
    const id = createId("file");
    const file = await getConversationStub(env, caller).reserveUpload({
      caller,
      id,
      filename,
      bytes: content_length,
      sha256,
    });
    const expiresAt = Date.parse(file.created_at) + fileLimits.unsentMs;
    return {
      upload_id: id,
      upload_url: `${publicUrl}/api/v1/uploads/${signFileGrant(env, { ...caller, fileId: id, use: "upload", expiresAt })}`,
      method: "PUT",
      required_headers: { "Content-Type": "application/octet-stream" },
      expires_at: formatTimestamp(expiresAt),
      content_length,
    };
  },

  async "discuss.upload.put"({ env, request }, input) {
    const grant = verifyFileGrant(env, input.grant, ["upload"]);
    const id = grant.fileId;
    const file = await getConversationStub(env, grant).findFile({ id });
    if (file.scan_state === "clean") throw new RequestError("conflict", "That upload is already complete.");
    await withCleanupOnRejection(env, grant, id, async () => {
      await storeUpload(env, buildFileObjectKey(grant, id, "original"), request, file);
      await getConversationStub(env, grant).findFile({ id });
    });
    return null;
  },

  async "discuss.upload.complete"(context, { upload_id: id, sha256: claimedSha256 }) {
    const { env, caller } = context;
    const { sha256, ...file } = await getConversationStub(env, caller).findFile({ id });
    if (claimedSha256 && claimedSha256 !== sha256)
      throw createInvalidRequestError("sha256: it differs from the one that was reserved.");
    if (file.scan_state === "clean") return file;
    const [storedObject] = await Promise.all([
      env.FILES.head(buildFileObjectKey(caller, id, "original")),
      getWorkspaceStub(env, caller.workspaceId).reserveStorage({ caller, fileId: id, bytes: file.content_length }),
    ]);
    if (!storedObject)
      throw new RequestError("conflict", "The file's bytes have not arrived. Send them to upload_url first.");
    return withCleanupOnRejection(env, caller, id, () => parseUpload(context, file));
  },

  "discuss.file.download": (context, { file_id }) => createFileLink(context, file_id, "download"),
  "discuss.file.preview": (context, { file_id }) => createFileLink(context, file_id, "preview"),

  async "discuss.file.content"({ env }, input) {
    const grant = verifyFileGrant(env, input.grant, ["download", "preview"]);
    const { filename, content_type } = await getConversationStub(env, grant).findFile({ id: grant.fileId });
    const { body } = await readFileObject(env, grant, grant.fileId, "original");
    const headers = buildDownloadHeaders(filename, content_type, grant.use === "preview" ? "inline" : "attachment");
    return new Response(body, { headers });
  },
});
