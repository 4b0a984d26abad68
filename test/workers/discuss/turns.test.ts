import { describe, expect, test } from "vitest";
import {
  fetchMessage,
  findPart,
  listMessages,
  sendAndWaitForResponse,
  sendMessage,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { createTeam } from "../../support/team.ts";
import { postTurnRequest, searchHistory } from "../support/messages.ts";
import { createTeamWithModel } from "../support/scripted-model.ts";
import { getSocketEvents } from "../support/socket-frames.ts";

const cancelMessage = (member, message) => member.requestOk(`POST W/discuss/messages/${message.id}/cancel`);

describe("sending", () => {
  test("a turn is stored before the model responds, and then contains the model's text", async () => {
    const { member, model } = await createTeamWithModel([{ chunks: ["Hello", " there"], holdAfter: 0 }]);
    const { status, body, headers } = await postTurnRequest(member, { content: "hi" });
    expect(status).toBe(202);
    expect(headers.get("Cache-Control")).toBe("private, no-store");
    expect(body).toMatchObject({
      replayed: false,
      user: { role: "user", content: "hi", sequence: 1, state: "final" },
      response: { role: "assistant", state: "pending", run_state: "running", parent_message_id: body.user.id },
    });
    expect(await listMessages(member)).toHaveLength(2);
    await model.waitUntilHeld();
    await model.release();
    expect(await waitUntilFinished(member, body.response)).toMatchObject({
      state: "final",
      run_state: "completed",
      content: "Hello there",
    });
  });

  test("POST /messages also queues a turn, and returns 201", async () => {
    const { member } = await createTeamWithModel(["Yes"]);
    const { status, body } = await member.request(
      "POST W/discuss/messages",
      { content: "hi" },
      { key: "first-message-key" },
    );
    expect(status).toBe(201);
    expect((await waitUntilFinished(member, body.response)).content).toBe("Yes");
  });

  test("G3: the same idempotency key replays the turn, even concurrently, and different content or context returns 409", async () => {
    const { member, model } = await createTeamWithModel(["Once"]);
    const responses = await Promise.all([1, 2, 3].map(() => postTurnRequest(member, { content: "hi" }, "same-key")));
    expect(new Set(responses.map(({ body }) => body.response.id)).size).toBe(1);
    expect(responses.filter(({ body }) => !body.replayed)).toHaveLength(1);
    await waitUntilFinished(member, responses[0].body.response);
    expect((await postTurnRequest(member, { content: "hi" }, "same-key")).body).toMatchObject({
      replayed: true,
      response: { content: "Once" },
    });
    for (const conflictingBody of [{ content: "ho" }, { content: "hi", context: { surface: "global" } }]) {
      expect((await postTurnRequest(member, conflictingBody, "same-key")).status).toBe(409);
    }
    expect(await model.getRequests()).toHaveLength(1);
  });

  test("a message allows 8,000 Unicode characters, and requires non-blank content and an idempotency key", async () => {
    const member = await createTeam();
    expect((await postTurnRequest(member, { content: "😀".repeat(8000) })).status).toBe(202);
    expect((await postTurnRequest(member, { content: "a".repeat(8001) })).body.error.message).toContain("8000");
    expect((await postTurnRequest(member, { content: " \n" })).status).toBe(400);
    expect((await member.request("POST W/discuss/turns", { content: "hi" }, { key: "" })).status).toBe(400);
    expect(await listMessages(member)).toHaveLength(2);
  });

  test("follow-up turns are queued, and each prompt includes the previous responses", async () => {
    const { member, model } = await createTeamWithModel([{ text: "One", holdAfter: 0 }, "Two", "Three"]);
    const turns = [await sendMessage(member, "a"), await sendMessage(member, "b"), await sendMessage(member, "c")];
    expect(turns.map((turn) => turn.response.run_state)).toEqual(["running", "queued", "queued"]);
    await model.waitUntilHeld();
    expect(await model.getRequests()).toHaveLength(1);
    await model.release();
    await waitUntilFinished(member, turns[2].response);
    expect((await listMessages(member)).map((message) => message.content)).toEqual([
      "a",
      "One",
      "b",
      "Two",
      "c",
      "Three",
    ]);
    const lastRequest = (await model.getRequests())[2];
    expect(lastRequest.messages.slice(1).map(({ content }) => content.split("</context>\n\n").at(-1))).toEqual([
      "a",
      "One",
      "b",
      "Two",
      "c",
    ]);
  });

  test("the queue is limited to 100 turns, and the next is rejected with Retry-After", async () => {
    const { member } = await createTeamWithModel([{ text: "One", holdAfter: 0 }]);
    const responses = await Promise.all(
      Array.from({ length: 102 }, (_, index) => postTurnRequest(member, { content: `m${index}` })),
    );
    const rejectedResponses = responses.filter(({ status }) => status !== 202);
    expect(rejectedResponses.map(({ status, headers }) => [status, headers.get("Retry-After")])).toEqual([[429, "5"]]);
  });

  test("with no model, Discuss reports that none is connected and offers suggestions", async () => {
    const response = await sendAndWaitForResponse(await createTeam(), "Write me a poem");
    expect(response.content).toContain("No model is connected");
    expect(findPart(response, "suggestions").suggestions.length).toBeGreaterThan(0);
  });
});

describe("stopping", () => {
  test("Stop aborts the model request and preserves the partial text", async () => {
    const { member, model } = await createTeamWithModel([{ chunks: ["Hel", "lo"], holdAfter: 1 }, "Next"]);
    const socket = await member.openSocket("W/discuss/socket");
    const { response } = await sendMessage(member, "hi");
    await expect.poll(() => socket.frames.find((frame) => frame.type === "text")?.text).toBe("Hel");
    await cancelMessage(member, response);
    const cancelledResponse = await waitUntilFinished(member, response);
    expect(cancelledResponse).toMatchObject({ state: "cancelled", run_state: "cancelled", content: "Hel" });
    await expect.poll(async () => (await model.getRequestDetails())[0].aborted).toBe(true);
    const states = getSocketEvents(socket).map((event) => event.message.run_state);
    expect(states).toContain("cancel_requested");

    await model.release();
    expect((await sendAndWaitForResponse(member, "again")).content).toBe("Next");
    expect(await cancelMessage(member, response)).toEqual(cancelledResponse);
  });

  test("a queued response can be cancelled without affecting the running response", async () => {
    const { member, model } = await createTeamWithModel([{ text: "One", holdAfter: 0 }, "Three"]);
    const [firstTurn, secondTurn, thirdTurn] = [
      await sendMessage(member, "a"),
      await sendMessage(member, "b"),
      await sendMessage(member, "c"),
    ];
    expect((await cancelMessage(member, secondTurn.response)).state).toBe("cancelled");
    expect((await fetchMessage(member, firstTurn.response)).run_state).toBe("running");
    await model.waitUntilHeld();
    await model.release();
    expect((await waitUntilFinished(member, thirdTurn.response)).content).toBe("Three");
    expect((await member.request(`POST W/discuss/messages/${firstTurn.user.id}/cancel`)).status).toBe(409);
  });
});

describe("failures", () => {
  test("a stalled provider fails the turn with a sanitized error code, and the next turn runs", async () => {
    const { member, model } = await createTeamWithModel([{ chunks: ["Hel", "lo"], holdAfter: 1 }, "Fine"], {
      config: { stall_seconds: 1 },
    });
    const [firstTurn, secondTurn] = [await sendMessage(member, "a"), await sendMessage(member, "b")];
    const failedResponse = await waitUntilFinished(member, firstTurn.response);
    expect(failedResponse).toMatchObject({ state: "failed", run_state: "failed" });
    expect(findPart(failedResponse, "response_failure")).toMatchObject({
      schema: "assign.discuss.response_failure.v1",
      code: "model_stalled",
    });
    expect((await waitUntilFinished(member, secondTurn.response)).content).toBe("Fine");
    expect((await model.getRequestDetails())[0].aborted).toBe(true);
  });

  test("a provider's error text is never exposed to the member", async () => {
    const { member } = await createTeamWithModel([{ status: 401, body: { error: { message: "bad key sk-SECRET" } } }]);
    const failedResponse = await sendAndWaitForResponse(member, "hi");
    expect(findPart(failedResponse, "response_failure").code).toBe("model_unauthorized");
    expect(JSON.stringify(failedResponse)).not.toContain("SECRET");
  });

  test("a response that reaches an output limit is marked cut_short", async () => {
    const { member } = await createTeamWithModel([
      { text: "Half", finish: "length" },
      { chunks: Array(40).fill("😀".repeat(333)) },
    ]);
    expect(findPart(await sendAndWaitForResponse(member, "a"), "response_outcome").execution_state).toBe("cut_short");
    const longResponse = await sendAndWaitForResponse(member, "b");
    expect(longResponse.content).toBe("😀".repeat(8000));
    expect(findPart(longResponse, "response_outcome").execution_state).toBe("cut_short");
  });

  test("reasoning is excluded from frames, messages and search", async () => {
    const { member } = await createTeamWithModel([
      { chunks: ["<thi", "nk>SECRET</th", "ink>Hi"], reasoning: "SECRET" },
    ]);
    const socket = await member.openSocket("W/discuss/socket");
    expect((await sendAndWaitForResponse(member, "hello")).content).toBe("Hi");
    expect(JSON.stringify([socket.frames, await listMessages(member)])).not.toContain("SECRET");
    expect((await searchHistory(member, "SECRET")).messages).toEqual([]);
  });
});
