import { type ItemAction, runItemAction } from "../../../shared/server/items/actions.ts";
import { listItemDiscussion, readItemMessage } from "../../../shared/server/items/queries.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { createItemRequestContext } from "./request-context.ts";

async function handleChatAction(context: MemberContext, action: ItemAction) {
  const actionPromise = runItemAction(createItemRequestContext(context), action, context.idempotencyKey as string);
  // Finishes the action even if the client disconnects, so that its idempotency claim is not left open.
  context.waitUntil(actionPromise.catch(() => {}));
  const { result, replayed: isReplayed } = await actionPromise;
  if (isReplayed) context.reply.headers.set("Idempotent-Replayed", "true");
  return result;
}

export const chatHandlers = defineEdgeHandlers({
  "chat.discussion.list": async (context, input) =>
    (await listItemDiscussion(createItemRequestContext(context), input)).result,
  "chat.message.read": async (context, input) =>
    (await readItemMessage(createItemRequestContext(context), input)).result,
  "chat.discussion.post": (context, input) => handleChatAction(context, { name: "chat.discussion.post", input }),
  "chat.message.edit": (context, input) => handleChatAction(context, { name: "chat.message.edit", input }),
  "chat.message.delete": (context, input) => handleChatAction(context, { name: "chat.message.delete", input }),
});
