import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { findPart, listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { buildPdf } from "../../support/documents.ts";
import { createTeam, workerTransport } from "../../support/team.ts";
import { computeSha256, putUploadContent, reserveUpload, uploadTestFile } from "../../support/uploads.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";
import { postTurnRequest } from "../support/messages.ts";

const MIB = 1024 * 1024;

const listStoredObjects = async ({ workspaceId }) =>
  (await env.FILES.list({ prefix: `files/${workspaceId}/` })).objects;
const getUsedBytes = async (owner) => (await owner.requestOk("GET W/storage")).used_bytes;
const fetchSignedUrl = ({ url }) => workerTransport.fetch(new URL(url).pathname);
const postAttachments = (member, attachmentIds) =>
  postTurnRequest(member, { content: "", attachment_ids: attachmentIds });

async function expectStorageEmpty(owner) {
  await expect.poll(() => listStoredObjects(owner)).toEqual([]);
  await expect.poll(() => getUsedBytes(owner)).toBe(0);
}

describe("an upload", () => {
  it("is reserved, sent, completed and attached to a message without text", async () => {
    const owner = await createTeam();
    const { status, body: reservation } = await reserveUpload(owner, "plan.csv", "a,b\n1,2\n");
    const uploadId = reservation.upload_id;
    expect([status, reservation.method, reservation.content_length]).toEqual([201, "PUT", 8]);
    expect((await owner.request("POST W/discuss/uploads/{upload_id}/complete", { upload_id: uploadId })).status).toBe(
      409,
    );
    expect((await putUploadContent(owner, reservation, "a,b\n1,2\n")).status).toBe(204);
    expect((await postAttachments(owner, [uploadId])).status).toBe(409);
    expect((await owner.request(`POST W/discuss/files/${uploadId}/download`)).status).toBe(409);

    const file = await owner.requestOk("POST W/discuss/uploads/{upload_id}/complete", { upload_id: uploadId });
    expect(file).toMatchObject({ filename: "plan.csv", content_type: "text/csv", scan_state: "clean" });
    expect(await owner.requestOk("POST W/discuss/uploads/{upload_id}/complete", { upload_id: uploadId })).toEqual(file);
    const { body: turn } = await postAttachments(owner, [file.id]);
    expect(findPart(turn.user, "attachments").files).toEqual([
      { id: file.id, filename: "plan.csv", content_length: 8, content_type: "text/csv" },
    ]);
    expect(await getUsedBytes(owner)).toBe(8);
  });

  it.each([
    ["different bytes", "hellO"],
    ["more bytes", "hello!"],
  ])("is deleted when the body has %s than the reservation declared", async (_, bytes) => {
    const owner = await createTeam();
    const { body: reservation } = await reserveUpload(owner, "note.txt", "hello");
    expect((await putUploadContent(owner, reservation, bytes)).body.error.code).toBe("checksum_mismatch");
    expect((await owner.request(`GET W/discuss/files/${reservation.upload_id}`)).status).toBe(404);
    await expectStorageEmpty(owner);
  });

  it("is rejected when a body of unknown length is too long", async () => {
    const owner = await createTeam();
    const { body: reservation } = await reserveUpload(owner, "note.txt", "hello");
    const body = new Blob(["hello, and more"]).stream().pipeThrough(new TransformStream());
    const response = await workerTransport.fetch(new URL(reservation.upload_url).pathname, { method: "PUT", body });
    expect((await response.json()).error.code).toBe("checksum_mismatch");
    await expectStorageEmpty(owner);
  });

  it("is deleted when cancelled, and its upload URL returns 404", async () => {
    const owner = await createTeam();
    const { body: reservation } = await reserveUpload(owner, "note.txt", "hello");
    await putUploadContent(owner, reservation, "hello");
    await owner.requestOk(`DELETE W/discuss/uploads/${reservation.upload_id}`);
    expect((await putUploadContent(owner, reservation, "hello")).status).toBe(404);
    await expectStorageEmpty(owner);
  });

  it("requires a valid filename and a size within the limit", async () => {
    const owner = await createTeam();
    const validFields = { filename: "a.txt", content_length: 1, sha256: computeSha256("a") };
    const invalidNames = ["../a.txt", "a\\b.txt", "a\nb.txt", ".env", "a.txt "].map((filename) => ({ filename }));
    for (const invalidFields of [
      ...invalidNames,
      { content_length: 0 },
      { content_length: 10 * MIB + 1 },
      { sha256: "AB" },
    ]) {
      const { status, body } = await owner.request("POST W/discuss/uploads", { ...validFields, ...invalidFields });
      expect([status, Object.keys(body.error.details)]).toEqual([400, Object.keys(invalidFields)]);
    }
  });

  it("counts against the Workspace's quota until it is deleted", async () => {
    const owner = await createTeam();
    const admin = await owner.invite("admin");
    expect((await admin.request("PUT W/storage", { limit_bytes: 99 })).status).toBe(403);
    await owner.requestOk("PUT W/storage", { limit_bytes: 8 });
    const file = await uploadTestFile(admin, "one.txt", "12345");
    const { status, body } = await reserveUpload(owner, "two.txt", "12345");
    expect([status, body.quota]).toEqual([409, { limit_bytes: 8, used_bytes: 5, per_object_limit_bytes: 10 * MIB }]);
    await admin.requestOk(`DELETE W/discuss/files/${file.id}`);
    expect((await reserveUpload(owner, "two.txt", "12345")).status).toBe(201);
  });

  it("requires a plan that includes Discuss", async () => {
    const owner = await createTeam();
    await owner.requestOk("PUT W/billing", { plan: "free" });
    expect((await reserveUpload(owner, "a.txt", "a")).body.error.code).toBe("discuss_entitlement_required");
  });
});

describe("a file", () => {
  it("G10: is private to its member, and is deleted with the membership", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const { id } = await uploadTestFile(member, "scan.pdf", buildPdf([["Private"]]));
    const link = await member.requestOk(`POST W/discuss/files/${id}/download`);
    for (const route of [
      `GET W/discuss/files/${id}`,
      `POST W/discuss/files/${id}/download`,
      `DELETE W/discuss/files/${id}`,
    ]) {
      expect((await owner.request(route)).status).toBe(404);
    }
    expect((await postAttachments(owner, [id])).status).toBe(404);
    expect(await listStoredObjects(owner)).toHaveLength(3);

    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    await expectStorageEmpty(owner);
    expect((await fetchSignedUrl(link)).status).toBe(404);
  });

  it("downloads from a signed URL as an attachment that cannot execute as HTML", async () => {
    const owner = await createTeam();
    const html = "<!doctype html><script>alert(1)</script>";
    const { id } = await uploadTestFile(owner, 'résumé "1".html', html);
    const link = await owner.requestOk(`POST W/discuss/files/${id}/download`);
    const response = await fetchSignedUrl(link);
    expect(await response.text()).toBe(html);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "text/plain",
      "content-disposition": expect.stringMatching(/^attachment; filename=/),
      "content-security-policy": "default-src 'none'; sandbox",
      "x-content-type-options": "nosniff",
    });
    expect((await owner.request(`POST W/discuss/files/${id}/preview`)).status).toBe(409);
    expect((await fetchSignedUrl({ url: link.url.replace(".download.", ".preview.") })).status).toBe(404);
    await owner.requestOk(`DELETE W/discuss/files/${id}`);
    expect((await fetchSignedUrl(link)).status).toBe(404);
  });

  it("previews inline if it is a PDF", async () => {
    const owner = await createTeam();
    const { id } = await uploadTestFile(owner, "no extension", buildPdf([["Hello"]]));
    const { headers } = await fetchSignedUrl(await owner.requestOk(`POST W/discuss/files/${id}/preview`));
    expect(headers.get("Content-Type")).toBe("application/pdf");
    expect(headers.get("Content-Disposition")).toMatch(/^inline/);
  });

  it("expires after one day unless it was attached to a message", async () => {
    const owner = await createTeam();
    const [attachedFile, unattachedFile] = [
      await uploadTestFile(owner, "sent.txt", "kept"),
      await uploadTestFile(owner, "unsent.txt", "dropped"),
    ];
    expect(Date.parse(unattachedFile.expires_at) - Date.parse(unattachedFile.created_at)).toBe(24 * 3_600_000);
    await sendAndWaitForResponse(owner, "Here", { attachment_ids: [attachedFile.id] });
    const conversation = getMemberConversationStub(owner);
    await runInDurableObject(conversation, (_, { storage }) => {
      storage.sql.exec("UPDATE files SET created_at = created_at - 86400000");
      storage.sql.exec("UPDATE jobs SET due_at = due_at - 86400000 WHERE kind = 'file.expire'");
    });
    expect((await postAttachments(owner, [unattachedFile.id])).status).toBe(404);
    await runDurableObjectAlarm(conversation);
    await expect.poll(() => getUsedBytes(owner)).toBe(4);
    expect((await listStoredObjects(owner)).filter(({ key }) => !key.includes(attachedFile.id))).toEqual([]);
    expect((await owner.requestOk(`GET W/discuss/files/${attachedFile.id}`)).expires_at).toBeNull();
  });

  it("cannot bring a message's attachments over 20 MiB", async () => {
    const owner = await createTeam();
    const image = Buffer.alloc(7 * MIB).fill("GIF89a", 0, 6);
    const ids = [];
    for (const name of ["a.gif", "b.gif", "c.gif"]) ids.push((await uploadTestFile(owner, name, image)).id);
    expect((await postAttachments(owner, ids)).body.error.message).toContain("20 MiB");
    expect(await listMessages(owner)).toEqual([]);
    expect((await postAttachments(owner, ids.slice(1))).status).toBe(202);
  });
});
