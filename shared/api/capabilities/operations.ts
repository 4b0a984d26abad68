import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, noContentSchema } from "../core/schemas.ts";
import { itemLimits } from "../items/limits.ts";
import { resourceRefSchema } from "../items/schemas.ts";
import {
  actionReviewSchema,
  appIdSchema,
  appSummarySchema,
  capabilityPageSchema,
  capabilityResultSchema,
  catalogEntrySchema,
} from "./schemas.ts";

const capabilityOperationDefaults = { owner: "edge", family: "capability", withinProjects: true } as const;

const capabilityCallDefaults = {
  ...capabilityOperationDefaults,
  maxBodyBytes: itemLimits.payloadBytes,
  input: z.strictObject({
    app_id: z.string(),
    local_id: z.string(),
    input: z.record(z.string(), z.unknown()).describe("As the catalog describes it for this capability"),
  }),
} as const;

export const capabilityOperations = defineOperations({
  "capability.catalog": {
    ...capabilityOperationDefaults,
    summary: "List the apps, with their types, Queries, Actions and JSON Schemas",
    effect: "read",
    route: "GET /api/capabilities/v1/catalog",
    input: z.strictObject({
      limit: z.int().min(1).max(itemLimits.catalogApps).default(10),
      cursor: appIdSchema.optional(),
    }),
    output: z.object({ data: z.array(catalogEntrySchema), page: capabilityPageSchema }),
  },
  "capability.query": {
    ...capabilityCallDefaults,
    summary: "Run a Query, such as chat/discussion.list or chat/message.read",
    effect: "read",
    route: "POST /api/capabilities/v1/queries/{app_id}/{local_id}",
    output: capabilityResultSchema,
  },
  "capability.action": {
    ...capabilityCallDefaults,
    summary: "Run an Action: chat/discussion.post, chat/message.edit or chat/message.delete",
    effect: "write",
    needsKey: true,
    route: "POST /api/capabilities/v1/actions/{app_id}/{local_id}",
    output: capabilityResultSchema,
  },
  "capability.review": {
    ...capabilityCallDefaults,
    summary: "Describe what an Action would do, changing nothing",
    effect: "read",
    route: "POST /api/capabilities/v1/actions/{app_id}/{local_id}/review",
    output: z.object({ data: actionReviewSchema }),
  },
  "capability.resource.read": {
    ...capabilityOperationDefaults,
    summary: "Read whatever a ref names, such as an item of another app, through its type's reader",
    effect: "read",
    mcp: "cloud__resource__read",
    input: resourceRefSchema,
    output: capabilityResultSchema,
  },
  "capability.keys": {
    ...capabilityOperationDefaults,
    summary: "Read the public keys that verify the tokens sent to apps",
    effect: "read",
    auth: "none",
    route: "GET /api/capabilities/v1/jwks.json",
    input: emptyInputSchema,
    output: z.object({ keys: z.array(z.record(z.string(), z.string())) }),
  },
});

export const appOperations = defineOperations({
  "app.register": {
    owner: "edge",
    summary: "Register an app by its manifest, or read a registered app's manifest again",
    effect: "write",
    role: "admin",
    route: "POST W/apps",
    status: 201,
    input: z.strictObject({ manifest_url: z.url().max(2000) }),
    output: appSummarySchema,
  },
  "app.list": {
    owner: "workspace",
    summary: "List the registered apps",
    effect: "read",
    route: "GET W/apps",
    input: emptyInputSchema,
    output: z.object({ items: z.array(appSummarySchema) }),
  },
  "app.remove": {
    owner: "workspace",
    summary: "Remove an app. Its discussions are kept, and return if it is registered again",
    effect: "write",
    role: "admin",
    route: "DELETE W/apps/{app_id}",
    status: 204,
    input: z.strictObject({ app_id: appIdSchema }),
    output: noContentSchema,
  },
});
