import { z } from "zod";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { requireGrant } from "../../../shared/api/core/permission.ts";
import type { Receipt } from "../../../shared/api/core/receipts.ts";
import type { ApprovalReview } from "../../../shared/api/discuss/parts.ts";
import {
  getOperation,
  type OperationArguments,
  type OperationNameByOwner,
  type OperationOutput,
} from "../../../shared/api/operations.ts";
import type { TaskSummary } from "../../../shared/api/tasks/schemas.ts";
import { toDocumentReference, toTaskReference } from "../../../shared/api/work/entity-references.ts";
import { escapeMarkdown } from "../../../shared/utilities/text.ts";
import { defineTool, type Tool, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { taskReferenceSchema } from "./reads.ts";
import { executeWorkspaceOperation, settleWorkspaceOperation } from "./workspace.ts";

type ChangedTask = Pick<TaskSummary, "id" | "code" | "title" | "revision">;

export function toChangeOutcome(receipt: Receipt, tasks: ChangedTask[]): ToolOutcome {
  const reason = receipt.tool === "task_create" ? "created" : "updated";
  return {
    result: { done: receipt.summary, receipt: receipt.operation_id },
    summary: receipt.summary,
    answer: `${escapeMarkdown(receipt.summary)}.`,
    receipts: [receipt],
    entities: tasks.map(toTaskReference),
    tasks: tasks.map(({ id, code, title, revision }) => ({
      task_id: id,
      task_code: code,
      title,
      observed_revision: revision,
      reason,
    })),
  };
}

/** Builds `run` and `settle` for a tool that executes the Workspace operation `name` with an idempotency key. */
export function defineIdempotentChange<Name extends OperationNameByOwner<"workspace">>(
  name: Name,
  toOutcome: (output: OperationOutput<Name>) => ToolOutcome,
) {
  return {
    run: async (turn: TurnContext, { key, input }: { key: string; input: OperationArguments<Name> }) =>
      toOutcome(await executeWorkspaceOperation(turn, name, input, key)),
    async settle(turn: TurnContext, { key }: { key: string }) {
      const output = await settleWorkspaceOperation(turn, name, key);
      return output ? toOutcome(output) : null;
    },
  };
}

/**
 * Converts a `not_found` or `invalid_request` error into an outcome with `shouldDeferToModel` set. A message that
 * names no existing Task or status may have been misparsed as a direct request, so the model handles it instead.
 */
export const withModelFallback = (pendingOutcome: ReturnType<Tool["run"]>): Promise<ToolOutcome> =>
  Promise.resolve(pendingOutcome).catch((error) => {
    if (!(error instanceof RequestError) || !["not_found", "invalid_request"].includes(error.code)) throw error;
    return { result: { error: error.message }, summary: error.message, failed: true, shouldDeferToModel: true };
  });

/**
 * Throws unless the caller's grant permits `name`, so that the member is never asked to approve an operation that an
 * Agent may not execute.
 */
const requireOperationGrant = ({ caller }: TurnContext, name: OperationNameByOwner<"workspace">) =>
  requireGrant(name, getOperation(name), caller);

const createCommentChange = defineIdempotentChange("task.comment.create", ({ receipt, task }) =>
  toChangeOutcome(receipt, [task]),
);

export const taskCommentCreateTool = defineTool({
  name: "task_comment_create",
  label: "Comment on Task",
  description: "Comment on a Task.",
  effect: "write",
  input: z.object({ task: taskReferenceSchema, body: z.string().trim().min(1).max(20_000).optional() }),
  async review(turn, { input }): Promise<ApprovalReview> {
    requireOperationGrant(turn, "task.comment.create");
    const { code, title } = await executeWorkspaceOperation(turn, "task.get", { task: input.task });
    return { title: `Comment on ${code}: ${title}`, body: input.body };
  },
  run(turn, { key, input: { task, body }, answer = body }) {
    if (answer) return createCommentChange.run(turn, { key, input: { task, body: answer } });
    return {
      result: null,
      summary: "Asked for the text",
      question: { prompt: `What should the comment on ${task} say?`, options: [], allowFreeText: true },
    };
  },
  settle: createCommentChange.settle,
});

export const documentCreateTool = defineTool({
  name: "document_create",
  label: "Create Document",
  description: "Create a Document.",
  effect: "write",
  input: z.object({
    title: z.string().min(1).max(200),
    content: z.string().max(50_000),
    project_id: z.string().optional().describe("Project key"),
  }),
  async review(turn, { input: { title, content, project_id } }) {
    requireOperationGrant(turn, "document.create");
    const locationName = project_id
      ? (await executeWorkspaceOperation(turn, "project.get", { project: project_id })).name
      : "the Workspace";
    return { title: `Create the Document “${title}” in ${locationName}`, body: content };
  },
  ...defineIdempotentChange("document.create", ({ receipt, ...document }) => ({
    ...toChangeOutcome(receipt, []),
    entities: [toDocumentReference(document)],
  })),
});

export const operationUndoTool = defineTool({
  name: "operation_undo",
  label: "Undo",
  effect: "write",
  input: z.object({ operation_id: z.string().min(1).max(200) }),
  ...defineIdempotentChange("operation.undo", ({ receipt, task }) => toChangeOutcome(receipt, [task])),
});
