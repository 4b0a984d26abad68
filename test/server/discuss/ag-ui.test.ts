import { buildResumeArray, HttpAgent } from "@ag-ui/client";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { listMessages, waitUntilFinished } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

let server: Awaited<ReturnType<typeof startTestServer>>;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

async function setUpAgent(replies) {
  const member = await createRemoteTeam(server);
  const model = replies && (await setUpScriptedModel(member, replies));
  const url = `${server.url}/api/v1/workspaces/${member.workspaceId}/discuss/ag-ui`;
  const agent = new HttpAgent({ url, headers: { Authorization: `Bearer ${member.token}` } });
  const events = [];
  agent.subscribe({ onEvent: ({ event }) => void events.push(event) });
  const sendText = (content) => {
    agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
    return agent.runAgent();
  };
  const resumeRun = (response) => {
    const responses = Object.fromEntries(agent.pendingInterrupts.map(({ id }) => [id, response]));
    return agent.runAgent({ resume: buildResumeArray(agent.pendingInterrupts, responses) });
  };
  const getLastAnswer = () => agent.messages.findLast(({ role }) => role === "assistant")?.content;
  const listReminders = async () => (await member.requestOk("GET W/discuss/reminders")).items;
  return { member, model, agent, events, sendText, resumeRun, getLastAnswer, listReminders };
}

const reminderToolCall = {
  calls: [{ name: "reminder_create", arguments: { title: "Pay", when: "2040-01-31 14:00" } }],
};

describe("the published AG-UI client", () => {
  it("runs a turn, streamed, in the member's own conversation", async () => {
    const { member, model, events, sendText, getLastAnswer } = await setUpAgent([
      { chunks: ["Hello ", "there."], holdAfter: 1 },
    ]);
    const run = sendText("Tell me something");
    await expect.poll(getLastAnswer).toBe("Hello");
    await model.release();
    await run;
    expect(getLastAnswer()).toBe("Hello there.");
    expect(events.at(-1)).toMatchObject({ type: "RUN_FINISHED", outcome: { type: "success" } });
    expect((await listMessages(member)).map(({ content }) => content)).toEqual(["Tell me something", "Hello there."]);
  });

  it("receives an approval as an interrupt, and resumes it", async () => {
    const { agent, sendText, resumeRun, getLastAnswer, listReminders } = await setUpAgent([
      reminderToolCall,
      "It is set.",
    ]);
    await sendText("Ping me about paying");
    expect(agent.pendingInterrupts).toMatchObject([{ reason: "approval", metadata: { review: { body: "Pay" } } }]);
    expect(await listReminders()).toEqual([]);
    await resumeRun({ status: "resolved", payload: { approved: true } });
    expect([agent.pendingInterrupts, getLastAnswer()]).toEqual([[], "It is set."]);
    expect(await listReminders()).toHaveLength(1);
  });

  it("rejects an approval by cancelling it", async () => {
    const { sendText, resumeRun, getLastAnswer, listReminders } = await setUpAgent([reminderToolCall, "Dropped."]);
    await sendText("Ping me about paying");
    await resumeRun({ status: "cancelled" });
    expect([getLastAnswer(), await listReminders()]).toEqual(["Dropped.", []]);
  });

  it("answers a question", async () => {
    const { agent, sendText, resumeRun, getLastAnswer } = await setUpAgent();
    await sendText("Remind me to call Ana");
    expect(agent.pendingInterrupts).toMatchObject([{ reason: "clarification", message: "When should I remind you?" }]);
    await resumeRun({ status: "resolved", payload: { answer: "tomorrow at 9" } });
    expect(getLastAnswer()).toMatch(/^Reminder set for .* at 09:00/);
  });

  it("reports a failed turn as RUN_ERROR", async () => {
    const { events, sendText } = await setUpAgent([{ status: 401 }]);
    await sendText("Tell me something").catch(() => {});
    expect(events.at(-1)).toMatchObject({ type: "RUN_ERROR", code: "model_unauthorized" });
  });

  it("does not cancel a turn on disconnect, and does not repeat it when the run is resent", async () => {
    const { member, model, agent, sendText } = await setUpAgent([{ chunks: ["Hello ", "there."], holdAfter: 1 }]);
    const run = sendText("Tell me something");
    await model.waitUntilHeld();
    agent.abortRun();
    await run.catch(() => {});
    await model.release();
    expect((await waitUntilFinished(member, (await listMessages(member))[1])).content).toBe("Hello there.");
    const replayedStream = await member.requestOk("POST W/discuss/ag-ui", {
      threadId: agent.threadId,
      runId: "again",
      messages: [agent.messages[0]],
    });
    expect(replayedStream).toContain('"delta":"Hello there."');
    expect(await listMessages(member)).toHaveLength(2);
  });

  it("is rejected before streaming for invalid input, an unknown interrupt or a missing scope", async () => {
    const member = await createRemoteTeam(server);
    const postRun = (client, fields) =>
      client.request("POST W/discuss/ag-ui", { threadId: "t", runId: "r", messages: [], ...fields });
    const imageMessage = {
      id: "m",
      role: "user",
      content: [{ type: "image", source: { type: "data", value: "", mimeType: "image/png" } }],
    };
    expect((await postRun(member, {})).status).toBe(400);
    expect((await postRun(member, { messages: [imageMessage] })).body.error.message).toContain("Only text");
    expect(
      (
        await postRun(member, {
          resume: [{ interruptId: "int_unknown", status: "resolved", payload: { answer: "x" } }],
        })
      ).status,
    ).toBe(404);
    expect((await postRun(await member.createScopedClient({ scopes: ["assign:write"] }), {})).status).toBe(403);
  });
});
