import { createNotFoundError, RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { hasScope } from "../../../shared/api/core/permission.ts";
import { extractConversationId, isSameRef } from "../../../shared/api/items/ids.ts";
import type { ThreadMessagePage } from "../../../shared/api/items/rpc.ts";
import type { ResourceRef } from "../../../shared/api/items/schemas.ts";
import {
  discoverItemProvider,
  getContainerChatStub,
  type ItemAccess,
  type ItemProvider,
  readItem,
  readItemView,
  resolveItemAccess,
  resolveMessageAccess,
  withAccessErrorMapping,
} from "../../../shared/server/items/access.ts";
import { setItemReaction } from "../../../shared/server/items/actions.ts";
import { buildItemChatName } from "../../../shared/server/items/ids.ts";
import { getDiscussionRole } from "../../../shared/server/items/manifest.ts";
import { parseContainerList } from "../../../shared/server/items/queries.ts";
import type { ItemRequestContext } from "../../../shared/server/items/request-context.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { openObjectSocket } from "../../auth/sockets.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { createItemRequestContext } from "./request-context.ts";

const buildThreadPage = ({ caller }: ItemRequestContext, { item, canWrite }: ItemAccess, page: ThreadMessagePage) => ({
  item,
  reader_id: caller.membershipId,
  can_post: canWrite && hasScope(caller.grant, "assign:write"),
  ...page,
  now: formatTimestamp(Date.now()),
});

const resolveContainerAccess = (itemContext: ItemRequestContext, ref: ResourceRef) =>
  withAccessErrorMapping("The container", async () => {
    const provider = await discoverItemProvider(itemContext, ref, "container");
    return { provider, container: await readItemView(itemContext, provider.app, provider.role.container.reader, ref) };
  });

/** Returns undefined if the caller cannot see the item, or if it is no longer in `container`. */
async function findItemInContainer(
  itemContext: ItemRequestContext,
  provider: ItemProvider,
  ref: ResourceRef,
  container: ResourceRef,
) {
  try {
    const item = await withAccessErrorMapping("The item", () => readItem(itemContext, provider, ref));
    return isSameRef(item.container.ref, container) ? item : undefined;
  } catch (error) {
    if (error instanceof RequestError && error.code === "not_found") return undefined;
    throw error;
  }
}

interface MessagePathParameters {
  conversation_id: string;
  message_id: string;
}

function requireMessageId({ conversation_id, message_id }: MessagePathParameters): string {
  if (extractConversationId(message_id) !== conversation_id) throw createNotFoundError("The message");
  return message_id;
}

const createReactionHandler =
  (isPresent: boolean) => async (context: MemberContext, input: MessagePathParameters & { emoji: string }) => {
    await setItemReaction(createItemRequestContext(context), {
      id: requireMessageId(input),
      emoji: input.emoji,
      present: isPresent,
    });
    return null;
  };

export const itemThreadHandlers = defineEdgeHandlers({
  async "item.thread.get"(context, { before, ...ref }) {
    const itemContext = createItemRequestContext(context);
    const access = await resolveItemAccess(itemContext, ref);
    const chat = getContainerChatStub(itemContext, access.item.container.ref);
    return buildThreadPage(
      itemContext,
      access,
      await chat.getThreadPage({ item: access.item.ref, memberId: access.author.id, before }),
    );
  },

  async "item.thread.changes"(context, { after, ...ref }) {
    const itemContext = createItemRequestContext(context);
    const access = await resolveItemAccess(itemContext, ref);
    const chat = getContainerChatStub(itemContext, access.item.container.ref);
    return buildThreadPage(
      itemContext,
      access,
      await chat.listChanges({ item: access.item.ref, memberId: access.author.id, after }),
    );
  },

  async "item.socket"(context, ref) {
    const { item } = await resolveItemAccess(createItemRequestContext(context), ref);
    return openObjectSocket(context, "ITEM_CHAT", buildItemChatName(context.caller.workspaceId, item.container.ref));
  },

  "item.container.list": (context, { app_id, ...input }) =>
    withAccessErrorMapping("The app", async () => {
      const itemContext = createItemRequestContext(context);
      const app = requireFound(await itemContext.discoverApp(app_id), "The app");
      const role = requireFound(getDiscussionRole(app.manifest), "The app");
      const { items, next } = parseContainerList(await itemContext.query(app, role.containers, input));
      return { items, next_cursor: next, has_more: next !== null };
    }),

  async "item.container.get"(context, ref) {
    const { title, permission } = (await resolveContainerAccess(createItemRequestContext(context), ref)).container;
    return { title, permission };
  },

  async "item.thread.list"(context, { cursor, ...ref }) {
    const itemContext = createItemRequestContext(context);
    const { provider, container } = await resolveContainerAccess(itemContext, ref);
    const { threads, next } = await getContainerChatStub(itemContext, container.ref).listThreads({
      before: Number(cursor) || undefined,
    });
    const items = await Promise.all(
      threads.map(async ({ item: ref, latest: latestMessage }) => {
        const item = await findItemInContainer(itemContext, provider, ref, container.ref);
        return item ? [{ item, latest: latestMessage }] : [];
      }),
    );
    return { items: items.flat(), next_cursor: next?.toString() ?? null, has_more: next !== null };
  },

  async "item.reaction.list"(context, pathParameters) {
    const { chat, message, access } = await resolveMessageAccess(
      createItemRequestContext(context),
      requireMessageId(pathParameters),
    );
    return { items: await chat.listReactions({ id: message.ref.id, memberId: access.author.id }) };
  },
  "item.reaction.add": createReactionHandler(true),
  "item.reaction.remove": createReactionHandler(false),
});
