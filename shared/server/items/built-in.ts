import { z } from "zod";
import {
  type AppManifest,
  containersDataSchema,
  containersInputSchema,
  readerDataSchema,
  readerInputSchema,
} from "../../api/capabilities/schemas.ts";
import type { ResourceRef } from "../../api/items/schemas.ts";

export const toCapabilityJsonSchemas = (input: z.ZodType, data: z.ZodType) => ({
  input: z.toJSONSchema(input, { io: "input" }),
  output: z.toJSONSchema(data, { io: "input" }),
});

const builtInApps = {
  docs: { name: "Documents", item: "document", noun: "Document" },
  tasks: { name: "Tasks", item: "task", noun: "Task" },
} as const;

type BuiltInId = keyof typeof builtInApps;

export const builtInAppIds = Object.keys(builtInApps) as BuiltInId[];

export const isBuiltInApp = (appId: string): appId is BuiltInId => Object.hasOwn(builtInApps, appId);

export const isReservedAppId = (appId: string) => appId === "chat" || isBuiltInApp(appId);

/**
 * Container for discussions of a member's private Documents. They are never announced or exported, and are deleted with
 * the membership.
 */
export const getPrivateContainerRef = (membershipId: string): ResourceRef => ({
  type: "docs.project",
  id: `private:${membershipId}`,
});

export const isPrivateContainer = ({ type, id }: ResourceRef) => type === "docs.project" && id.startsWith("private:");

function buildManifest(appId: BuiltInId): AppManifest {
  const { name, item, noun } = builtInApps[appId];
  const readerSchemas = toCapabilityJsonSchemas(readerInputSchema, readerDataSchema);
  return {
    protocolVersion: 2,
    appId,
    name,
    types: {
      [item]: { title: noun, description: `A ${noun} of this Workspace`, reader: `${item}.read`, container: "project" },
      project: { title: "Project", description: `A Project, as the home of ${name}`, reader: "project.read" },
    },
    queries: {
      [`${item}.read`]: { title: `Read a ${noun}`, description: "Its title and Project", ...readerSchemas },
      "project.read": { title: "Read a Project", description: "Its name and your rights in it", ...readerSchemas },
      "project.list": {
        title: "List Projects",
        description: "Those that you can read",
        ...toCapabilityJsonSchemas(containersInputSchema, containersDataSchema),
      },
    },
    discussions: { item, containers: "project.list" },
  };
}

/** Filled lazily, to minimize the Worker's startup time. */
const manifestCache = new Map<BuiltInId, AppManifest>();

export const getBuiltInManifest = (appId: BuiltInId) => manifestCache.getOrInsertComputed(appId, buildManifest);
