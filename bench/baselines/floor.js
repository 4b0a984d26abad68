// Lower-bound baseline: a chat object that writes two rows per turn and relays the model's text. It has no
// authentication, tools, event log or recovery.
import { DurableObject } from "cloudflare:workers";
import { createParser } from "eventsource-parser";

const FRAME_INTERVAL_MS = 50;

export class Chat extends DurableObject {
  sql = this.ctx.storage.sql;

  constructor(ctx, env) {
    super(ctx, env);
    this.sql.exec("CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, role TEXT, content TEXT)");
  }

  saveMessage = (role, content) => this.sql.exec("INSERT INTO messages (role, content) VALUES (?, ?)", role, content);

  listRecentMessages = (count) =>
    this.sql.exec("SELECT role, content FROM messages ORDER BY id DESC LIMIT ?", count).toArray().reverse();

  async fetch(request) {
    if (request.method === "POST")
      for (const { role, content } of await request.json()) this.saveMessage(role, content);
    if (!request.headers.has("Upgrade")) return Response.json(this.listRecentMessages(50));
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(_, content) {
    this.saveMessage("user", content);
    const body = JSON.stringify({ stream: true, messages: this.listRecentMessages(20) });
    const response = await fetch(`${this.env.MODEL_BASE_URL}/chat/completions`, { method: "POST", body });
    let text = "";
    let sentLength = 0;
    let lastSentAt = 0;
    const flushText = (done) => {
      const frame = JSON.stringify({ text: text.slice(sentLength), done });
      for (const socket of this.ctx.getWebSockets()) socket.send(frame);
      sentLength = text.length;
      lastSentAt = Date.now();
    };
    const parser = createParser({
      onEvent({ data }) {
        if (data !== "[DONE]") text += JSON.parse(data).choices[0]?.delta.content ?? "";
        if (text.length > sentLength && Date.now() - lastSentAt >= FRAME_INTERVAL_MS) flushText(false);
      },
    });
    const decoder = new TextDecoder();
    for await (const chunk of response.body) parser.feed(decoder.decode(chunk, { stream: true }));
    this.saveMessage("assistant", text);
    flushText(true);
  }
}

export default { fetch: (request, env) => env.Chat.getByName(new URL(request.url).pathname).fetch(request) };
