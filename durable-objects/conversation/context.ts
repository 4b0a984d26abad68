import type { Caller } from "../../shared/api/core/caller.ts";
import type { Actor } from "../actor/actor.ts";
import type { AssistantPlugin } from "./plugin.ts";

/** One membership's private conversation. */
export interface ConversationActor extends Actor {
  readonly workspaceId: string;
  readonly membershipId: string;
  /** The assistant plugins of all features. */
  readonly plugins: readonly AssistantPlugin[];
}

export interface ConversationContext extends ConversationActor {
  readonly caller: Caller;
  readonly key: string | undefined;
}
