import { env } from "cloudflare:workers";
import { getOperationRoutes, toToolName } from "../../../../shared/api/core/define-operation.ts";
import { RequestError } from "../../../../shared/api/core/errors.ts";
import { operationEntries } from "../../../../shared/api/operations.ts";
import { createTeamFactory, toRequest } from "../../../support/member.ts";
import { createWorkerTransport } from "../../../support/team.ts";

/** Uses an HTTPS origin, because OAuth is disabled otherwise. */
export const httpsTransport = createWorkerTransport("https://colloquy.test");

export const newHttpsTeam = createTeamFactory(httpsTransport, env.SETUP_TOKEN);

/** Every operation that has an HTTP route or an MCP tool. */
export const reachableOperations = operationEntries.filter(([, operation]) => operation.route || operation.mcp);

export const getCredentialHeaders = (client) =>
  client.token ? { Authorization: `Bearer ${client.token}` } : client.headers;

/** Calls `route` and returns `{status, text}`. Closes the WebSocket if one opens, and decompresses a gzip response. */
export async function callOverHttp(route, { operation, args, raw, headers }, credentials, workspaceId) {
  const method = route.split(" ")[0];
  // When the operation accepts a raw body, its arguments go in the query string.
  const isInUrl = (field) => method === "GET" || operation.requestMediaType || route.includes(`{${field}}`);
  const toUrlValue = (value) =>
    typeof value === "string" ? value.toWellFormed().slice(0, 5000) : JSON.stringify(value);
  const encodedEntries = Object.entries(args).map(([field, value]) => {
    if (!isInUrl(field)) return [field, value];
    return [field, Array.isArray(value) ? value.slice(0, 3).map(toUrlValue) : toUrlValue(value)];
  });
  const templateRoute = operation.requestMediaType ? route.replace(method, "GET") : route;
  const { target, body } = toRequest(templateRoute, Object.fromEntries(encodedEntries), workspaceId);
  const response = await httpsTransport.fetch(target, {
    method,
    body: raw ?? body,
    redirect: "manual",
    headers: {
      "Content-Type": operation.requestMediaType ?? "application/json",
      ...(operation.effect === "write" && { "Idempotency-Key": crypto.randomUUID() }),
      "X-Workspace-Id": workspaceId,
      ...(operation.responseMediaType === "websocket" && { Upgrade: "websocket" }),
      ...headers,
      ...credentials,
    },
  });
  response.webSocket?.accept();
  response.webSocket?.close(1000);
  const isArchive = response.status < 300 && operation.responseMediaType === "application/gzip";
  const content = isArchive ? response.body.pipeThrough(new DecompressionStream("gzip")) : response.body;
  return { status: response.status, text: Buffer.from(await new Response(content).arrayBuffer()).toString() };
}

/**
 * Calls the operation's MCP tool and returns `{status, text}`. An error result is mapped to the equivalent HTTP status.
 */
export async function callOverMcp({ name, operation, args }, credentials) {
  const params = {
    name: operation.mcp === true ? toToolName(name) : operation.mcp,
    arguments: { ...args, ...(operation.effect === "write" && { idempotency_key: crypto.randomUUID() }) },
  };
  const response = await httpsTransport.fetch("/mcp", {
    method: "POST",
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...credentials },
  });
  const text = await response.text();
  if (response.status >= 300) return { status: response.status, text };
  const { result } = JSON.parse(text.slice(text.indexOf("{")));
  if (!result) return { status: 400, text };
  if (!result.isError) return { status: 200, text };
  const { code } = result.structuredContent.error ?? result.structuredContent;
  const errorCodeAliases = { VALIDATION_FAILED: "invalid_request", RESOURCE_NOT_FOUND: "not_found" };
  return { status: new RequestError(errorCodeAliases[code] ?? code.toLowerCase(), "").status, text };
}

/** Returns each route and MCP tool of `operation` as `[label, call]`. */
export const listSurfaces = (operation) => [
  ...getOperationRoutes(operation).map((route) => [
    route,
    (example, ...callerArgs) => callOverHttp(route, example, ...callerArgs),
  ]),
  ...(operation.mcp ? [["MCP", callOverMcp]] : []),
];
