import type { Caller, WorkspaceRole } from "./caller.ts";
import type { RequestErrorData } from "./errors.ts";

/** A `RequestError` crosses RPC as plain data, because a thrown error would lose its fields. */
export type RpcResponse = { value: unknown } | { error: RequestErrorData };

/** A request to execute the operation `name`. `input` has already been validated against the operation's schema. */
export interface OperationRequest {
  name: string;
  caller: Caller;
  input: unknown;
  key?: string;
}

/** A result, with the position of the Workspace's change log at the time it was read. */
export interface PositionedResult<Value = unknown> {
  value: Value;
  position: number;
}

/**
 * An event reported by another object. It must contain only ids and states, because it may be forwarded to a webhook.
 */
export interface WorkspaceNotification {
  id: string;
  type: "discussion_run.finished" | "item_message.posted" | "reminder.due";
  data: Record<string, string | number | null>;
}

export interface ViewerCalls {
  closeViewers(input: { credentialId: string } | { membershipId: string }): null;
}

export interface WorkspaceCoreCalls {
  execute(request: OperationRequest): PositionedResult;
  /** Runs only the permission check, for operations that execute outside the Workspace. */
  authorize(input: { name: string; caller: Caller }): PositionedResult<{ role: WorkspaceRole }>;
  /**
   * Returns the result of the write with idempotency `key` if it committed. Otherwise voids `key`, so that the write
   * can never commit.
   */
  settle(input: { caller: Caller; key: string }): { value: unknown } | null;
  /** Notifies the Workspace of an event in another object. Idempotent per `id`. */
  notify(notification: WorkspaceNotification): null;
}

export interface ConversationCoreCalls {
  execute(request: OperationRequest): { value: unknown };
}

/** The data that the edge passes to an object about a socket that it has authenticated. */
export interface ViewerRequest {
  caller: Caller;
  params: Record<string, unknown>;
}

export const VIEWER_HEADER = "X-Colloquy-Viewer";
