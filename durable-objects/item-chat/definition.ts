import migrations from "../../migrations/item-chat/index.ts";
import type { ItemChatCalls } from "../../shared/api/rpc.ts";
import type { ActorDefinition } from "../actor/runtime.ts";
import { itemArchiveHandlers } from "./archive.ts";
import { buildCounterFrame, type ItemChatContext } from "./container.ts";
import { itemMessageNotificationJob } from "./notifications.ts";
import { itemReactionHandlers } from "./reactions.ts";
import { itemReadHandlers } from "./reads.ts";
import { itemWriteHandlers } from "./writes.ts";

export const itemChatDefinition: ActorDefinition<ItemChatContext, ItemChatCalls> = {
  migrations,
  extend: (actor) => ({ ...actor, workspaceId: actor.name.slice(0, actor.name.indexOf("/")) }),
  calls: { ...itemReadHandlers, ...itemWriteHandlers, ...itemReactionHandlers, ...itemArchiveHandlers },
  jobs: [itemMessageNotificationJob],
  sockets: { open: (chat, viewer) => viewer.send(JSON.stringify(buildCounterFrame(chat))) },
};
