import { expect, test } from "vitest";
import {
  countConversationRows,
  crashAndRecover,
  queryConversation,
  resetConversation,
  runJobsNow,
  seedMessages,
} from "../../support/conversation.ts";
import {
  fetchMessage,
  filterPartsByType,
  findPart,
  getMessageReceipts,
  listMessages,
  sendAndWaitForResponse,
  sendMessage,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { searchHistory } from "../support/messages.ts";
import { createSampleTeamWithModel } from "../support/scripted-model.ts";
import { getCommentBodies } from "../support/tasks.ts";

const readTaskReply = { calls: [{ name: "task_get", arguments: { task: "ASG-1" } }] };
const hangingReply = { text: "never", holdAfter: 0 };
const waitForRequestCount = (model, count) => expect.poll(async () => (await model.getRequests()).length).toBe(count);

/**
 * Makes every tool result write to the journal fail, so that a change commits but its result is never stored. Returns a
 * function that removes the fault.
 */
async function blockResultWrites(member) {
  await queryConversation(
    member,
    "CREATE TRIGGER lose BEFORE UPDATE ON calls WHEN new.call ->> 'result' IS NOT NULL BEGIN SELECT raise(ABORT, 'lost'); END",
  );
  return () => queryConversation(member, "DROP TRIGGER lose");
}

test("G1: after a reset mid-response, the alarm alone completes the turn and the turn queued behind it", async () => {
  const { member, model } = await createSampleTeamWithModel([
    { chunks: ["Hal", "f"], holdAfter: 1 },
    "Whole",
    "Second",
  ]);
  const firstTurn = await sendMessage(member, "a");
  await sendMessage(member, "b");
  await model.waitUntilHeld();
  await resetConversation(member);
  await waitForRequestCount(model, 3);
  await expect
    .poll(async () => (await listMessages(member)).map(({ content }) => content))
    .toEqual(["a", "Whole", "b", "Second"]);
  expect((await fetchMessage(member, firstTurn.response)).state).toBe("final");
});

test("G3: a change that committed just before a reset exists once, with one receipt", async () => {
  const member = await createTeam({ sampleData: true });
  const unblockResultWrites = await blockResultWrites(member);
  const { response } = await sendMessage(member, "Comment on ASG-7: exactly once");
  await expect.poll(() => getCommentBodies(member, "ASG-7")).toContain("exactly once");
  await resetConversation(member);
  await unblockResultWrites();
  await runJobsNow(member, "turns.watchdog");
  expect(getMessageReceipts(await waitUntilFinished(member, response))).toHaveLength(1);
  expect((await getCommentBodies(member, "ASG-7")).filter((body) => body === "exactly once")).toHaveLength(1);
});

test("Stop shows the receipt of a change that had already committed", async () => {
  const member = await createTeam({ sampleData: true });
  const unblockResultWrites = await blockResultWrites(member);
  const { response } = await sendMessage(member, "Move ASG-1 to Done");
  await expect.poll(async () => (await member.requestOk("GET W/tasks/ASG-1")).status.label).toBe("Done");
  await unblockResultWrites();
  await member.requestOk(`POST W/discuss/messages/${response.id}/cancel`);
  const cancelledResponse = await waitUntilFinished(member, response);
  expect(cancelledResponse.state).toBe("cancelled");
  expect(getMessageReceipts(cancelledResponse)).toMatchObject([{ tool: "task_update", state: "committed" }]);
});

test("recovery resumes from the journal: a turn that progresses between ten resets completes, and no step is repeated", async () => {
  const { member, model } = await createSampleTeamWithModel([
    ...Array(10).fill([readTaskReply, hangingReply]).flat(),
    "Done at last",
  ]);
  const { response } = await sendMessage(member, "look ten times");
  for (let round = 1; round <= 10; round++) {
    await waitForRequestCount(model, round * 2);
    await crashAndRecover(member);
  }
  const finalResponse = await waitUntilFinished(member, response);
  expect(finalResponse.content).toBe("Done at last");
  expect(filterPartsByType(finalResponse, "tool_activity")).toHaveLength(10);
});

test("three attempts without progress fail the turn, and later turns still run", async () => {
  const { member, model } = await createSampleTeamWithModel([hangingReply, hangingReply, hangingReply, "Hello"]);
  const { response } = await sendMessage(member, "a");
  for (const count of [1, 2, 3]) {
    await waitForRequestCount(model, count);
    await crashAndRecover(member);
  }
  expect(findPart(await waitUntilFinished(member, response), "response_failure").code).toBe("interrupted");
  expect((await sendAndWaitForResponse(member, "hi")).content).toBe("Hello");
});

test("a provider's signature survives an approval and a reset, and is never exposed in a response", async () => {
  const calls = [{ name: "task_comment_create", arguments: { task: "ASG-1", body: "Signed" } }];
  const { member, model } = await createSampleTeamWithModel([{ calls, signature: "OPAQUE-SIGNATURE" }, "Posted"], {
    provider: "google",
  });
  const approvalResponse = await sendAndWaitForResponse(member, "leave a note there");
  await resetConversation(member);
  expect((await submitDecisionAndWait(member, approvalResponse, "approve")).content).toBe("Posted");
  expect(JSON.stringify((await model.getRequests())[1])).toContain("OPAQUE-SIGNATURE");
  const runEvents = await member.requestOk(`GET W/discuss/messages/${approvalResponse.id}/run-events`);
  expect(JSON.stringify([await listMessages(member), runEvents])).not.toContain("OPAQUE");
});

test("a large tool result is truncated at a character boundary and marked, and row size stays bounded", async () => {
  const { member, model } = await createSampleTeamWithModel([readTaskReply, "Read it"]);
  for (let index = 0; index < 20; index++)
    await member.requestOk("POST W/tasks/ASG-1/comments", { body: "😀".repeat(10_000) });
  expect((await sendAndWaitForResponse(member, "read the first one")).content).toBe("Read it");
  const { content } = (await model.getRequests())[1].messages.at(-1);
  expect(content).toMatch(/😀\n\[Cut here/u);
  expect(content.isWellFormed()).toBe(true);
  expect(
    (await queryConversation(member, "SELECT max(length(CAST(call AS BLOB))) AS bytes FROM calls"))[0].bytes,
  ).toBeLessThan(100_000);
});

test("every request fits a small context window, and includes the question and each tool result", async () => {
  const member = await createTeam();
  const documents = [];
  for (const title of ["A", "B", "C"])
    documents.push(await member.requestOk("POST W/documents", { title, content: "word ".repeat(40_000) }));
  const steps = documents.map(({ id }) => ({ calls: [{ name: "document_get", arguments: { document_id: id } }] }));
  const model = await setUpScriptedModel(member, [...steps, "Compared"], { config: { context_tokens: 8000 } });
  await seedMessages(member, 1000, "printf('%.900c', 'x')");
  expect((await sendAndWaitForResponse(member, "compare THE THREE")).content).toBe("Compared");
  const requests = await model.getRequests();
  for (const request of requests) {
    expect(JSON.stringify([request.messages, request.tools]).length / 4 + request.max_tokens).toBeLessThan(8000);
    expect(request.messages.some(({ content }) => content.endsWith("\n\ncompare THE THREE"))).toBe(true);
  }
  expect(requests.at(-1).messages.filter(({ role }) => role === "tool")).toHaveLength(3);
});

test("a turn after a cold start reads about as many rows at 50,000 messages as at 600", async () => {
  const measureRowsRead = async (count) => {
    const { member, model } = await createSampleTeamWithModel(["Hi"]);
    await seedMessages(member, count);
    await searchHistory(member, "indexed");
    await resetConversation(member);
    const socket = await member.openSocket("W/discuss/socket");
    const { read: rowsRead } = await countConversationRows(member, async () => {
      await sendMessage(member, "hello");
      await expect.poll(() => JSON.stringify(socket.frames)).toContain('"completed"');
    });
    expect(await model.getRequests()).toHaveLength(1);
    return rowsRead;
  };
  const [smallHistoryRowCount, largeHistoryRowCount] = [await measureRowsRead(600), await measureRowsRead(50_000)];
  expect(smallHistoryRowCount).toBeGreaterThan(20);
  expect(largeHistoryRowCount).toBeLessThan(smallHistoryRowCount + 10);
});

test("a response of 1,000 chunks does not write a row per chunk", async () => {
  const { member } = await createSampleTeamWithModel([{ chunks: Array(1000).fill("word ") }]);
  const { written: rowsWritten } = await countConversationRows(member, async () =>
    expect((await sendAndWaitForResponse(member, "hi")).content).toHaveLength(4999),
  );
  expect(rowsWritten).toBeGreaterThan(8);
  expect(rowsWritten).toBeLessThan(35);
});
