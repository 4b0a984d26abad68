import { type Context, Hono } from "hono";
import { getOperationRoutes, type Operation, splitRoute } from "../shared/api/core/define-operation.ts";
import { createNotFoundError, RequestError } from "../shared/api/core/errors.ts";
import { createId } from "../shared/api/core/ids.ts";
import { type OperationName, operationEntries } from "../shared/api/operations.ts";
import type { Env } from "../shared/server/platform/env.ts";
import { logInfo } from "../shared/server/platform/log.ts";
import { authenticateRequest } from "./auth/authenticate.ts";
import { corsMiddleware } from "./auth/origins.ts";
import type { RequestContext } from "./context.ts";
import { readOperationArguments } from "./http/arguments.ts";
import { buildErrorBody, toRequestError } from "./http/errors.ts";
import { runOperation } from "./run-operation.ts";

type HonoContext = Context<{ Bindings: Env }>;

function createRequestContext({ env, req, executionCtx }: HonoContext): RequestContext {
  const clientRequestId = req.header("X-Request-ID");
  const requestId = clientRequestId && /^[\w.:-]{1,200}$/.test(clientRequestId) ? clientRequestId : createId("req");
  const headers = new Headers({
    "Cache-Control": "private, no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Request-ID": requestId,
  });
  return {
    env,
    request: req.raw,
    requestId,
    publicUrl: new URL(env.PUBLIC_URL || req.url).origin,
    reply: { headers },
    waitUntil: (promise) => executionCtx.waitUntil(promise),
  };
}

function renderResponse(value: unknown, operation: Operation, { reply }: RequestContext): Response {
  if (value instanceof Response) {
    if (value.webSocket) return value;
    const response = new Response(value.body, value);
    for (const [name, headerValue] of reply.headers) {
      if (name === "set-cookie" || !response.headers.has(name)) response.headers.append(name, headerValue);
    }
    return response;
  }
  const init = { status: reply.status ?? operation.status ?? 200, headers: reply.headers };
  if (init.status === 204) return new Response(null, init);
  const { revision } = Object(value);
  if (typeof revision === "number") reply.headers.set("ETag", `"${revision}"`);
  return Response.json(value, init);
}

function renderError(error: RequestError, family: Operation["family"], { reply, requestId }: RequestContext): Response {
  reply.headers.delete("X-Assign-Realtime-Cursor");
  reply.headers.delete("X-Assign-Realtime-Position");
  if (error.details?.retryAfter) reply.headers.set("Retry-After", String(error.details.retryAfter));
  return Response.json(buildErrorBody(error, family, requestId), { status: error.status, headers: reply.headers });
}

async function handleRequest(context: HonoContext, name: OperationName, operation: Operation): Promise<Response> {
  const requestContext = createRequestContext(context);
  const { request, requestId } = requestContext;
  const startedAt = Date.now();
  let response: Response;
  try {
    const pathParameters = context.req.param() as Record<string, string>;
    const identity = await authenticateRequest(requestContext, operation, pathParameters.workspace_id);
    const args = await readOperationArguments(request, operation, pathParameters);
    const value = await runOperation(requestContext, identity, name, args, request.headers.get("Idempotency-Key"));
    response = renderResponse(value, operation, requestContext);
  } catch (error) {
    response = renderError(toRequestError(error, requestId), operation.family, requestContext);
  }
  logInfo("request", { request_id: requestId, operation: name, status: response.status, ms: Date.now() - startedAt });
  return response;
}

const routes = operationEntries
  .flatMap(([name, operation]) =>
    getOperationRoutes(operation).map((route) => ({ name, operation, ...splitRoute(route) })),
  )
  .map((route) => ({ ...route, path: route.path.replace(/\{(\w+)\}/g, ":$1") }))
  // `messages/search` must be tried before `messages/:message_id`.
  .sort((a, b) => a.path.split(":").length - b.path.split(":").length);

export const app = new Hono<{ Bindings: Env }>().use(corsMiddleware);

for (const { name, operation, method, path } of routes)
  app.on(method, path, (context) => handleRequest(context, name, operation));

for (const [path, [firstRoute]] of Map.groupBy(routes, (route) => route.path)) {
  const createMethodNotAllowedError = () =>
    new RequestError("method_not_allowed", "This route does not take that method.");
  app.all(path, (context) =>
    renderError(createMethodNotAllowedError(), firstRoute?.operation.family, createRequestContext(context)),
  );
}

app.notFound((context) => renderError(createNotFoundError("That route"), undefined, createRequestContext(context)));
