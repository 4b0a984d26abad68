import { runInDurableObject } from "cloudflare:test";
import { expect, it } from "vitest";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam, workerTransport } from "../../support/team.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";

it("continues an AG-UI stream across a Conversation restart, and replaces the text already streamed", async () => {
  const member = await createTeam();
  await setUpScriptedModel(member, [{ chunks: ["First ", "try"], holdAfter: 1 }, "Second try"]);
  const messages = [{ id: "m1", role: "user", content: "Tell me something" }];
  const response = await workerTransport.fetch(`/api/v1/workspaces/${member.workspaceId}/discuss/ag-ui`, {
    method: "POST",
    headers: { Authorization: `Bearer ${member.token}`, "Content-Type": "application/json" },
    body: JSON.stringify({ threadId: "t", runId: "r", messages }),
  });
  let streamText = "";
  const streamFinished = (async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) streamText += text;
  })();
  await expect.poll(() => streamText).toContain('"delta":"First"');
  await runInDurableObject(getMemberConversationStub(member), (_, state) => state.abort()).catch(() => {});
  await streamFinished;
  const events = streamText.match(/(?<=^data: ).+/gm).map((line) => JSON.parse(line));
  expect(events.slice(-2)).toMatchObject([
    { type: "MESSAGES_SNAPSHOT", messages: [...messages, { role: "assistant", content: "Second try" }] },
    { type: "RUN_FINISHED", outcome: { type: "success" } },
  ]);
});
