import { createHash } from "node:crypto";

export const computeSha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export const reserveUpload = (member, filename, bytes) =>
  member.request("POST W/discuss/uploads", {
    filename,
    content_length: Buffer.byteLength(bytes),
    sha256: computeSha256(bytes),
  });

export const putUploadContent = (member, { upload_url, required_headers }, bytes) =>
  member.anonymous.request(`PUT ${new URL(upload_url).pathname}`, bytes, { headers: required_headers });

/** Reserves, uploads and completes a file. Returns the first failed response, or the completion response. */
export async function tryUpload(member, filename, bytes) {
  const reserveResponse = await reserveUpload(member, filename, bytes);
  if (reserveResponse.status !== 201) return reserveResponse;
  const putResponse = await putUploadContent(member, reserveResponse.body, bytes);
  if (putResponse.status !== 204) return putResponse;
  return member.request("POST W/discuss/uploads/{upload_id}/complete", { upload_id: reserveResponse.body.upload_id });
}

export async function uploadTestFile(member, filename, bytes) {
  const { status, body } = await tryUpload(member, filename, bytes);
  if (status !== 200) throw new Error(`Uploading ${filename} returned ${status}: ${JSON.stringify(body)}`);
  return body;
}
