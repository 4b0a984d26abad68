import { getConversationObjectName } from "../../../shared/server/platform/object-stubs.ts";
import { DAY } from "../../../shared/utilities/time.ts";
import { callMcpTool, openAndCloseSocket, waitForTurnEnd } from "./surfaces.ts";
import { createSeededRandom, generateText, getRareWords, searchQueries } from "./text-generator.ts";

const MESSAGES_PER_DAY = 30;

/** Generates `count` alternating user and assistant messages in the export format. The last is dated yesterday. */
export function generateMessages(count) {
  const random = createSeededRandom(count);
  const endTimeMs = Date.now() - DAY;
  return Array.from({ length: count }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: generateText(random, index % 2 ? 60 : 12) + getRareWords(index, count),
    created_at: new Date(endTimeMs - ((count - index) * DAY) / MESSAGES_PER_DAY).toISOString(),
  }));
}

export const toJsonLines = (messages) => messages.map((message) => JSON.stringify(message)).join("\n");

export const conversationScenario = {
  unit: "messages",
  sizes: [1000, 10_000, 100_000],
  async seedData(harness, count) {
    const member = await harness.createTeam({ sampleData: true });
    const messages = generateMessages(count);
    await member.requestOk("POST W/discuss/import", toJsonLines(messages));
    const createGetAction = (path) => () => member.requestOk(`GET W/discuss/${path}`);
    const { event_cursor: cursor, messages: oldestMessages } = await createGetAction("messages?after=0")();
    const socket = await member.openSocket(`W/discuss/socket?after=${cursor}`);
    const createSocketTurnAction = (content) => () => {
      socket.send({ type: "send", idempotency_key: crypto.randomUUID(), body: { content } });
      return waitForTurnEnd(socket);
    };
    const searchActions = Object.entries(searchQueries).map(([label, q]) => [
      `Search for ${label}`,
      () => member.requestOk("GET W/discuss/messages/search", { q, limit: 20 }),
    ]);
    const actions = {
      "Newest page": createGetAction("messages"),
      "Oldest page": createGetAction("messages?before=51"),
      "The page of a date": createGetAction(`messages?since=${messages[count / 2].created_at}`),
      "One message": createGetAction(`messages/${oldestMessages[7].id}`),
      Archives: createGetAction("archives?timezone=Europe/Budapest"),
      "Events since a cursor": createGetAction(`events?after=${cursor}`),
      "Mark as read": () => member.requestOk("POST W/discuss/read-state", { through_sequence: count }),
      "Open the socket": () => openAndCloseSocket(member, `W/discuss/socket?after=${cursor}`),
      ...Object.fromEntries(searchActions),
      "Search by asking what was said": createSocketTurnAction("What did we say about the customer zeppelin?"),
      "A turn over the socket": createSocketTurnAction("How is the launch going?"),
      async "A turn over HTTP"() {
        await member.requestOk("POST W/discuss/turns", { content: "And the rest?" }, { key: crypto.randomUUID() });
        await waitForTurnEnd(socket);
      },
      "MCP: post a message": () =>
        callMcpTool(member, "discuss_post_message", { content: "Deployed", idempotency_key: crypto.randomUUID() }),
    };
    return { actions, objects: [["CONVERSATION", getConversationObjectName(member)]] };
  },
};
