import { z } from "zod";
import { defineOperations } from "./define-operation.ts";
import { emptyInputSchema, idSchema } from "./schemas.ts";

export const systemOperations = defineOperations({
  "health.get": {
    owner: "edge",
    summary: "Check that the server is up",
    effect: "read",
    route: "GET /health",
    auth: "none",
    input: emptyInputSchema,
    output: z.object({ status: z.literal("ok") }),
  },
  "caller.get": {
    owner: "edge",
    summary: "Learn which Workspace and membership a token is for",
    effect: "read",
    route: "GET /api/v1/caller",
    scope: "any",
    withinProjects: true,
    input: emptyInputSchema,
    output: z.object({ workspace_id: idSchema, membership_id: idSchema }),
  },
});

export const openApiOperations = defineOperations({
  "openapi.get": {
    owner: "edge",
    effect: "read",
    auth: "none",
    summary: "Read this API's OpenAPI 3.1 document",
    route: "GET /api/openapi.json",
    input: emptyInputSchema,
    output: z.looseObject({ openapi: z.string() }),
  },
});
