import type { OperationInput, OperationNameByOwner, OperationOutput } from "../../shared/api/operations.ts";
import type { WorkspaceCalls } from "../../shared/api/rpc.ts";
import type { JobDefinition } from "../actor/jobs.ts";
import type { RpcHandlers } from "../actor/runtime.ts";
import type { WorkspaceActor, WorkspaceContext } from "./context.ts";
import type { WorkspaceEvents } from "./events.ts";

/** Handlers are synchronous so that a change, its checks and its receipt commit in one transaction. */
export type WorkspaceHandlers = {
  [Name in OperationNameByOwner<"workspace">]: (
    context: WorkspaceContext,
    input: OperationInput<Name>,
  ) => OperationOutput<Name>;
};

export type WorkspaceCallHandlers = RpcHandlers<WorkspaceActor, WorkspaceCalls>;

export type WorkspaceListeners = {
  [Type in keyof WorkspaceEvents]?: (workspace: WorkspaceActor, event: WorkspaceEvents[Type]) => void;
};

export function defineWorkspaceFeature<
  HandlerName extends keyof WorkspaceHandlers = never,
  CallName extends keyof WorkspaceCallHandlers = never,
>(feature: {
  handlers?: Pick<WorkspaceHandlers, HandlerName>;
  calls?: Pick<WorkspaceCallHandlers, CallName>;
  jobs?: readonly JobDefinition<WorkspaceActor>[];
  listeners?: readonly WorkspaceListeners[];
}) {
  return { handlers: {}, calls: {}, jobs: [], listeners: [], ...feature } as Required<typeof feature>;
}
