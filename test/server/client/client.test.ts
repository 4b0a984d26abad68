import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ApiError, Conversation, createClient } from "../../../shared/client/index.ts";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { seedHistory } from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

let server: Awaited<ReturnType<typeof startTestServer>>;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

const createSdkClient = ({ workspaceId, token }, options = {}) =>
  createClient({ baseUrl: server.url, workspaceId, token, ...options });

async function subscribeToConversation(client) {
  const conversation = new Conversation(client);
  onTestFinished(conversation.subscribe(() => {}));
  await expect.poll(() => conversation.state.connection).toBe("open");
  return conversation;
}

const getMessageTexts = (conversation) => conversation.state.messages.map(({ id }) => conversation.textOf(id));

/** Returns a `fetch` whose first `lostResponseCount` requests reach the server and then throw. */
function createLossyFetch(lostResponseCount) {
  const lossyFetch = async (url, init) => {
    const response = await fetch(url, init);
    if (++lossyFetch.calls <= lostResponseCount) throw new TypeError("fetch failed");
    return response;
  };
  lossyFetch.calls = 0;
  return lossyFetch;
}

describe("the client in Node", () => {
  it("converts the error response of each API family into an ApiError", async () => {
    const client = createSdkClient(await createRemoteTeam(server));
    const notFoundError = await client.request("GET W/tasks/{task}", { task: "NO-1" }).catch((error) => error);
    expect(notFoundError).toBeInstanceOf(ApiError);
    expect(notFoundError).toMatchObject({
      status: 404,
      code: "not_found",
      transient: false,
      requestId: expect.any(String),
    });
    await expect(client.request("GET /api/v1/agents/{agent_id}", { agent_id: "none" })).rejects.toMatchObject({
      code: "RESOURCE_NOT_FOUND",
    });
  });

  it("retries a write with an idempotency key after a lost response, applies it once, and never retries a write without one", async () => {
    const member = await createRemoteTeam(server);
    const keyedFetch = createLossyFetch(2);
    await createSdkClient(member, { fetch: keyedFetch }).request(
      "POST W/projects",
      { name: "Once", key: "ONE" },
      { key: "create-one" },
    );
    const unkeyedFetch = createLossyFetch(1);
    await expect(
      createSdkClient(member, { fetch: unkeyedFetch }).request("POST W/projects", { name: "Unsure", key: "TWO" }),
    ).rejects.toMatchObject({ status: 0, code: "unreachable" });
    expect([keyedFetch.calls, unkeyedFetch.calls]).toEqual([3, 1]);
    expect((await member.requestOk("GET W/projects")).items.map(({ name }) => name).sort()).toEqual(["Once", "Unsure"]);
  });

  it("stops retrying when it is aborted", async () => {
    const client = createSdkClient(await createRemoteTeam(server), { fetch: createLossyFetch(Infinity) });
    const signal = AbortSignal.timeout(50);
    await expect(client.request("GET W", {}, { signal, retries: Infinity })).rejects.toThrow(/timeout/);
  });

  it("renews a token once for concurrently rejected requests, and again when revocation closes a socket", async () => {
    const member = await createRemoteTeam(server);
    const issuedTokens = [];
    async function issueToken() {
      issuedTokens.push(await member.createScopedClient({ scopes: ["assign:read", "assign:discuss"] }));
      return issuedTokens.at(-1).token;
    }
    const revokeLatestToken = () => member.requestOk(`DELETE W/tokens/${issuedTokens.at(-1).tokenId}`);
    const client = createSdkClient(member, { token: issueToken });
    await client.request("GET W");
    await revokeLatestToken();
    await Promise.all([client.request("GET W"), client.request("GET W/projects"), client.request("GET W/tasks")]);
    expect(issuedTokens).toHaveLength(2);

    const conversation = await subscribeToConversation(client);
    await revokeLatestToken();
    await sendAndWaitForResponse(member, "Sent between tokens");
    await expect.poll(() => getMessageTexts(conversation)[0]).toBe("Sent between tokens");
    expect(issuedTokens).toHaveLength(3);
  });

  it("stops reconnecting when a static token is revoked", async () => {
    const member = await createRemoteTeam(server);
    const scopedClient = await member.createScopedClient({ scopes: ["assign:discuss"] });
    let isSignedOut = false;
    const conversation = await subscribeToConversation(
      createSdkClient(scopedClient, { onSignedOut: () => (isSignedOut = true) }),
    );
    await member.requestOk(`DELETE W/tokens/${scopedClient.tokenId}`);
    await expect.poll(() => conversation.state.connection).toBe("ended");
    expect(isSignedOut).toBe(true);
    await expect(conversation.send("Too late")).rejects.toMatchObject({ status: 401 });
    expect(conversation.state.sending).toMatchObject([{ failure: { code: "authentication_required" } }]);
  });

  it("shows history imported while subscribed, and preserves the loaded range across a reload", async () => {
    const member = await createRemoteTeam(server);
    const conversation = await subscribeToConversation(createSdkClient(member));
    const getLoadedRange = () => [0, -1].map((index) => conversation.state.messages.at(index)?.sequence);
    await seedHistory(member, 300);
    await expect.poll(getLoadedRange).toEqual([251, 300]);
    await conversation.showAround(111);
    await conversation.reload();
    expect(getLoadedRange()).toEqual([101, 150]);
    expect(conversation.state.unread).toBe((await member.requestOk("GET W/discuss/messages")).unread_count);
    for (let pageCount = 0; pageCount < 2; pageCount++) await conversation.loadLater();
    expect([getLoadedRange(), conversation.state.hasLater]).toEqual([[101, 300], false]);
  });

  it("streams an answer, and delivers messages sent during an outage in order and exactly once", async () => {
    const member = await createRemoteTeam(server);
    const model = await setUpScriptedModel(member, [
      { chunks: ["Hel", "lo"], holdAfter: 1 },
      { text: "Noted", repeat: true },
    ]);
    const conversation = await subscribeToConversation(createSdkClient(member));
    await conversation.send("Tell me a story");
    await expect.poll(() => getMessageTexts(conversation)).toEqual(["Tell me a story", "Hel"]);
    await model.release();
    await expect.poll(() => conversation.state.active).toEqual([]);

    await server.restart(async () => {
      for (const text of ["First", "Same", "Same"]) void conversation.send(text);
      expect(conversation.state.sending).toHaveLength(3);
    });
    const expected = ["Tell me a story", "Hello", "First", "Noted", "Same", "Noted", "Same", "Noted"];
    await expect.poll(() => getMessageTexts(conversation)).toEqual(expected);
    expect((await listMessages(member)).map(({ content }) => content)).toEqual(expected);
    expect(conversation.state.sending).toEqual([]);
  });
});
