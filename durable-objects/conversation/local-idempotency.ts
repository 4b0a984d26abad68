import { getResultOrVoidKey } from "../actor/idempotency.ts";
import type { ToolOutcome } from "./tool.ts";
import type { TurnContext } from "./turn-context.ts";

/** Implements `Tool.settle` for a tool that stores its whole outcome in this conversation with `runIdempotently`. */
export async function settleLocalKey(
  { conversation }: TurnContext,
  { key }: { key: string },
): Promise<ToolOutcome | null> {
  return (
    (conversation.transaction(() => getResultOrVoidKey(conversation, key))?.value as ToolOutcome | undefined) ?? null
  );
}
