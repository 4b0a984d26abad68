import type { Caller } from "../core/caller.ts";
import type { HiredSpecialist, SpecialistId } from "./schemas.ts";

/** Changed Tasks for a specialist to examine. A repeated `id` starts no further run. */
export interface SpecialistTriggerBatch {
  id: string;
  definitionId: SpecialistId;
  taskIds: string[];
}

export interface WorkspaceSpecialistCalls {
  /** Throws a `RequestError` unless the specialist is hired and active. */
  requireActiveSpecialist(input: { definitionId: SpecialistId }): HiredSpecialist;
  /** Publishes an invalidation, so that the member's open pages refetch the run. */
  invalidateSpecialistRun(input: { membershipId: string; id: string }): null;
  /**
   * Returns whether `caller` can access all of `projectIds`. If so, the conversation is notified when the member loses
   * access to one.
   */
  watchProjects(input: { caller: Caller; projectIds: string[] }): boolean;
}

export interface ConversationSpecialistCalls {
  /** Reports that the member has lost access to the Project with `projectId`. */
  withdrawResults(input: { projectId: string }): null;
  triggerSpecialist(batch: SpecialistTriggerBatch): null;
}
