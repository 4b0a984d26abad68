import { expect, test } from "vitest";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { searchHistory } from "../support/messages.ts";

test("reasoning is excluded from frames, events, messages, search results and later prompts", async () => {
  const member = await createTeam();
  const text = "<think>SECRET</think>Greetings";
  const splitReplies = [3, 7, 10, 17].map((splitIndex) => ({
    reasoning: "SECRET",
    chunks: [text.slice(0, splitIndex), text.slice(splitIndex)],
  }));
  const model = await setUpScriptedModel(member, splitReplies);
  const { frames } = await member.openSocket("W/discuss/socket");
  for (const _ of splitReplies)
    expect((await sendAndWaitForResponse(member, "Tell me a joke")).content).toBe("Greetings");

  await expect.poll(async () => JSON.stringify(await searchHistory(member, "Greetings"))).toContain("assistant");
  expect(JSON.stringify(await searchHistory(member, "SECRET"))).not.toContain("assistant");
  expect(JSON.stringify(frames)).toContain("Greetings");
  const outputs = [
    frames,
    await member.requestOk("GET W/discuss/events"),
    await listMessages(member),
    await model.getRequests(),
  ];
  expect(JSON.stringify(outputs)).not.toContain("SECRET");
});
