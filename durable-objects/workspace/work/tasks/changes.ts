import { createInvalidRequestError } from "../../../../shared/api/core/errors.ts";
import type { TaskFields } from "../../../../shared/api/tasks/schemas.ts";
import { omitUndefinedFields } from "../../../sql/conditions.ts";
import { getProjectRole, requireWritableProject } from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import type { TaskState, WorkspaceEvents } from "../../events.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { isSameName, resolveMember } from "../name-resolution.ts";
import { listProjectStatuses, resolveStatus } from "../projects/statuses.ts";
import { type ReceiptFields, recordReceipt } from "../receipts/store.ts";
import { formatTaskFields, summarizeTaskChange, truncateTaskFields } from "./formatting.ts";
import type { TaskPatch, TaskRow } from "./schema.ts";
import { insertTask, updateTask } from "./store.ts";

function resolveAssigneeId(context: WorkspaceContext, projectId: string, name: string): string {
  const member = resolveMember(context, name);
  if (getProjectRole({ ...context, member }, projectId)) return member.id;
  throw createInvalidRequestError(`${member.name} cannot see this Project. Add them to it first.`);
}

/** Resolves the status label and assignee name in `fields` to ids. */
export const toTaskPatch = (context: WorkspaceContext, projectId: string, fields: TaskFields): TaskPatch =>
  omitUndefinedFields({
    title: fields.title,
    description: fields.description,
    statusId: fields.status && resolveStatus(listProjectStatuses(context, projectId), fields.status).id,
    assigneeId: fields.assignee && resolveAssigneeId(context, projectId, fields.assignee),
    pendingAssignee: fields.assignee === undefined ? undefined : null,
    priority: fields.priority,
    dueOn: fields.due_on,
    labels: fields.labels?.filter(
      (label, index, labels) => labels.findIndex((otherLabel) => isSameName(otherLabel, label)) === index,
    ),
  });

/** Returns the fields of `patch` that differ from `task`, with their previous values. */
export function diffTaskPatch(task: TaskRow, patch: TaskPatch): { before: TaskPatch; after: TaskPatch } {
  const changedFields = (Object.keys(patch) as (keyof TaskPatch)[]).filter(
    (name) => JSON.stringify(patch[name]) !== JSON.stringify(task[name]),
  );
  const pickChangedFields = (source: TaskPatch) =>
    Object.fromEntries(changedFields.map((name) => [name, source[name]]));
  return { before: pickChangedFields(task), after: pickChangedFields(patch) };
}

const toTaskState = ({ statusId, assigneeId, resolution, dueOn }: TaskRow): TaskState => ({
  statusId,
  assigneeId,
  resolution,
  dueOn,
});

function publishTaskChange(
  context: WorkspaceContext,
  change: WorkspaceEvents["task.changed"]["change"],
  before: TaskRow | null,
  task: TaskRow,
) {
  const { id, code, title, projectId, revision } = task;
  publishInvalidation(context, "tasks", { id, projectId });
  context.emitEvent("task.changed", {
    caller: context.caller,
    change,
    task: { id, code, title, projectId, revision },
    before: before && toTaskState(before),
    after: toTaskState(task),
  });
}

export const getTaskReceiptFields = ({ id, projectId, revision }: TaskRow) => ({
  resource_type: "task",
  resource_id: id,
  project_id: projectId,
  revision,
});

/** Creates a Task as the caller and records its receipt. */
export function createTask(
  context: WorkspaceContext,
  projectId: string,
  fields: TaskFields & { title: string },
  entry?: Partial<ReceiptFields>,
) {
  const project = requireWritableProject(context, projectId);
  const task = insertTask(context, project, { ...toTaskPatch(context, projectId, fields), title: fields.title });
  const after = {
    code: task.code,
    ...truncateTaskFields(formatTaskFields(context, { title: task.title, statusId: task.statusId })),
  };
  const summary = `Created ${task.code}`;
  const receipt = recordReceipt(
    context,
    { tool: "task_create", summary, ...getTaskReceiptFields(task), after, ...entry },
    { taskId: task.id },
  );
  publishTaskChange(context, "created", null, task);
  return { task, receipt };
}

/**
 * Applies `patch` and records a receipt. The caller must have checked write access. A no-op patch leaves the Task
 * unchanged.
 */
export function applyTaskPatch(
  context: WorkspaceContext,
  currentTask: TaskRow,
  patch: TaskPatch,
  entry: Partial<ReceiptFields> & Pick<ReceiptFields, "tool">,
) {
  const changes = diffTaskPatch(currentTask, patch);
  if (Object.keys(changes.after).length === 0) {
    const { status } = formatTaskFields(context, patch);
    const summary = status ? `${currentTask.code} is already in ${status}` : `${currentTask.code} needed no change`;
    const receipt = recordReceipt(
      context,
      { summary, ...getTaskReceiptFields(currentTask), ...entry },
      { isPrivate: true },
    );
    return { task: currentTask, receipt, changed: false };
  }
  const task = updateTask(context, currentTask, changes.after);
  const [before, after] = [
    truncateTaskFields(formatTaskFields(context, changes.before)),
    truncateTaskFields(formatTaskFields(context, changes.after)),
  ];
  const inverse = entry.reversible === false ? undefined : { ...changes.before, completedAt: currentTask.completedAt };
  const receipt = recordReceipt(
    context,
    { summary: summarizeTaskChange(task.code, before, after), ...getTaskReceiptFields(task), before, after, ...entry },
    { taskId: task.id, inverse },
  );
  const { lifecycle } = changes.after;
  publishTaskChange(context, lifecycle === "active" ? "restored" : (lifecycle ?? "updated"), currentTask, task);
  return { task, receipt, changed: true };
}
