import { describe, expect, it } from "vitest";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { uploadTestFile } from "../../support/uploads.ts";
import { searchHistory } from "../support/messages.ts";

const toJsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
const parseJsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const pickMessageFields = (messages) =>
  messages.map(({ role, content, created_at }) => ({ role, content, created_at }));

const buildMessages = (count) =>
  Array.from({ length: count }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `Message ${index} 🚀\nabout ${index === 3 ? "zeppelins" : "work"}`,
    created_at: new Date(Date.UTC(2025, 0, 1) + index * 60_000).toISOString(),
  }));

describe("a member's history", () => {
  it("round-trips unchanged across many batches, is marked as read, and is searchable", async () => {
    const owner = await createTeam();
    const messages = buildMessages(1234);
    expect(await owner.requestOk("POST W/discuss/import", toJsonLines(messages))).toEqual({
      imported: 1234,
      skipped: 0,
    });
    expect(pickMessageFields(parseJsonLines(await owner.requestOk("GET W/discuss/export")))).toEqual(messages);
    expect(await owner.requestOk("GET W/discuss/messages")).toMatchObject({ last_sequence: 1234, unread_count: 0 });
    const searchMessages = async () => (await searchHistory(owner, "zeppelins")).messages;
    await expect.poll(searchMessages).toMatchObject([{ sequence: 4 }]);
  });

  it("exports only the member's own messages, also as Markdown", async () => {
    const owner = await createTeam();
    await setUpScriptedModel(owner, ["It is **fine**."]);
    const member = await owner.invite();
    await sendAndWaitForResponse(member, "Check this", {
      attachment_ids: [(await uploadTestFile(member, "q_1.txt", "text")).id],
    });
    const { body, headers } = await member.request("GET W/discuss/export", { format: "markdown" });
    expect(body).toMatch(
      /^## You, .+ UTC\n\nCheck this\n\nAttached: q\\_1.txt\n\n## Discuss, .+\n\nIt is \*\*fine\*\*.\n\n$/,
    );
    expect(headers.get("Content-Disposition")).toMatch(/^attachment; filename="?discuss-.*\.md/);
    expect(await owner.requestOk("GET W/discuss/export")).toBeNull();
    expect(
      (await (await member.createScopedClient({ scopes: ["assign:read"] })).request("GET W/discuss/export")).status,
    ).toBe(403);
  });

  it("imports only text and timestamps, without starting turns or creating interactions", async () => {
    const owner = await createTeam();
    const model = await setUpScriptedModel(owner);
    const [userMessage, assistantMessage] = buildMessages(2);
    const forgedFields = { state: "pending", run_state: "queued", parts: [{ type: "interaction", state: "open" }] };
    const lines = [
      { ...assistantMessage, ...forgedFields },
      { ...userMessage, role: "system" },
      { ...userMessage, content: "/remember this" },
    ];
    const file = `\ufeff${toJsonLines(lines).replaceAll("\n", "\r\n\r\n")}`;
    expect(await owner.requestOk("POST W/discuss/import", file)).toEqual({ imported: 2, skipped: 1 });
    expect(await listMessages(owner)).toMatchObject([
      { role: "user", content: "/remember this", state: "final", parts: [] },
      { ...assistantMessage, state: "final", parts: [] },
    ]);
    expect(await model.getRequests()).toEqual([]);
  });

  it.each([
    ['{"role":"user",', "Line 701: It is not one JSON value."],
    ['{"role":"user","content":"Hi"}', "Line 701: created_at: Required"],
    ['{"role":"user","content":"Hi","created_at":"2999-01-01T00:00:00Z"}', "Line 701: created_at: Must be between"],
    ['{"role":"tool","content":"Hi","created_at":"2025-01-01T00:00:00Z"}', "Line 701: role:"],
  ])("imports nothing if line 701 is %s", async (line, message) => {
    const owner = await createTeam();
    const { status, body } = await owner.request("POST W/discuss/import", toJsonLines(buildMessages(700)) + line);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(message)]);
    expect(await listMessages(owner)).toEqual([]);
    expect(await owner.requestOk("POST W/discuss/import", toJsonLines(buildMessages(2)))).toMatchObject({
      imported: 2,
    });
  });

  it("accepts one of two concurrent imports, and rejects later imports", async () => {
    const owner = await createTeam();
    const tryImport = async () =>
      (await owner.request("POST W/discuss/import", toJsonLines(buildMessages(600)))).status;
    expect((await Promise.all([tryImport(), tryImport()])).sort()).toEqual([200, 409]);
    expect(await tryImport()).toBe(409);
    expect((await owner.requestOk("GET W/discuss/messages")).last_sequence).toBe(600);
  });
});
