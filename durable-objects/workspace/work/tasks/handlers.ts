import { RequestError, requireFound, requireRevision } from "../../../../shared/api/core/errors.ts";
import type { OperationInput } from "../../../../shared/api/operations.ts";
import type { LifecycleState } from "../../../../shared/api/tasks/schemas.ts";
import { requireManagedProject } from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { resolveProject } from "../projects/store.ts";
import { recordReceipt } from "../receipts/store.ts";
import { applyTaskPatch, createTask, getTaskReceiptFields, toTaskPatch } from "./changes.ts";
import { listComments } from "./comments.ts";
import { requireEditableTask, requireVisibleTask, requireWritableTask } from "./find.ts";
import { listTasks } from "./list.ts";
import { addRelation, listTaskRelations, removeRelation } from "./relations.ts";
import type { RelationRow, TaskRow } from "./schema.ts";
import { deleteTask } from "./store.ts";
import { toRelationView, toTaskView } from "./view.ts";

const MAX_CONTEXT_COMMENTS = 20;
const MAX_CONTEXT_RELATIONS = 10;

const relationPhrases = {
  blocks: "blocks",
  duplicates: "duplicates",
  relates: "relates to",
  parent: "is the parent of",
};

const createLifecycleHandler =
  (lifecycle: LifecycleState, tool: string) =>
  (context: WorkspaceContext, { task: name, expected_revision }: OperationInput<"task.archive">) => {
    const before = requireWritableTask(context, name);
    requireRevision(before.code, before.revision, expected_revision);
    const { task, receipt } = applyTaskPatch(context, before, { lifecycle }, { tool, expected_revision });
    return { ...toTaskView(context, task), receipt };
  };

function recordRelationChange(
  context: WorkspaceContext,
  task: TaskRow,
  relation: RelationRow,
  tool: string,
  summary: string,
) {
  for (const id of [relation.sourceId, relation.targetId])
    publishInvalidation(context, "tasks", { id, projectId: task.projectId });
  return recordReceipt(context, { tool, summary, ...getTaskReceiptFields(task) }, { taskId: task.id });
}

export const taskFeature = defineWorkspaceFeature({
  handlers: {
    "task.list": listTasks,

    "task.get": (context, { task }) => toTaskView(context, requireVisibleTask(context, task)),

    "task.context"(context, { task: name }) {
      const task = requireVisibleTask(context, name);
      const comments = listComments(context, task.id, "newest", MAX_CONTEXT_COMMENTS);
      const relations = listTaskRelations(context, task.id);
      return {
        task: toTaskView(context, task),
        comments: comments.items.filter((comment) => comment.deleted_at === null).reverse(),
        relations: relations.slice(0, MAX_CONTEXT_RELATIONS).map((relation) => toRelationView(context, task, relation)),
        more_comments: comments.has_more,
        more_relations: relations.length > MAX_CONTEXT_RELATIONS,
      };
    },

    "task.create"(context, { project_id, ...fields }) {
      const { task, receipt } = createTask(context, resolveProject(context, project_id).id, fields);
      return { ...toTaskView(context, task), receipt };
    },

    "task.update"(context, { task: name, expected_revision, ...fields }) {
      const before = requireEditableTask(context, name);
      requireRevision(before.code, before.revision, expected_revision);
      const patch = toTaskPatch(context, before.projectId, fields);
      const { task, receipt, changed } = applyTaskPatch(context, before, patch, {
        tool: "task_update",
        expected_revision,
      });
      return { ...toTaskView(context, task), receipt, changed };
    },

    "task.archive": createLifecycleHandler("archived", "task_archive"),
    "task.trash": createLifecycleHandler("trashed", "task_trash"),
    "task.restore": createLifecycleHandler("active", "task_restore"),

    "task.delete"(context, { task: name }) {
      const task = requireWritableTask(context, name);
      requireManagedProject(context, task.projectId);
      if (task.lifecycle !== "trashed") throw new RequestError("conflict", `Move ${task.code} to the trash first.`);
      deleteTask(context, task);
      publishInvalidation(context, "tasks", { id: task.id, projectId: task.projectId });
      return {
        receipt: recordReceipt(context, {
          tool: "task_delete",
          summary: `Deleted ${task.code}`,
          ...getTaskReceiptFields(task),
        }),
      };
    },

    "task.relation.list"(context, { task: name }) {
      const task = requireVisibleTask(context, name);
      return { items: listTaskRelations(context, task.id).map((relation) => toRelationView(context, task, relation)) };
    },

    "task.relation.create"(context, { task: name, type, target: targetName }) {
      const [task, target] = [requireEditableTask(context, name), requireEditableTask(context, targetName)];
      const relation = addRelation(context, task, type, target);
      const summary = `Noted that ${task.code} ${relationPhrases[type]} ${target.code}`;
      const receipt = recordRelationChange(context, task, relation, "task_relation_create", summary);
      return { ...toRelationView(context, task, relation), receipt };
    },

    "task.relation.delete"(context, { task: name, relation_id }) {
      const task = requireEditableTask(context, name);
      const relation = requireFound(
        listTaskRelations(context, task.id).find(({ id }) => id === relation_id),
        "The relation",
      );
      const summary = `Removed a relation between ${task.code} and ${toRelationView(context, task, relation).other.code}`;
      removeRelation(context, relation);
      return { receipt: recordRelationChange(context, task, relation, "task_relation_delete", summary) };
    },
  },
});
