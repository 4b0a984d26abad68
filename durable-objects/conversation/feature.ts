import type { OperationInput, OperationNameByOwner, OperationOutput } from "../../shared/api/operations.ts";
import type { ConversationCalls } from "../../shared/api/rpc.ts";
import type { JobDefinition } from "../actor/jobs.ts";
import type { RpcHandlers } from "../actor/runtime.ts";
import type { ConversationActor, ConversationContext } from "./context.ts";
import type { AssistantPlugin } from "./plugin.ts";

/** A write handler runs in one transaction until its first await. After an await it must open its own transaction. */
export type ConversationHandlers = {
  [Name in OperationNameByOwner<"conversation">]: (
    context: ConversationContext,
    input: OperationInput<Name>,
  ) => OperationOutput<Name> | Promise<OperationOutput<Name>>;
};

export type ConversationCallHandlers = RpcHandlers<ConversationActor, ConversationCalls>;

export function defineConversationFeature<
  HandlerName extends keyof ConversationHandlers = never,
  CallName extends keyof ConversationCallHandlers = never,
>(feature: {
  handlers?: Pick<ConversationHandlers, HandlerName>;
  calls?: Pick<ConversationCallHandlers, CallName>;
  jobs?: readonly JobDefinition<ConversationActor>[];
  plugins?: readonly AssistantPlugin[];
}) {
  return { handlers: {}, calls: {}, jobs: [], plugins: [], ...feature } as Required<typeof feature>;
}
