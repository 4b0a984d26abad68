import { z } from "zod";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { extractAppId } from "../../../shared/api/items/ids.ts";
import { type ResourceRef, resourceRefSchema } from "../../../shared/api/items/schemas.ts";
import { resolveItemAccess } from "../../../shared/server/items/access.ts";
import { createUnknownCapabilityError, queryApp } from "../../../shared/server/items/queries.ts";
import type { DiscoveredApp } from "../../../shared/server/items/request-context.ts";
import type { PromptAddition } from "../plugin.ts";
import { defineTool } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { createTurnItemContext, toItemSource } from "./tools.ts";

function describeApp(
  { caller }: TurnContext,
  { manifest: { appId, name, types, queries, discussions } }: DiscoveredApp,
) {
  const allowedQueries = Object.entries(queries)
    .map(([id, { description, title, input }]) => ({ query: `${appId}.${id}`, does: description || title, input }))
    .filter(({ query }) => caller.grant.operations?.includes(query) ?? true);
  const itemType = discussions && `${appId}.${discussions.item}`;
  return {
    name,
    types: Object.keys(types).map((id) => `${appId}.${id}`),
    discussion_item_type: itemType,
    queries: allowedQueries,
  };
}

export const appQueryTool = defineTool({
  name: "app_query",
  label: "Read from an app",
  description: "Read from a connected app. Give only its id to learn its Queries, then give one of them with its input",
  effect: "read",
  input: z.strictObject({
    query: z.string().min(1).max(200).describe("An app's id, or <app>.<query>"),
    input: z.record(z.string(), z.unknown()).default({}),
  }),
  isIndirect: true,
  isAvailable: (turn) => turn.integrations.appIds.length > 0,
  async run(turn, { input: { query, input } }) {
    const requestContext = createTurnItemContext(turn);
    const appId = query.includes(".") ? extractAppId(query) : query;
    const app = await requestContext.discoverApp(appId);
    if (!app) throw createUnknownCapabilityError();
    if (appId === query)
      return { result: describeApp(turn, app), summary: `Looked at what ${app.manifest.name} offers` };
    const { data, page, summary } = await queryApp(requestContext, app, query.slice(appId.length + 1), input);
    return { result: { data, page, summary }, summary: `Read from ${app.manifest.name}`, truncated: page?.hasMore };
  },
});

const CONTEXT_TITLE = "The item that the member is looking at";

async function buildItemPrompt(turn: TurnContext, itemRef: ResourceRef): Promise<PromptAddition> {
  try {
    const access = await resolveItemAccess(createTurnItemContext(turn), itemRef);
    const { href: _, ...item } = access.item;
    return {
      material: [{ title: CONTEXT_TITLE, text: JSON.stringify(item) }],
      sources: [{ ...toItemSource(access), evidence: "current" }],
    };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { material: [{ title: CONTEXT_TITLE, text: `It could not be read. ${error.message}` }] };
  }
}

export const getContextItemRef = (turn: TurnContext) => resourceRefSchema.safeParse(turn.request.context?.item).data;

export const formatConnectedApps = ({ integrations: { appIds } }: TurnContext) =>
  appIds.length > 0 ? `Connected apps, which app_query reads: ${appIds.join(", ")}.` : undefined;

export function buildContextItemPrompt(turn: TurnContext): Promise<PromptAddition> | undefined {
  const item = getContextItemRef(turn);
  return item ? buildItemPrompt(turn, item) : undefined;
}
