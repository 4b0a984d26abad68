// Uses a JavaScript SHA-256, because WebCrypto is unavailable on pages served over plain HTTP.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { FileRecord } from "../api/files/schemas.ts";
import { createUnreachableError, parseErrorResponse } from "./errors.ts";
import type { Client, Result } from "./index.ts";

export interface UploadOptions {
  signal?: AbortSignal;
  /** Receives the fraction of bytes sent, from 0 to 1. At 1 the server is parsing the file. */
  onProgress?(fraction: number): void;
}

type UploadReservation = Result<"POST W/discuss/uploads">;

/** Uploads with `XMLHttpRequest`, because `fetch` does not report upload progress. */
function putWithProgress(
  upload: UploadReservation,
  body: Blob,
  { signal, onProgress }: UploadOptions,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(upload.method, upload.upload_url);
    for (const [name, value] of Object.entries(upload.required_headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded: loadedBytes }) => onProgress?.(loadedBytes / body.size);
    request.onload = () => {
      const headers = { "Content-Type": request.getResponseHeader("Content-Type") ?? "" };
      resolve(new Response(request.responseText || null, { status: request.status, headers }));
    };
    request.onerror = request.onabort = reject;
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

async function putFile(upload: UploadReservation, body: Blob, options: UploadOptions): Promise<void> {
  const { upload_url, method, required_headers: headers } = upload;
  const { signal } = options;
  signal?.throwIfAborted();
  const responsePromise =
    "XMLHttpRequest" in globalThis
      ? putWithProgress(upload, body, options)
      : fetch(upload_url, { method, headers, body, signal });
  const response = await responsePromise.catch(() =>
    Promise.reject(signal?.aborted ? signal.reason : createUnreachableError()),
  );
  if (!response.ok) throw parseErrorResponse(response, await response.text());
  options.onProgress?.(1);
}

/** Reserves, sends and completes an upload. Pass the result's `id` in a message's `attachment_ids`. */
export async function uploadFile(client: Client, file: File, options: UploadOptions = {}): Promise<FileRecord> {
  const checksum = bytesToHex(sha256(new Uint8Array(await file.arrayBuffer())));
  const reservation = { filename: file.name, content_length: file.size, sha256: checksum };
  // This request takes no signal, so that there is always an upload id to clean up.
  const upload = await client.request("POST W/discuss/uploads", reservation);
  const { upload_id } = upload;
  try {
    await putFile(upload, file, options);
    const requestOptions = { signal: options.signal, retries: 2 };
    return await client.request("POST W/discuss/uploads/{upload_id}/complete", { upload_id }, requestOptions);
  } catch (error) {
    // If the deletion also fails, the upload expires within a day.
    await client.request("DELETE W/discuss/files/{file_id}", { file_id: upload_id }).catch(() => {});
    throw error;
  }
}
