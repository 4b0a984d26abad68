import { expect, test } from "vitest";
import { queryConversation, runJobsNow, seedMessages } from "../../support/conversation.ts";
import { findPart, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getLastModelRequest } from "../support/scripted-model.ts";

const listNotes = async (member) =>
  findPart(await sendAndWaitForResponse(member, "/memories"), "memory_chips")?.memories ?? [];

test("a note is saved, listed, passed to the model and deleted, only for its own member", async () => {
  const owner = await createTeam();
  const model = await setUpScriptedModel(owner, [{ text: "OK", repeat: true }]);
  const { id } = findPart(await sendAndWaitForResponse(owner, "/remember I prefer Tuesdays"), "memory_chips")
    .memories[0];
  expect(await listNotes(owner)).toMatchObject([{ id, text: "I prefer Tuesdays" }]);
  await sendAndWaitForResponse(owner, "when?");
  expect((await getLastModelRequest(model)).messages.at(-1).content).toContain("newest first:\n- I prefer Tuesdays");

  const admin = await owner.invite("admin");
  expect((await sendAndWaitForResponse(admin, `/forget ${id}`)).content).toContain("no note with that id");
  await sendAndWaitForResponse(admin, "when?");
  expect(JSON.stringify(await getLastModelRequest(model))).not.toContain("Tuesdays");

  expect(findPart(await sendAndWaitForResponse(owner, `/FORGET ${id}`), "memory_chips").action).toBe("forgotten");
  await sendAndWaitForResponse(owner, "when?");
  expect(JSON.stringify(await getLastModelRequest(model))).not.toContain("private notes, newest first");
});

test("notes are limited to 1,000 characters and 32 entries, and a prompt includes 8,000 bytes of them", async () => {
  const member = await createTeam();
  const model = await setUpScriptedModel(member, ["OK"]);
  expect((await sendAndWaitForResponse(member, `/remember ${"語".repeat(1001)}`)).content).toContain(
    "1,000 characters",
  );
  for (let index = 0; index < 32; index++) await sendAndWaitForResponse(member, `/remember ${"語".repeat(1000)}`);
  expect((await sendAndWaitForResponse(member, "/remember one more")).content).toContain("32 notes");
  const notes = await listNotes(member);
  expect(notes.map(({ text }) => text.length)).toEqual(Array(32).fill(128));
  await sendAndWaitForResponse(member, "hi");
  expect((await getLastModelRequest(model)).messages.at(-1).content.match(/語/g)).toHaveLength(2000);
});

test("recall finds the member's earlier messages in any script, and labels them as context", async () => {
  const member = await createTeam();
  await sendAndWaitForResponse(member, "The launch slips to March");
  await sendAndWaitForResponse(member, "東京で発売する");
  for (const [topic, expectedText] of [
    ["the launch", "slips to March"],
    ["東京", "発売する"],
  ]) {
    const response = await sendAndWaitForResponse(member, `What did we discuss about ${topic}?`);
    expect(response.content).toContain(expectedText);
    expect(response.content).toContain("not current facts");
    expect(findPart(response, "knowledge_answer").sources[0]).toMatchObject({ kind: "message", evidence: "context" });
  }
});

test("older history is summarised after the response, metered, and included in later prompts", async () => {
  const member = await createTeam();
  const model = await setUpScriptedModel(member, [
    "First",
    { when: "Update the summary", text: "They chose Tuesdays.", usage: { input: 9000, cached: 9000, output: 100 } },
    "Second",
  ]);
  await seedMessages(member, 300);
  await sendAndWaitForResponse(member, "hello");
  expect(await model.getRequests()).toHaveLength(1);
  await runJobsNow(member, "history.summarise");
  await expect.poll(() => queryConversation(member, "SELECT key FROM facts WHERE key = 'summary'")).toHaveLength(1);
  await sendAndWaitForResponse(member, "again");
  const { messages } = await getLastModelRequest(model);
  expect(messages.length).toBeLessThanOrEqual(24);
  expect(messages.at(-1).content).toContain("They chose Tuesdays.");
  await expect
    .poll(async () => (await member.requestOk("GET W/usage")).items)
    .toMatchObject([{ calls: 3, cached_input_tokens: 9000, credits: 3 }]);
});

test("a model cannot save a note or search the web", async () => {
  const member = await createTeam();
  const calls = [
    { name: "note_create", arguments: { text: "planted" } },
    { name: "web_search", arguments: { service: "brave", query: "x" } },
  ];
  const model = await setUpScriptedModel(member, [{ calls }, "Could not"]);
  await sendAndWaitForResponse(member, "hi");
  expect(
    (await getLastModelRequest(model)).messages.slice(-2).map(({ content }) => JSON.parse(content).did_not_run),
  ).toEqual([true, true]);
  expect(await listNotes(member)).toEqual([]);
});

test("/search reports that no service is configured, and an unknown command lists the valid commands", async () => {
  const member = await createTeam();
  expect((await sendAndWaitForResponse(member, "/search anything")).content).toContain(
    "No web search service is configured",
  );
  expect((await sendAndWaitForResponse(member, "/rember this")).content).toContain("`/remember`");
});
