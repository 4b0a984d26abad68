import type { Caller } from "../../shared/api/core/caller.ts";
import { getRequiredRole, requireGrant, requireRole } from "../../shared/api/core/permission.ts";
import type { OperationRequest, PositionedResult } from "../../shared/api/core/rpc.ts";
import { getOperation } from "../../shared/api/operations.ts";
import { decryptText, encryptText } from "../../shared/server/platform/crypto.ts";
import { getLastEventSequence } from "../actor/event-log.ts";
import { runIdempotently } from "../actor/idempotency.ts";
import { createWorkspaceContext, type WorkspaceActor, type WorkspaceContext } from "./context.ts";
import type { WorkspaceHandlers } from "./feature.ts";

/** Checks that `caller` may run the operation `name`. Every surface uses this check. */
export function authorizeOperation(workspace: WorkspaceActor, name: string, caller: Caller): WorkspaceContext {
  const operation = getOperation(name);
  const context = createWorkspaceContext(workspace, caller);
  requireGrant(name, operation, caller);
  requireRole(context.member.role, getRequiredRole(operation));
  return context;
}

export const buildMemberKey = (membershipId: string, key: string) => `${membershipId} ${key}`;

export function dispatchOperation(
  workspace: WorkspaceActor,
  handlers: WorkspaceHandlers,
  { name, caller, input, key }: OperationRequest,
): PositionedResult {
  const context = authorizeOperation(workspace, name, caller);
  const handler = handlers[name as keyof WorkspaceHandlers] as (context: WorkspaceContext, input: unknown) => unknown;
  const runHandler = () => handler(context, input);
  const { effect, hasSecretResponse } = getOperation(name);
  function executeWrite(): unknown {
    if (!key) return workspace.transaction(runHandler);
    const runWithKey = <Result>(callback: () => Result) =>
      runIdempotently(workspace, buildMemberKey(caller.membershipId, key), [name, input], callback);
    if (!hasSecretResponse) return runWithKey(runHandler);
    const encryptedResult = runWithKey(() => encryptText(workspace.env, JSON.stringify(runHandler())));
    return JSON.parse(decryptText(workspace.env, encryptedResult));
  }
  const value = effect === "read" ? runHandler() : executeWrite();
  return { value, position: getLastEventSequence(workspace) };
}
