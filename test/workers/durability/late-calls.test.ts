import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { createAssistantCaller } from "../../../shared/api/core/caller.ts";
import { queryConversation, runInConversation, runJobsNow } from "../../support/conversation.ts";
import { createTeam } from "../../support/team.ts";
import { computeSha256, uploadTestFile } from "../../support/uploads.ts";

test("G1: a delayed duplicate reservation that is rejected does not delete the completed upload", async () => {
  const owner = await createTeam();
  const { id, filename, content_length: bytes } = await uploadTestFile(owner, "note.txt", "Keep me");
  await owner.requestOk("PUT W/billing", { plan: "team", credits: 0 });
  const caller = createAssistantCaller(owner.workspaceId, owner.membershipId);
  const reservation = { caller, id, filename, bytes, sha256: computeSha256("Keep me") };
  const reply = await runInConversation(owner, (instance) => instance.call("reserveUpload", reservation));
  expect(reply.error.code).toBe("discuss_credits_exhausted");
  expect(await owner.requestOk(`GET W/discuss/files/${id}`)).toMatchObject({ scan_state: "clean" });
  expect(await env.FILES.head(`files/${owner.workspaceId}/${owner.membershipId}/${id}/original`)).not.toBeNull();
});

test("G6: a charge that is still in the outbox is delivered after its member is removed", async () => {
  const owner = await createTeam();
  const member = await owner.invite();
  const entry = { source: "discuss", providerId: null, model: "owed", calls: 1, inputTokens: 10, outputTokens: 5 };
  await queryConversation(
    member,
    "INSERT INTO jobs (kind, key, due_at, attempts, payload) VALUES ('usage.charge', 'msg_1', ?, 1, ?)",
    Date.now() + 60_000,
    JSON.stringify({ id: "msg_1", entries: [entry] }),
  );
  await owner.requestOk(`DELETE W/members/${member.membershipId}`);
  await runJobsNow(member, "usage.charge");
  await expect
    .poll(async () => (await owner.requestOk("GET W/usage")).items)
    .toMatchObject([{ model: "owed", calls: 1 }]);
});
