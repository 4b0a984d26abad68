import { type AppManifest, type CatalogEntry, toCapabilityPage } from "../../../shared/api/capabilities/schemas.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import { type ChatOperation, chatOperations } from "../../../shared/api/items/operations.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import { builtInAppIds, getBuiltInManifest, toCapabilityJsonSchemas } from "../../../shared/server/items/built-in.ts";
import { findDeclaration } from "../../../shared/server/items/manifest.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import type { MemberContext } from "../../context.ts";

function toCatalogEntry(app: AppManifest): CatalogEntry {
  const resourceTypes = Object.entries(app.types).map(([id, type]) => {
    const reader = findDeclaration(app.queries, type.reader);
    return {
      type: `${app.appId}.${id}`,
      container: type.container && `${app.appId}.${type.container}`,
      view: [reader?.output.required].flat().includes("view") || undefined,
      readable: reader !== undefined || undefined,
    };
  });
  return { ...app, actions: {}, policies: {}, resourceTypes };
}

function describeChatCapability(name: ChatOperation, title: string) {
  const { summary, input, output } = chatOperations[name];
  return { title, description: summary, ...toCapabilityJsonSchemas(input, output.shape.data) };
}

const buildChatCatalogEntry = (): CatalogEntry => ({
  ...toCatalogEntry({
    protocolVersion: 2,
    appId: "chat",
    name: "Item discussions",
    types: { message: { title: "Message", description: "A message in an item's discussion", reader: "message.read" } },
    queries: {
      "discussion.list": describeChatCapability("chat.discussion.list", "List a discussion"),
      "message.read": describeChatCapability("chat.message.read", "Read a message"),
    },
  }),
  actions: {
    "discussion.post": { ...describeChatCapability("chat.discussion.post", "Post a message"), destructive: false },
    "message.edit": { ...describeChatCapability("chat.message.edit", "Edit a message"), destructive: false },
    "message.delete": { ...describeChatCapability("chat.message.delete", "Delete a message"), destructive: true },
  },
  policies: {
    "discussion.post": { silent: "shared" },
    "message.edit": { ask: "cannot_undo" },
    "message.delete": { ask: "deletes" },
  },
});

export async function readCapabilityCatalog(
  { env, caller }: MemberContext,
  { limit, cursor = "" }: OperationInput<"capability.catalog">,
) {
  const registeredApps = await getWorkspaceStub(env, caller.workspaceId).listApps({
    caller,
    after: cursor,
    limit: limit + 1,
  });
  const manifests = [...builtInAppIds.map(getBuiltInManifest), ...registeredApps.map((app) => app.manifest)];
  const remainingEntries = [buildChatCatalogEntry(), ...manifests.map(toCatalogEntry)]
    .filter((app) => app.appId > cursor)
    .sort((a, b) => (a.appId < b.appId ? -1 : 1));
  let byteCount = 0;
  const data = remainingEntries.slice(0, limit).filter((app) => {
    byteCount += Buffer.byteLength(JSON.stringify(app));
    return byteCount <= itemLimits.catalogBytes;
  });
  return { data, page: toCapabilityPage((remainingEntries.length > data.length && data.at(-1)?.appId) || null) };
}
