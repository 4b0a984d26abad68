import { expect, test } from "vitest";
import { queryConversation, seedMessages } from "../../support/conversation.ts";
import { sendAndWaitForResponse, sendMessage, waitUntilFinished } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { searchHistory } from "../support/messages.ts";

const getSequences = (page) => page.messages.map(({ sequence }) => sequence);

test("pagination goes backwards from the newest message, with each page in ascending order", async () => {
  const member = await createTeam();
  await seedMessages(member, 5);
  const fetchPage = (args) => member.requestOk("GET W/discuss/messages", { limit: 2, ...args });
  expect(await fetchPage({})).toMatchObject({
    next_before: 4,
    last_sequence: 5,
    messages: [{ sequence: 4 }, { sequence: 5 }],
  });
  expect(getSequences(await fetchPage({ before: 4 }))).toEqual([2, 3]);
  expect(await fetchPage({ before: 2 })).toMatchObject({ next_before: null, messages: [{ sequence: 1 }] });
  expect(getSequences(await fetchPage({ after: 2 }))).toEqual([3, 4]);
});

test("archives group messages by date in the requested timezone", async () => {
  const member = await createTeam();
  await seedMessages(member, 4);
  await queryConversation(
    member,
    "UPDATE messages SET created_at = ? + sequence * 3600000",
    Date.parse("2026-03-01T21:30:00Z"),
  );
  const listArchiveDays = async (timezone) =>
    (await member.requestOk("GET W/discuss/archives", { timezone })).days.map(
      ({ date, first_sequence: firstSequence, count }) => [date, firstSequence, count],
    );
  expect(await listArchiveDays("UTC")).toEqual([
    ["2026-03-02", 3, 2],
    ["2026-03-01", 1, 2],
  ]);
  expect(await listArchiveDays("Asia/Tokyo")).toEqual([["2026-03-02", 1, 4]]);
});

test("read state only moves forward, and the member's own messages are never unread", async () => {
  const member = await createTeam();
  await sendAndWaitForResponse(member, "one");
  await sendAndWaitForResponse(member, "two");
  const markRead = (throughSequence) =>
    member.requestOk("POST W/discuss/read-state", { through_sequence: throughSequence });
  expect((await member.requestOk("GET W/discuss/messages")).unread_count).toBe(2);
  expect(await markRead(3)).toMatchObject({ last_read_sequence: 3, unread_count: 1 });
  expect(await markRead(1)).toMatchObject({ last_read_sequence: 3, unread_count: 1 });
  expect(await markRead(999)).toMatchObject({ last_read_sequence: 4, unread_count: 0 });
});

test("history search works in any script, ignores case and accents, and treats operators as literal text", async () => {
  const member = await createTeam();
  for (const text of ["東京のオフィスへ行く", "Le café de Zoë", "Запуск в пятницу", 'say "NEAR" (x*'])
    await sendAndWaitForResponse(member, text);
  for (const [searchText, sequence] of [
    ["東京", 1],
    ["CAFE zoe", 3],
    ["запуск", 5],
    ['"NEAR" (x*', 7],
  ]) {
    expect(getSequences(await searchHistory(member, searchText)), searchText).toEqual([sequence]);
  }
  expect(getSequences(await searchHistory(member, "*("))).toEqual([]);
});

test("search paginates over old matches, and finds a response that was still running during the previous search", async () => {
  const member = await createTeam();
  const model = await setUpScriptedModel(member, [{ text: "Zeppelin", holdAfter: 0 }]);
  await seedMessages(member, 1200);
  const { response } = await sendMessage(member, "hi");
  const firstPage = await searchHistory(member, "message", { limit: 2 });
  expect(getSequences(firstPage)).toEqual([1199, 1200]);
  expect(getSequences(await searchHistory(member, "message", { limit: 2, before: firstPage.next_before }))).toEqual([
    1197, 1198,
  ]);
  await model.waitUntilHeld();
  await model.release();
  await waitUntilFinished(member, response);
  expect(getSequences(await searchHistory(member, "zeppelin"))).toEqual([response.sequence]);
});

test("a conversation is private to its member, and is excluded from Workspace search", async () => {
  const owner = await createTeam();
  const member = await owner.invite("member");
  const { user: userMessage } = await sendMessage(member, "my zeppelin plan");
  expect((await owner.request(`GET W/discuss/messages/${userMessage.id}`)).status).toBe(404);
  expect((await searchHistory(owner, "zeppelin")).messages).toEqual([]);
  expect((await member.requestOk("GET W/search", { q: "zeppelin" })).items).toEqual([]);
  const writeOnlyClient = await member.createScopedClient({ scopes: ["assign:write"] });
  expect((await writeOnlyClient.request("GET W/discuss/messages")).status).toBe(403);
});

test("run events list a response's steps, paginated, without tool arguments or results", async () => {
  const member = await createTeam({ sampleData: true });
  const calls = [
    { name: "search", arguments: { q: "typeface" } },
    { name: "task_get", arguments: { task: "ASG-404" } },
  ];
  await setUpScriptedModel(member, [{ calls }, "Found it"]);
  const { id } = await sendAndWaitForResponse(member, "look around");
  const fetchPage = (args) => member.requestOk(`GET W/discuss/messages/${id}/run-events`, args);
  const { events, run_state: runState } = await fetchPage({});
  expect(runState).toBe("completed");
  expect(events.map(({ kind }) => kind)).toEqual([
    "run.queued",
    "run.started",
    "tool.started",
    "tool.completed",
    "tool.started",
    "tool.failed",
    "run.completed",
  ]);
  expect(events[3].detail).toMatchObject({
    public_name: "search",
    operation: "read",
    state: "completed",
    result_count: 1,
  });
  expect(JSON.stringify(events)).not.toContain("typeface");
  expect(await fetchPage({ after: 2, limit: 2 })).toMatchObject({
    events: events.slice(2, 4),
    cursor: 4,
    has_more: true,
  });
});
