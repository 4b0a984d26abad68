import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, emptyInputSchema, idSchema, pageInputShape } from "../core/schemas.ts";
import { entityRefSchema } from "../discuss/schemas.ts";
import { projectLocatorSchema, toolSurfaces, workReadDefaults } from "../work/conventions.ts";
import { workLimits } from "../work/limits.ts";
import { lookupResultSchema, referenceOptionSchema, searchResourceTypes, searchResultSchema } from "./schemas.ts";

const referenceOptionListSchema = z.array(referenceOptionSchema);
const lookupQuerySchema = z.string().trim().min(1).max(workLimits.titleChars);

export const searchOperations = defineOperations({
  search: {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Search the Tasks, Projects, Documents, comments and people that you can see",
    route: "GET W/search",
    input: z.strictObject({
      q: z.string().trim().min(2).max(200).describe("Plain words; there are no operators"),
      match: z.enum(["all", "any"]).default("all").describe("With any, results with only some of the words follow"),
      project_id: projectLocatorSchema.optional(),
      resource_type: z.enum(searchResourceTypes).optional(),
      include_archived: z.boolean().default(false),
      include_outcomes: z.boolean().default(false).describe("Also search the outcomes of model panels"),
      limit: z.int().min(1).max(50).default(workLimits.pinnedResults),
      cursor: pageInputShape.cursor,
    }),
    output: createPageSchema(searchResultSchema).extend({ result_version: z.string().optional() }),
  },
  lookup: {
    ...workReadDefaults,
    ...toolSurfaces,
    summary: "Find one thing by its code or name, or the candidates if several match",
    route: "GET W/lookup",
    input: z.strictObject({
      kind: z.enum(["task", "project", "document", "status", "member"]),
      query: lookupQuerySchema,
      project: projectLocatorSchema.optional(),
    }),
    output: lookupResultSchema,
  },
  "member.resolve": {
    ...workReadDefaults,
    summary: "Find a member by name or e-mail",
    route: "GET W/members/resolve",
    input: z.strictObject({ query: lookupQuerySchema.max(200) }),
    output: lookupResultSchema,
  },
  "reference.options": {
    ...workReadDefaults,
    summary: "Suggest things to mention after @",
    route: "GET W/reference-options",
    input: z.strictObject({
      q: z.string().trim().max(100).default(""),
      types: z.array(referenceOptionSchema.shape.type).max(5).optional(),
      limit: z.int().min(1).max(20).default(10).describe("For each type"),
      surface: z.enum(["comment", "discuss"]).default("comment").describe("Agents are offered in Discuss only"),
    }),
    output: z.object({
      users: referenceOptionListSchema,
      agents: referenceOptionListSchema,
      documents: referenceOptionListSchema,
      projects: referenceOptionListSchema,
      tasks: referenceOptionListSchema,
    }),
  },
  "reference.resolve": {
    owner: "workspace",
    effect: "read",
    scope: "assign:discuss",
    summary: "Resolve an @ reference under your current permissions",
    route: ["POST W/discuss/references/resolve", "POST W/references/resolve"],
    input: entityRefSchema,
    output: z.object({
      kind: entityRefSchema.shape.kind,
      id: idSchema,
      label: z.string(),
      locator: z.string(),
      hint: z.string(),
    }),
  },
  "realtime.baseline": {
    ...workReadDefaults,
    summary: "Get a cursor from which the Workspace socket resumes",
    route: "GET W/realtime/baseline",
    input: emptyInputSchema,
    output: z.object({ version: z.literal(1), scope: z.literal("workspace"), cursor: z.string(), position: z.int() }),
  },
  "realtime.socket": {
    ...workReadDefaults,
    owner: "edge",
    summary: "Hear which of the things that you can see have changed",
    route: "GET W/realtime",
    responseMediaType: "websocket",
    input: z.strictObject({ cursor: pageInputShape.cursor }),
    output: z.unknown(),
  },
});
