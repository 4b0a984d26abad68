import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { DAY } from "../../../shared/utilities/time.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { findProjectById } from "../access/projects.ts";
import { createWorkspaceContext, type WorkspaceActor, type WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { createDocument, deleteDocument, findDocumentById } from "./documents/store.ts";
import { deleteProject } from "./projects/deletion.ts";
import { listProjectStatuses, resolveStatus } from "./projects/statuses.ts";
import { createProject, updateProject } from "./projects/store.ts";
import { recordReceipt, withNewOperationId } from "./receipts/store.ts";
import { sampleDocuments, sampleProject, sampleTasks } from "./sample-content.ts";
import { getTaskReceiptFields } from "./tasks/changes.ts";
import { insertComment } from "./tasks/comments.ts";
import { findTaskById } from "./tasks/find.ts";
import { getMemberLocalDate } from "./tasks/list.ts";
import { addRelation } from "./tasks/relations.ts";
import { deleteTask, insertTask } from "./tasks/store.ts";

const storedSampleIds = defineStoredValue<{ projectId: string; taskIds: string[]; documentIds: string[] }>(
  "sample-data",
);

function addSampleData(context: WorkspaceContext): void {
  const ownerId = context.member.id;
  const now = context.now();
  const today = Temporal.PlainDate.from(getMemberLocalDate(context));
  const project = createProject(context, ownerId, { ...sampleProject, sample: true });
  const statuses = listProjectStatuses(context, project.id);
  const tasks = sampleTasks.map(
    ({ status, isAssignedToOwner, dueInDays, idleDays = 0, comment, blockedTaskNumber: _, ...fields }) => {
      const updatedAt = now - idleDays * DAY;
      const task = insertTask(context, project, {
        ...fields,
        statusId: resolveStatus(statuses, status).id,
        assigneeId: isAssignedToOwner ? ownerId : null,
        dueOn: dueInDays === undefined ? null : today.add({ days: dueInDays }).toString(),
        createdAt: now - 14 * DAY,
        updatedAt,
      });
      if (comment) insertComment(context, task, { authorId: ownerId, body: comment, createdAt: updatedAt });
      const entry = {
        tool: "task_create",
        summary: `Added ${task.code} as sample data`,
        ...getTaskReceiptFields(task),
      };
      recordReceipt(withNewOperationId(context), entry, { taskId: task.id });
      return task;
    },
  );
  for (const [index, { blockedTaskNumber }] of sampleTasks.entries()) {
    if (blockedTaskNumber)
      addRelation(
        context,
        requireFound(tasks[index], "A Task"),
        "blocks",
        requireFound(tasks[blockedTaskNumber - 1], "A Task"),
      );
  }
  const documents = sampleDocuments.map((fields) =>
    createDocument(context, ownerId, { ...fields, projectId: project.id }),
  );
  storedSampleIds.set(context, {
    projectId: project.id,
    taskIds: tasks.map(({ id }) => id),
    documentIds: documents.map(({ id }) => id),
  });
}

function removeSampleData(workspace: WorkspaceActor): boolean {
  const sampleIds = storedSampleIds.get(workspace);
  const project = sampleIds && findProjectById(workspace, sampleIds.projectId);
  if (!sampleIds || !project) return false;
  storedSampleIds.delete(workspace);
  for (const task of sampleIds.taskIds.flatMap((id) => findTaskById(workspace, id) ?? [])) deleteTask(workspace, task);
  for (const document of sampleIds.documentIds.flatMap((id) => findDocumentById(workspace, id) ?? []))
    deleteDocument(workspace, document);
  try {
    workspace.transaction(() => deleteProject(workspace, project, false));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    // Members have added their own content to the Project, so it remains as a regular Project.
    updateProject(workspace, project, { sample: false });
    publishInvalidation(workspace, "tasks", { projectId: project.id });
  }
  return true;
}

export const sampleDataFeature = defineWorkspaceFeature({
  handlers: { "sample_data.remove": (context) => ({ removed: removeSampleData(context) }) },
  listeners: [
    {
      "workspace.created"(workspace, { ownerId, sampleData: hasSampleData }) {
        if (!hasSampleData) return;
        const credential = { id: "setup", kind: "internal" } as const;
        const owner = { workspaceId: workspace.name, membershipId: ownerId, credential, grant: { scopes: [] } };
        addSampleData(createWorkspaceContext(workspace, { ...owner, surface: "rest" }));
      },
    },
  ],
});
