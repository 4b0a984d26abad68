import { z } from "zod";
import { version } from "../../package.json";
import { getOperationRoutes, type Operation, splitRoute, toToolName } from "../../shared/api/core/define-operation.ts";
import { getRequiredRole, getRequiredScope } from "../../shared/api/core/permission.ts";
import { operationEntries } from "../../shared/api/operations.ts";
import { webhookPayloadSchema } from "../../shared/api/webhooks/schemas.ts";
import { type JsonSchema, SchemaStore } from "./schemas.ts";

const errorFields = { code: z.string(), message: z.string() };
const detailsSchema = z.record(z.string(), z.unknown()).optional();

const errorSchemas = {
  default: ["Error", z.object({ error: z.object({ ...errorFields, request_id: z.string(), details: detailsSchema }) })],
  panels: [
    "DiscussionsError",
    z.object({ error: z.object({ ...errorFields, request_id: z.string(), meta: detailsSchema }) }),
  ],
  capability: ["CapabilityError", z.object({ ...errorFields, details: detailsSchema })],
} as const;

const buildJsonContent = (schema: JsonSchema) => ({ "application/json": { schema } });

const buildHeaderParameter = (name: string, description: string, isRequired = false) => ({
  name,
  in: "header",
  description,
  required: isRequired,
  schema: { type: "string" },
});

function buildHeaderParameters(operation: Operation, path: string) {
  const acceptsIdempotencyKey = operation.needsKey || (operation.effect === "write" && operation.owner === "workspace");
  const needsWorkspace = (operation.auth ?? "member") === "member" && !path.includes("{workspace_id}");
  return [
    acceptsIdempotencyKey &&
      buildHeaderParameter("Idempotency-Key", "A repeat with the same key gets the first answer", operation.needsKey),
    needsWorkspace && buildHeaderParameter("X-Workspace-Id", "Names the Workspace when a session authenticates"),
  ].filter(Boolean);
}

/** Splits an operation's input object into path, query and body: the inverse of `readOperationArguments`. */
function describeRequest(operation: Operation, method: string, path: string, input: JsonSchema) {
  const { properties = {}, required = [] } = input;
  const pathFields = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name);
  const nonPathFields = Object.keys(properties).filter((name) => !pathFields.includes(name));
  const hasJsonBody =
    !operation.requestMediaType && method !== "GET" && method !== "DELETE" && nonPathFields.length > 0;
  const parameters = [
    ...pathFields.map((name) => ({ name, in: "path", required: true, schema: properties[name] ?? { type: "string" } })),
    ...(hasJsonBody ? [] : nonPathFields).map((name) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema: properties[name],
    })),
    ...buildHeaderParameters(operation, path),
  ];
  if (operation.requestMediaType)
    return { parameters, requestBody: { required: true, content: { [operation.requestMediaType]: {} } } };
  if (!hasJsonBody) return { parameters };
  const body = {
    ...input,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => nonPathFields.includes(name))),
    required: required.filter((name) => nonPathFields.includes(name)),
  };
  return { parameters, requestBody: { required: body.required.length > 0, content: buildJsonContent(body) } };
}

function describeSuccessResponse({ responseMediaType, status }: Operation, output: JsonSchema) {
  if (responseMediaType === "websocket") return { 101: { description: "A WebSocket" } };
  if (status === 204) return { 204: { description: "Done" } };
  return {
    [status ?? 200]: {
      description: "Success",
      content: responseMediaType ? { [responseMediaType]: {} } : buildJsonContent(output),
    },
  };
}

function describeSecurity(operation: Operation) {
  if (operation.auth === "none") return { security: [] };
  const scope = operation.auth === "account" ? "session" : getRequiredScope(operation);
  const tokenSecurity = scope === "session" ? [] : [{ token: scope === "any" ? [] : [scope] }];
  const ticketSecurity = operation.responseMediaType === "websocket" ? [{ ticket: [] }] : [];
  return {
    security: [...tokenSecurity, { session: [] }, ...ticketSecurity],
    "x-role": operation.owner === "workspace" ? getRequiredRole(operation) : operation.role,
    "x-action": operation.action,
  };
}

function buildPaths(schemas: SchemaStore) {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, operation] of operationEntries) {
    const [route, ...aliases] = getOperationRoutes(operation);
    if (!route) continue;
    const { method, path } = splitRoute(route);
    const operationId = toToolName(name);
    const [errorName, errorSchema] = errorSchemas[operation.family ?? "default"];
    paths[path] ??= {};
    paths[path][method.toLowerCase()] = {
      operationId,
      summary: operation.summary,
      description:
        aliases.length > 0 ? `Also at ${aliases.map((alias) => splitRoute(alias).path).join(", ")}.` : undefined,
      tags: [name.split(".")[0]],
      ...describeSecurity(operation),
      ...describeRequest(
        operation,
        method,
        path,
        schemas.toJsonSchema(operation.input, "input", `${operationId}_input`),
      ),
      responses: {
        ...describeSuccessResponse(
          operation,
          schemas.toJsonSchema(operation.output, "output", `${operationId}_output`),
        ),
        default: {
          description: "An error",
          content: buildJsonContent(schemas.registerComponent(errorName, errorSchema)),
        },
      },
    };
  }
  return paths;
}

const schemas = new SchemaStore();

/** The document without `servers`. It is built when this module is first imported. */
export const openApiDocument = {
  openapi: "3.1.0",
  info: { title: "Colloquy", version, license: { name: "MIT", identifier: "MIT" } },
  paths: buildPaths(schemas),
  webhooks: {
    event: {
      post: {
        summary: "An event, signed in the Standard Webhooks format",
        requestBody: { content: buildJsonContent(schemas.registerComponent("WebhookPayload", webhookPayloadSchema)) },
        responses: { "2XX": { description: "Received" }, 410: { description: "Pauses the webhook" } },
      },
    },
  },
  components: {
    schemas: schemas.components,
    securitySchemes: {
      token: { type: "http", scheme: "bearer", description: "A token that starts with sk_" },
      session: { type: "apiKey", in: "cookie", name: "__Host-assign_session", description: "Writes add X-CSRF-Token" },
      ticket: { type: "apiKey", in: "query", name: "ticket", description: "From POST /api/v1/socket-tickets" },
    },
  },
};
