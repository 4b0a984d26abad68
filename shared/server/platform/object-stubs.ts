import { RequestError } from "../../api/core/errors.ts";
import type { ViewerCalls } from "../../api/core/rpc.ts";
import type { ConversationCalls, ItemChatCalls, WorkspaceCalls } from "../../api/rpc.ts";
import { sleep } from "../../utilities/time.ts";
import type { Env, ObjectNamespace } from "./env.ts";

export type ObjectBinding = "WORKSPACE" | "CONVERSATION" | "DISCUSSION_RUN" | "ITEM_CHAT";

export type RpcStub<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (input: infer Input) => infer Output
    ? (input: Input) => Promise<Output>
    : never;
};

const RETRY_DELAYS_MS = [50, 250];

/** Cloudflare sets `retryable` on transient errors. A call to an overloaded object must not be retried. */
function isRetryableError(error: unknown): boolean {
  const { retryable, overloaded } = Object(error);
  return retryable === true && overloaded !== true;
}

/**
 * Calls `methodName` and retries transient errors, so every RPC method must be idempotent. A stub stays broken after a
 * failure, so each attempt gets a new one.
 */
async function callWithRetries(
  namespace: ObjectNamespace,
  objectName: string,
  methodName: string,
  input: unknown,
): Promise<unknown> {
  for (let attempt = 0; ; attempt++) {
    try {
      const response = await namespace.getByName(objectName).call(methodName, input);
      if ("value" in response) return response.value;
      throw RequestError.from(response.error);
    } catch (error) {
      const delayMs = RETRY_DELAYS_MS[attempt];
      if (delayMs === undefined || !isRetryableError(error)) throw error;
      await sleep(delayMs);
    }
  }
}

export function createRpcStub<Calls = unknown>(env: Env, binding: ObjectBinding, objectName: string) {
  return new Proxy({} as RpcStub<Calls & ViewerCalls>, {
    get: (_, methodName: string) =>
      methodName === "then"
        ? undefined
        : (input: unknown) => callWithRetries(env[binding], objectName, methodName, input),
  });
}

export const getConversationObjectName = (owner: { workspaceId: string; membershipId: string }) =>
  `${owner.workspaceId}/${owner.membershipId}`;

export const getWorkspaceStub = (env: Env, workspaceId: string) =>
  createRpcStub<WorkspaceCalls>(env, "WORKSPACE", workspaceId);

export const getConversationStub = (env: Env, owner: { workspaceId: string; membershipId: string }) =>
  createRpcStub<ConversationCalls>(env, "CONVERSATION", getConversationObjectName(owner));

export const getItemChatStub = (env: Env, objectName: string) =>
  createRpcStub<ItemChatCalls>(env, "ITEM_CHAT", objectName);
