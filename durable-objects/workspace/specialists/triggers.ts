import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import type { SpecialistTriggerBatch } from "../../../shared/api/specialists/rpc.ts";
import type { HiredSpecialist, SpecialistTrigger } from "../../../shared/api/specialists/schemas.ts";
import { formatUtcDate } from "../../../shared/utilities/time.ts";
import { defineOutboxJob, defineTimerJob } from "../../actor/jobs.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { findMember } from "../access/members.ts";
import type { WorkspaceActor } from "../context.ts";
import type { WorkspaceEvents } from "../events.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { findMemberConversationStub, getBillingError } from "../member-conversations/index.ts";
import { listHires } from "./hires.ts";

type TaskChange = WorkspaceEvents["task.changed"];
type TriggerBatch = SpecialistTriggerBatch & { membershipId: string };

/** `overdue_task_changed` compares dates in UTC. The run checks again in the member's timezone. */
const triggerPredicates: Record<SpecialistTrigger, (change: TaskChange, now: number) => boolean> = {
  task_completed: ({ before, after }) => after.resolution === "completed" && before?.resolution !== "completed",
  overdue_task_changed: ({ change, after }, now) =>
    change === "updated" && after.resolution === null && after.dueOn !== null && after.dueOn < formatUtcDate(now),
};

const getStoredBatch = (key: string) => defineStoredValue<TriggerBatch>(`trigger ${key}`);

/** Retried while the member is at the limit of two concurrent specialist runs. */
const triggerSpecialistJob = defineOutboxJob(
  "specialist.trigger",
  async (workspace: WorkspaceActor, { membershipId, ...batch }: TriggerBatch, attempt) => {
    if (attempt > specialistLimits.triggerAttempts || getBillingError(workspace)) return;
    await findMemberConversationStub(workspace, membershipId)?.triggerSpecialist(batch);
  },
);

const triggerBatchTimer = defineTimerJob("specialist.gather", (workspace: WorkspaceActor, _, key) => {
  const batch = getStoredBatch(key).get(workspace);
  getStoredBatch(key).delete(workspace);
  if (batch) triggerSpecialistJob.enqueue(workspace, batch.id, batch);
});

/** Batches changes made within `gatherMs` into one run so that a bulk edit does not start one run per Task. */
function addToTriggerBatch(
  workspace: WorkspaceActor,
  { definition_id: definitionId }: HiredSpecialist,
  membershipId: string,
  taskId: string,
): void {
  const key = `${definitionId} ${membershipId}`;
  const existingBatch = getStoredBatch(key).get(workspace);
  const taskIds = [...new Set(existingBatch?.taskIds).add(taskId)].slice(0, specialistLimits.findings);
  getStoredBatch(key).set(workspace, { id: `${key} ${workspace.now()}`, membershipId, definitionId, taskIds });
  if (!existingBatch) triggerBatchTimer.schedule(workspace, key, workspace.now() + specialistLimits.gatherMs, null);
}

function handleTaskChanged(workspace: WorkspaceActor, change: TaskChange): void {
  for (const hire of listHires(workspace)) {
    const isInScope = hire.scope_kind === "workspace" || hire.project_ids.includes(change.task.projectId);
    const isTriggered = hire.enabled_trigger_types.some((trigger) =>
      triggerPredicates[trigger](change, workspace.now()),
    );
    if (hire.status !== "active" || !isInScope || !isTriggered) continue;
    const member = findMember(workspace, change.after.assigneeId ?? change.caller.membershipId);
    if (member?.kind === "person") addToTriggerBatch(workspace, hire, member.id, change.task.id);
  }
}

export const specialistTriggersFeature = defineWorkspaceFeature({
  jobs: [triggerBatchTimer, triggerSpecialistJob],
  listeners: [{ "task.changed": handleTaskChanged }],
});
