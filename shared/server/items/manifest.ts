import { z } from "zod";
import {
  type AppManifest,
  appManifestSchema,
  type Capability,
  discussionsRoleSchema,
} from "../../api/capabilities/schemas.ts";
import { createInvalidRequestError } from "../../api/core/errors.ts";
import { parseInput } from "../../api/core/input.ts";
import { isReservedAppId } from "./built-in.ts";

/** `id` is untrusted, so inherited properties such as `constructor` must not match. */
export const findDeclaration = <Value>(declarations: Record<string, Value>, id: string | undefined) =>
  id !== undefined && Object.hasOwn(declarations, id) ? declarations[id] : undefined;

/** Returns the qualified item and container types of an app's discussions, and the local ids of their Queries. */
export function getDiscussionRole({ appId, types, discussions }: AppManifest) {
  const item = findDeclaration(types, discussions?.item);
  const container = findDeclaration(types, item?.container);
  if (!discussions || !item?.reader || !container?.reader) return undefined;
  return {
    item: { type: `${appId}.${discussions.item}`, reader: item.reader },
    container: { type: `${appId}.${item.container}`, reader: container.reader },
    containers: discussions.containers,
  };
}

const idOnlyInputSchema = z.object({
  properties: z.object({ id: z.object({ type: z.literal("string") }) }),
  required: z.tuple([z.literal("id")]),
});

function findReaderProblem({ types, queries }: AppManifest, type: string): string | undefined {
  const reader = findDeclaration(queries, findDeclaration(types, type)?.reader);
  if (!reader) return `The type ${type} needs a reader that is one of the app's Queries.`;
  if (!idOnlyInputSchema.safeParse(reader.input).success)
    return `The reader of ${type} must require a string id alone.`;
  const { required } = reader.output;
  return Array.isArray(required) && required.includes("view")
    ? undefined
    : `The reader of ${type} must promise a view.`;
}

function hasContainerCycle({ types }: AppManifest, startType: string): boolean {
  const visitedTypes = new Set<string>();
  for (let type: string | undefined = startType; type; type = findDeclaration(types, type)?.container) {
    if (visitedTypes.has(type)) return true;
    visitedTypes.add(type);
  }
  return false;
}

function findRoleProblems(app: AppManifest, role: NonNullable<AppManifest["discussions"]>): string[] {
  const container = findDeclaration(app.types, role.item)?.container;
  if (!container || !findDeclaration(app.types, container)) {
    return [`The discussion item ${role.item} must be a type whose container is another of the app's types.`];
  }
  return [
    hasContainerCycle(app, role.item) && `The containers of ${role.item} form a cycle.`,
    findReaderProblem(app, role.item),
    findReaderProblem(app, container),
    ...[role.containers, role.activity].map((id) => id && !findDeclaration(app.queries, id) && `${id} is not a Query.`),
  ].filter((problem) => typeof problem === "string");
}

export const toZodSchema = (jsonSchema: Capability["input"]) => z.fromJSONSchema(jsonSchema);

function requireUsableSchemas(id: string, query: Capability): void {
  try {
    toZodSchema(query.input);
    toZodSchema(query.output);
  } catch (error) {
    throw createInvalidRequestError(`queries.${id}: Its JSON Schema cannot be used. ${(error as Error).message}`);
  }
}

/** An invalid `discussions` role is dropped and reported; the app's Queries are still registered. */
export function parseAppManifest(json: unknown): { manifest: AppManifest; problems: string[] } {
  const { discussions, ...app } = parseInput(appManifestSchema.extend({ discussions: z.unknown().optional() }), json);
  if (isReservedAppId(app.appId)) throw createInvalidRequestError(`appId: ${app.appId} belongs to a built-in app.`);
  for (const [id, query] of Object.entries(app.queries)) requireUsableSchemas(id, query);
  if (discussions == null) return { manifest: app, problems: [] };
  const role = discussionsRoleSchema.safeParse(discussions).data;
  const problems = role ? findRoleProblems(app, role) : ["discussions must name an item type and a containers Query."];
  return { manifest: problems.length > 0 ? app : { ...app, discussions: role }, problems };
}

export const describeApp = (app: AppManifest, url: string, problems: string[]) => ({
  app_id: app.appId,
  name: app.name,
  manifest_url: url,
  item_type: getDiscussionRole(app)?.item.type ?? null,
  queries: Object.keys(app.queries).map((id) => `${app.appId}.${id}`),
  problems,
});
