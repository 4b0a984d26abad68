import type { Caller } from "../shared/api/core/caller.ts";
import { RequestError } from "../shared/api/core/errors.ts";
import { parseIdempotencyKey, parseInput } from "../shared/api/core/input.ts";
import { requireGrant } from "../shared/api/core/permission.ts";
import { getOperation, type OperationName } from "../shared/api/operations.ts";
import { getConversationStub, getWorkspaceStub } from "../shared/server/platform/object-stubs.ts";
import { createRealtimeCursor } from "../shared/server/platform/realtime-cursor.ts";
import type { EdgeContext, RequestContext, RequestIdentity } from "./context.ts";
import { edgeHandlers } from "./routes/index.ts";

function setBaselineHeaders({ env, reply }: RequestContext, caller: Caller, position: number): void {
  reply.headers.set("X-Assign-Realtime-Cursor", createRealtimeCursor(env, caller, position));
  reply.headers.set("X-Assign-Realtime-Position", String(position));
}

/** Validates an operation's input and dispatches it to its owner. REST, the capability routes and MCP all call this. */
export async function runOperation(
  requestContext: RequestContext,
  identity: RequestIdentity,
  name: OperationName,
  args: Record<string, unknown>,
  rawIdempotencyKey?: string | null,
): Promise<unknown> {
  const { env, request } = requestContext;
  const { caller } = identity;
  const operation = getOperation(name);
  if (caller) requireGrant(name, operation, caller);
  const input = parseInput(operation.input, operation.normalizeInput?.(args) ?? args);
  const idempotencyKey =
    operation.effect === "write" ? parseIdempotencyKey(rawIdempotencyKey, operation.needsKey === true) : undefined;
  const isBaselineRequested = operation.effect === "read" && request.headers.get("X-Assign-Realtime-Baseline") === "1";

  if (caller && operation.owner === "workspace") {
    const { value, position } = await getWorkspaceStub(env, caller.workspaceId).execute({
      name,
      caller,
      input,
      key: idempotencyKey,
    });
    if (isBaselineRequested) setBaselineHeaders(requestContext, caller, position);
    return value;
  }
  if (caller && (operation.role || isBaselineRequested)) {
    // Read before the response data, so that a change in between produces an invalidation instead of being missed.
    const { position } = await getWorkspaceStub(env, caller.workspaceId).authorize({ name, caller });
    if (isBaselineRequested) setBaselineHeaders(requestContext, caller, position);
  }
  if (caller && operation.owner === "conversation") {
    return (await getConversationStub(env, caller).execute({ name, caller, input, key: idempotencyKey })).value;
  }
  if (operation.owner !== "edge") throw new RequestError("authentication_required", "Sign in, or send a token.");

  const handler = edgeHandlers[name as keyof typeof edgeHandlers] as (context: EdgeContext, input: unknown) => unknown;
  const runAsCaller: EdgeContext["runAsCaller"] = (nextCaller, ...operationArguments) =>
    runOperation(requestContext, { caller: nextCaller }, ...operationArguments);
  return handler({ ...requestContext, ...identity, idempotencyKey, runAsCaller }, input);
}
