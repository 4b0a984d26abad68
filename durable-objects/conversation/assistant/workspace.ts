import type { Caller } from "../../../shared/api/core/caller.ts";
import type { OperationArguments, OperationNameByOwner, OperationOutput } from "../../../shared/api/operations.ts";
import { executeOperation } from "../../../shared/server/platform/execute-operation.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import type { ConversationActor } from "../context.ts";

/**
 * The subset of a turn that is needed to execute Workspace operations. Briefs and specialists supply only these fields.
 */
export interface OperationContext {
  readonly conversation: ConversationActor;
  readonly caller: Caller;
}

export const executeWorkspaceOperation = <Name extends OperationNameByOwner<"workspace">>(
  { conversation, caller }: OperationContext,
  name: Name,
  args: OperationArguments<Name>,
  key?: string,
) => executeOperation(conversation.env, caller, name, args, key);

/**
 * Returns the result of the operation sent with the idempotency key `key`. If there is none, voids the key so that the
 * operation can never commit, and returns undefined.
 */
export async function settleWorkspaceOperation<Name extends OperationNameByOwner<"workspace">>(
  { conversation, caller }: OperationContext,
  _name: Name,
  key: string,
) {
  const result = await getWorkspaceStub(conversation.env, caller.workspaceId).settle({ caller, key });
  return result?.value as OperationOutput<Name> | undefined;
}
