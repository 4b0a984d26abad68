import { useItemDiscussion } from "colloquy/react";
import { MessageInput } from "./message-input.tsx";

const viaLabels = { assistant: "via Assistant", mcp: "via MCP" };

export function ItemDiscussionPane({ item }: { item: { type: string; id: string } }) {
  const { messages, hasEarlier, canPost, connection, error, post, thread, ...discussion } = useItemDiscussion(item);
  return (
    <section aria-label="Discussion">
      <h3>Discussion</h3>
      {hasEarlier && (
        <button type="button" onClick={() => thread.loadEarlier()}>
          Show earlier
        </button>
      )}
      <div role="log">
        {messages.map(({ ref, author, via, body }) => (
          <article key={ref.id}>
            <b>{author.name}</b> {via && <span className="quiet">{viaLabels[via]}</span>}
            <p>{body ?? <i>This message was deleted.</i>}</p>
          </article>
        ))}
      </div>
      {error && <p role="alert">{error.message}</p>}
      {connection === "reconnecting" && <p role="status">Reconnecting…</p>}
      {canPost && <MessageInput label="Message" submitLabel="Post" onSend={(text) => post(text)} />}
      {discussion.item && !canPost && <p className="quiet">You can read this discussion, but not write in it.</p>}
    </section>
  );
}
