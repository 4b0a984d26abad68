import type { Caller } from "../../shared/api/core/caller.ts";
import { createId } from "../../shared/api/core/ids.ts";
import type { Actor } from "../actor/actor.ts";
import { requireActiveMember } from "./access/members.ts";
import type { MemberRow } from "./access/schema.ts";
import type { WorkspaceEvents } from "./events.ts";

/** The Workspace's Durable Object runtime. `name` is the Workspace id. */
export interface WorkspaceActor extends Actor {
  emitEvent<Type extends keyof WorkspaceEvents>(type: Type, event: WorkspaceEvents[Type]): void;
}

/** A `WorkspaceActor` with the caller of one request. */
export interface WorkspaceContext extends WorkspaceActor {
  readonly caller: Caller;
  readonly member: MemberRow;
  /** The receipt id of the current operation. */
  readonly operationId: string;
}

/** Throws if `caller` is no longer an active member. */
export const createWorkspaceContext = (workspace: WorkspaceActor, caller: Caller): WorkspaceContext => ({
  ...workspace,
  caller,
  member: requireActiveMember(workspace, caller.membershipId),
  operationId: createId("op", workspace.now()),
});
