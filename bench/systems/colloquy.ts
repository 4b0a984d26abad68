import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { buildAll, rootDirectory } from "../../bin/build.ts";
import { startServer } from "../../bin/server.ts";
import { createRemoteTeam } from "../../test/support/remote-team.ts";
import { generateHistory, openViewer } from "../support/viewer.ts";

export const colloquyProtocol = {
  buildFrame: (content) => JSON.stringify({ type: "send", idempotency_key: randomUUID(), body: { content } }),
  parseFrame(frame, previousText) {
    if (frame.type === "text") return { text: previousText.slice(0, frame.offset) + frame.text };
    if (frame.type === "refused") return { text: frame.error.message, done: true };
    const finalEvent = frame.events?.find(({ message }) => message.run_state && message.state !== "pending");
    return finalEvent && { text: finalEvent.message.content, done: true };
  },
};

/** Colloquy as served by `npm start`. Each conversation belongs to a different member of one Workspace. */
export const colloquySystem = {
  name: "Colloquy",
  classNames: ["Workspace", "Conversation", "DiscussionRun", "ItemChat"],
  async buildBundle() {
    await buildAll();
    return join(rootDirectory, "dist/worker");
  },
  serve: ({ bundle, dataDirectory, port, model }) =>
    startServer({
      bundleDirectory: bundle,
      dataDirectory,
      port,
      settings: { MODEL_BASE_URL: model.url, MODEL_NAME: "bench" },
    }),

  async createConversationFactory(server) {
    const owner = await createRemoteTeam(server, { sampleData: true });
    return async (historyLength) => {
      const member = await owner.invite("member");
      const lines = generateHistory(historyLength).map((message) =>
        JSON.stringify({ ...message, created_at: "2026-01-01T00:00:00Z" }),
      );
      if (historyLength > 0) await member.requestOk("POST W/discuss/import", lines.join("\n"));
      const baseUrl = `${server.url}/api/v1/workspaces/${member.workspaceId}/discuss`;
      const headers = { Authorization: `Bearer ${member.token}` };
      const loadHistory = async () => (await fetch(`${baseUrl}/messages`, { headers })).json();
      return {
        loadHistory,
        connect: async () =>
          openViewer(`${baseUrl}/socket?after=${(await loadHistory()).event_cursor}`, headers, colloquyProtocol),
      };
    };
  },
};
