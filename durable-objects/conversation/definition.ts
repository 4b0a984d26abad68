import migrations from "../../migrations/conversation/index.ts";
import { requireGrant } from "../../shared/api/core/permission.ts";
import { getOperation } from "../../shared/api/operations.ts";
import type { ConversationCalls } from "../../shared/api/rpc.ts";
import { combineFeatures } from "../actor/features.ts";
import { type ActorDefinition, disableAutoTransaction, isAutoTransactionDisabled } from "../actor/runtime.ts";
import { assistantFeature } from "./assistant/index.ts";
import { ceremoniesFeature } from "./ceremonies/index.ts";
import { commandsFeature, queriesFeature } from "./commands/index.ts";
import type { ConversationActor, ConversationContext } from "./context.ts";
import { eraseConversation, requireNotErased } from "./erasure.ts";
import type { ConversationCallHandlers, ConversationHandlers } from "./feature.ts";
import { conversationFilesFeature } from "./files/index.ts";
import { historyTransferFeature } from "./import-export/index.ts";
import { conversationItemsFeature } from "./items/index.ts";
import { memoryFeature } from "./memory/index.ts";
import { messagesFeature } from "./messages/index.ts";
import { conversationPanelsFeature } from "./panels/index.ts";
import { preferencesFeature } from "./preferences/index.ts";
import { pushFeature } from "./push/index.ts";
import { remindersFeature } from "./reminders/index.ts";
import { conversationSocketHandlers } from "./socket.ts";
import { specialistRunsFeature } from "./specialists/index.ts";
import { turnsFeature } from "./turns/index.ts";
import { decisionsFeature } from "./turns/interactions/decisions.ts";
import { rememberedApprovalsFeature } from "./turns/interactions/remembered-approvals.ts";
import { voiceFeature } from "./voice/index.ts";
import { webSearchFeature } from "./web-search/index.ts";

/** Features parse direct requests in this order. */
const features = combineFeatures(
  messagesFeature,
  turnsFeature,
  decisionsFeature,
  rememberedApprovalsFeature,
  assistantFeature,
  commandsFeature,
  memoryFeature,
  webSearchFeature,
  preferencesFeature,
  remindersFeature,
  ceremoniesFeature,
  pushFeature,
  specialistRunsFeature,
  voiceFeature,
  conversationPanelsFeature,
  conversationItemsFeature,
  conversationFilesFeature,
  historyTransferFeature,
  queriesFeature,
);

const handlers: ConversationHandlers = features.handlers;
const plugins = features.plugins;

const handleExecute: ConversationCallHandlers["execute"] = async (conversation, { name, caller, input, key }) => {
  const operation = getOperation(name);
  requireNotErased(conversation);
  requireGrant(name, operation, caller);
  const handler = handlers[name as keyof ConversationHandlers] as (
    context: ConversationContext,
    input: unknown,
  ) => unknown;
  const invokeHandler = () => handler({ ...conversation, caller, key }, input);
  return {
    value: await (operation.effect === "read" || isAutoTransactionDisabled(handler)
      ? invokeHandler()
      : conversation.transaction(invokeHandler)),
  };
};

export const conversationDefinition: ActorDefinition<ConversationActor, ConversationCalls> = {
  migrations,
  jobs: features.jobs,
  sockets: conversationSocketHandlers,
  extend(actor) {
    const [workspaceId = "", membershipId = ""] = actor.name.split("/");
    return {
      ...actor,
      workspaceId,
      membershipId,
      plugins,
      // Work that was in progress when the membership ended must not write after the erasure.
      transaction(callback) {
        requireNotErased(actor);
        return actor.transaction(callback);
      },
    };
  },
  calls: {
    ...features.calls,
    execute: disableAutoTransaction(handleExecute),
    erase: disableAutoTransaction(eraseConversation),
  },
};
