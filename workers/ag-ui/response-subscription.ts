import { socketCloseCodes } from "../../shared/api/core/close-codes.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import type { DiscussMessage, DiscussServerFrame } from "../../shared/api/discuss/schemas.ts";
import { executeOperation } from "../../shared/server/platform/execute-operation.ts";
import { getConversationObjectName } from "../../shared/server/platform/object-stubs.ts";
import { openObjectSocket } from "../auth/sockets.ts";
import type { MemberContext } from "../context.ts";

const MAX_RECONNECTS = 5;

interface ResponseListener {
  /** Receives the full visible text so far. */
  onText(text: string): void;
  onMessage(message: DiscussMessage): void;
}

/** Resolves with the final message, or with undefined if the socket disconnected first. */
async function subscribeUntilClosed(
  context: MemberContext,
  messageId: string,
  listener: ResponseListener,
): Promise<DiscussMessage | undefined> {
  const { env, caller } = context;
  // Reads the cursor first, so that a change between the two reads arrives on the socket.
  const { event_cursor } = await executeOperation(env, caller, "discuss.message.list", { limit: 1 });
  let latestMessage = await executeOperation(env, caller, "discuss.message.get", { message_id: messageId });
  if (latestMessage.state !== "pending") return latestMessage;

  const request = new Request(context.request.url, { headers: { Upgrade: "websocket" } });
  const upgradeResponse = await openObjectSocket(
    { ...context, request },
    "CONVERSATION",
    getConversationObjectName(caller),
    {
      after: event_cursor,
    },
  );
  const socket = upgradeResponse.webSocket as WebSocket;
  const { promise: finalMessage, resolve, reject } = Promise.withResolvers<DiscussMessage | undefined>();
  let text = "";
  socket.addEventListener("message", ({ data }) => {
    const frame: DiscussServerFrame = JSON.parse(String(data));
    if (frame.type === "text" && frame.message_id === messageId && latestMessage.state === "pending") {
      text = text.slice(0, frame.offset) + frame.text;
      listener.onText(text);
    }
    for (const { message } of frame.type === "events" ? frame.events : []) {
      if (message.id !== messageId || message.revision <= latestMessage.revision) continue;
      latestMessage = message;
      if (message.state === "pending") listener.onMessage(message);
      else resolve(message);
    }
  });
  socket.addEventListener("error", () => resolve(undefined));
  socket.addEventListener("close", ({ code }) =>
    code === socketCloseCodes.accessEnded
      ? reject(new RequestError("authentication_required", "Access has ended."))
      : resolve(undefined),
  );
  socket.accept();
  return finalMessage.finally(() => socket.readyState === WebSocket.OPEN && socket.close(1000));
}

/** Subscribes to a response as a viewer until it ends, reconnecting if the Conversation object restarts. */
export async function subscribeToResponse(
  context: MemberContext,
  messageId: string,
  listener: ResponseListener,
): Promise<DiscussMessage> {
  for (let attempt = 0; attempt <= MAX_RECONNECTS; attempt++) {
    const message = await subscribeUntilClosed(context, messageId, listener);
    if (message) return message;
  }
  throw new RequestError("unavailable", "The response could not be followed. It goes on; repeat this run to catch up.");
}
