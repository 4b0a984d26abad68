import type { Caller } from "../../api/core/caller.ts";
import { parseInput } from "../../api/core/input.ts";
import {
  getOperation,
  type OperationArguments,
  type OperationNameByOwner,
  type OperationOutput,
} from "../../api/operations.ts";
import type { Env } from "./env.ts";
import { getConversationStub, getWorkspaceStub } from "./object-stubs.ts";

/**
 * Executes the operation `name` in the object that owns it, with the same validation and permission checks as an HTTP
 * request.
 */
export async function executeOperation<Name extends OperationNameByOwner<"workspace" | "conversation">>(
  env: Env,
  caller: Caller,
  name: Name,
  args: OperationArguments<Name>,
  idempotencyKey?: string,
): Promise<OperationOutput<Name>> {
  const operation = getOperation(name);
  const ownerStub =
    operation.owner === "workspace" ? getWorkspaceStub(env, caller.workspaceId) : getConversationStub(env, caller);
  const { value } = await ownerStub.execute({
    name,
    caller,
    input: parseInput(operation.input, args),
    key: idempotencyKey,
  });
  return value as OperationOutput<Name>;
}
