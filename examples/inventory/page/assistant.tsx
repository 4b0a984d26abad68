import type { ConversationState } from "colloquy/client";
import { useConversation, useConversationState, useMessageText, useWrite } from "colloquy/react";
import { MessageInput } from "./message-input.tsx";

type Message = ConversationState["messages"][number];

/** The fields of an `interaction` part that this pane renders. */
type Interaction = {
  type: "interaction";
  id: string;
  revision: number;
  state: string;
  prompt: string;
  options: { id: string; label: string }[];
  review?: { body?: string; proposal?: { id: string; version: number; digest: string } };
};

/**
 * Shows an interaction and its options. A change that a model proposes is applied only after the user approves it here.
 */
function DecisionForm({ part: { id, revision, state, prompt, options, review } }: { part: Interaction }) {
  const submitDecision = useWrite("POST W/discuss/interactions/{interaction_id}/decision");
  // A Task proposal must be shown field by field before approval. This pane does not do that, so it omits the approve
  // option.
  const availableOptions = review?.proposal ? options.filter((option) => option.id !== "approve") : options;
  return (
    <fieldset>
      <legend>{prompt}</legend>
      <p>{review?.body}</p>
      {state === "open" ? (
        availableOptions.map((option) => (
          <button
            key={option.id}
            type="button"
            onClick={() =>
              submitDecision.mutate({ interaction_id: id, expected_revision: revision, decision: option.id })
            }
          >
            {option.label}
          </button>
        ))
      ) : (
        <span className="quiet">This is {state}.</span>
      )}
      {submitDecision.error && <p role="alert">{submitDecision.error.message}</p>}
    </fieldset>
  );
}

function MessageView({ message }: { message: Message }) {
  const text = useMessageText(useConversation(), message.id);
  const interactions = message.parts.filter((part) => part.type === "interaction") as Interaction[];
  const failure = message.parts.find((part) => part.type === "response_failure");
  return (
    <article className={message.role}>
      <b>{message.role === "user" ? "You" : "Assistant"}</b>
      <p>{text || (message.state === "pending" && "…")}</p>
      {failure && <p role="alert">{String(failure.message)}</p>}
      {interactions.map((part) => (
        <DecisionForm key={part.id} part={part} />
      ))}
    </article>
  );
}

/** The user's private assistant. Each message includes `item` as its context. */
export function Assistant({ item }: { item: { type: string; id: string } }) {
  const conversation = useConversation();
  const { messages, active: activeTurns, error } = useConversationState(conversation);
  return (
    <aside aria-label="Assistant">
      <h2>Assistant</h2>
      <p className="quiet">Only you see this. Try “Post to this item: We need two more”.</p>
      <div role="log">
        {messages.map((message) => (
          <MessageView key={message.id} message={message} />
        ))}
      </div>
      {error && <p role="alert">{error.message}</p>}
      {activeTurns.length > 0 && (
        <button type="button" onClick={() => conversation.stop()}>
          Stop
        </button>
      )}
      <MessageInput
        label="Ask about this item"
        submitLabel="Ask"
        onSend={(content) => conversation.send({ content, context: { surface: "item", item } })}
      />
    </aside>
  );
}
