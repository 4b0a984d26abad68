import { type DiscussionItem, type ResourceView, readerDataSchema } from "../../api/capabilities/schemas.ts";
import { hasRole } from "../../api/core/caller.ts";
import { createForbiddenError, createNotFoundError, RequestError, requireFound } from "../../api/core/errors.ts";
import { extractAppId, extractConversationId, isSameRef } from "../../api/items/ids.ts";
import { itemWebPaths } from "../../api/items/links.ts";
import type { ItemAuthor, ResourceRef } from "../../api/items/schemas.ts";
import { logError } from "../platform/log.ts";
import { createInvalidAppResponseError } from "./app-http.ts";
import { getItemChatStubByContainer } from "./ids.ts";
import { getDiscussionRole } from "./manifest.ts";
import type { DiscoveredApp, ItemRequestContext } from "./request-context.ts";

/** One caller's access to one item's discussion. Valid for a single operation. */
export interface ItemAccess {
  item: DiscussionItem;
  author: ItemAuthor;
  canWrite: boolean;
  /** Where the web app shows the discussion. */
  discussionPath: string;
}

/**
 * Maps denied and unknown items to the same error. Any other failure, except cancellation, becomes
 * `provider_unavailable`.
 */
function toAccessError(error: unknown, subject: string): RequestError {
  if (!(error instanceof RequestError)) logError("items.discovery_failed", error);
  const { code, message } = error instanceof RequestError ? error : { code: undefined, message: "" };
  if (code === "request_cancelled") return error as RequestError;
  if (code === "forbidden" || code === "not_found") return createNotFoundError(subject);
  return new RequestError("provider_unavailable", `The app that owns this is unavailable. ${message}`.trim());
}

/** Runs the discovery and reads in `callback`, mapping its errors to those that the five chat operations report. */
export const withAccessErrorMapping = <Result>(subject: string, callback: () => Promise<Result>) =>
  callback().catch((error) => Promise.reject<Result>(toAccessError(error, subject)));

/** Finds the app that offers discussions for `ref.type`, as an item or a container according to `refKind`. */
export async function discoverItemProvider(
  itemContext: ItemRequestContext,
  ref: ResourceRef,
  refKind: "item" | "container",
) {
  const app = await itemContext.discoverApp(extractAppId(ref.type), ref);
  const role = app && getDiscussionRole(app.manifest);
  if (!app || role?.[refKind].type !== ref.type) throw createNotFoundError("That type");
  return { app, role };
}

export type ItemProvider = Awaited<ReturnType<typeof discoverItemProvider>>;

export async function readItemView(
  itemContext: ItemRequestContext,
  app: DiscoveredApp,
  readerQueryId: string,
  ref: ResourceRef,
) {
  const { data, links } = await itemContext.query(app, readerQueryId, { id: ref.id });
  const view: ResourceView | undefined = readerDataSchema.safeParse(data).data?.view;
  if (!view || (view.ref ?? ref).type !== ref.type) throw createInvalidAppResponseError("holds no valid view");
  const path = links?.find((link) => link.rel === "open")?.href ?? null;
  return {
    ...view,
    ref: view.ref ?? ref,
    href: path && app.registered ? new URL(path, app.registered.url).href : path,
  };
}

export async function readItem(
  itemContext: ItemRequestContext,
  { app, role }: ItemProvider,
  requestedRef: ResourceRef,
): Promise<DiscussionItem> {
  const { container, permission: _, ...view } = await readItemView(itemContext, app, role.item.reader, requestedRef);
  if (container?.ref.type !== role.container.type) throw createNotFoundError("Its container");
  return { ...view, container, app: { id: app.manifest.appId, name: app.manifest.name } };
}

/** Reads the item once and then its container once. */
export const resolveItemAccess = (itemContext: ItemRequestContext, requestedRef: ResourceRef, subject = "The item") =>
  withAccessErrorMapping(subject, async (): Promise<ItemAccess> => {
    const provider = await discoverItemProvider(itemContext, requestedRef, "item");
    const { app, role } = provider;
    const item = await readItem(itemContext, provider, requestedRef);
    const { permission } = await readItemView(itemContext, app, role.container.reader, item.container.ref);
    return {
      item,
      author: app.principal.author,
      canWrite: permission !== "read" && hasRole(app.principal.role, "member"),
      discussionPath: (!app.registered && item.href) || itemWebPaths.item(itemContext.caller.workspaceId, item.ref),
    };
  });

export function requireItemWriteAccess(access: ItemAccess): ItemAccess {
  if (!access.canWrite) throw createForbiddenError(`You can read ${access.item.container.title}, but not write in it.`);
  return access;
}

export const getContainerChatStub = (itemContext: ItemRequestContext, container: ResourceRef) =>
  getItemChatStubByContainer(itemContext.env, itemContext.caller.workspaceId, container);

export const findMessageContainer = (itemContext: ItemRequestContext, id: string) =>
  itemContext.workspace.findItemContainer({ conversationId: extractConversationId(id) });

/** Calls no app if the message does not exist. Messages of an item that moved to another container are inaccessible. */
export async function resolveMessageAccess(
  itemContext: ItemRequestContext,
  id: string,
  requiredAccess: "read" | "write" = "read",
) {
  const container = requireFound(await findMessageContainer(itemContext, id), "The message");
  const chat = getContainerChatStub(itemContext, container);
  const storedMessage = requireFound(await chat.findMessage({ id }), "The message");
  const access = await resolveItemAccess(itemContext, storedMessage.message.item, "The message");
  if (requiredAccess === "write") requireItemWriteAccess(access);
  if (!isSameRef(access.item.container.ref, container)) throw createNotFoundError("The message");
  return { ...storedMessage, access, chat };
}
