import { type CapabilityResult, containersDataSchema, toCapabilityPage } from "../../api/capabilities/schemas.ts";
import { RequestError } from "../../api/core/errors.ts";
import { parseInput } from "../../api/core/input.ts";
import { itemWebPaths } from "../../api/items/links.ts";
import type { ChatInput, ChatOutput } from "../../api/items/operations.ts";
import type { ItemMessage } from "../../api/items/schemas.ts";
import { getContainerChatStub, type ItemAccess, resolveItemAccess, resolveMessageAccess } from "./access.ts";
import { createInvalidAppResponseError } from "./app-http.ts";
import { findDeclaration, toZodSchema } from "./manifest.ts";
import type { DiscoveredApp, ItemRequestContext } from "./request-context.ts";

export const buildMessageResult = (access: ItemAccess, message: ItemMessage): ChatOutput<"chat.message.read"> => ({
  data: message,
  links: [{ rel: "open", href: itemWebPaths.message(access.discussionPath, message.ref.id), title: access.item.title }],
});

export async function listItemDiscussion(
  itemContext: ItemRequestContext,
  { ref, limit, cursor }: ChatInput<"chat.discussion.list">,
) {
  const access = await resolveItemAccess(itemContext, ref);
  const { item, discussionPath } = access;
  const before = cursor ? Number(cursor) : undefined;
  const { previews, next } = await getContainerChatStub(itemContext, item.container.ref).listPreviews({
    item: item.ref,
    before,
    limit,
  });
  const result: ChatOutput<"chat.discussion.list"> = {
    data: previews,
    page: toCapabilityPage(next?.toString() ?? null),
  };
  if (previews.length > 0) result.links = [{ rel: "open", href: discussionPath, title: item.title }];
  return { access, result };
}

export async function readItemMessage(itemContext: ItemRequestContext, { id }: ChatInput<"chat.message.read">) {
  const { access, message } = await resolveMessageAccess(itemContext, id);
  return { access, result: buildMessageResult(access, message) };
}

export const createUnknownCapabilityError = () =>
  new RequestError("capability_not_found", "The catalog has no such capability.");

/** Runs any Query of an app, validating its input and result against the published schemas. */
export async function queryApp(
  itemContext: ItemRequestContext,
  app: DiscoveredApp | undefined,
  localId: string,
  input: unknown,
) {
  const query = app && findDeclaration(app.manifest.queries, localId);
  if (!app || !query) throw createUnknownCapabilityError();
  const result = await itemContext.query(app, localId, parseInput(toZodSchema(query.input), input));
  if (!toZodSchema(query.output).safeParse(result.data).success)
    throw createInvalidAppResponseError("does not match its own schema");
  return result;
}

export function parseContainerList({ data, page }: CapabilityResult) {
  const containerList = containersDataSchema.safeParse(data).data;
  const nextCursor = page?.hasMore ? page.nextCursor : null;
  if (!containerList || containerList.next !== nextCursor)
    throw createInvalidAppResponseError("is not a list of containers whose page agrees with next");
  return containerList;
}
