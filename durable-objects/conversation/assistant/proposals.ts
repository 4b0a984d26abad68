import { z } from "zod";
import { RequestError } from "../../../shared/api/core/errors.ts";
import type { ApprovalReview } from "../../../shared/api/discuss/parts.ts";
import type { OperationArguments, OperationOutput } from "../../../shared/api/operations.ts";
import { taskPriorities } from "../../../shared/api/tasks/schemas.ts";
import { escapeMarkdown } from "../../../shared/utilities/text.ts";
import { defineTool, type ToolInvocation, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { defineIdempotentChange, toChangeOutcome, withModelFallback } from "./changes.ts";
import { formatBulletList, formatMarkdownSection, joinParagraphs } from "./formatting.ts";
import { taskReferenceSchema } from "./reads.ts";
import { executeWorkspaceOperation, settleWorkspaceOperation } from "./workspace.ts";

type ChangeSetInput = OperationArguments<"change_set.create">;

const MAX_LINKED_TASKS = 20;

const taskFieldsSchema = z.object({
  title: z.string().optional(),
  description: z.string().optional(),
  status: z.string().optional(),
  assignee: z.string().nullable().optional().describe('A name or "me"'),
  priority: z.enum(taskPriorities).optional(),
  due_on: z.iso.date().nullable().optional(),
  labels: z.array(z.string()).optional(),
});

const toOperationFields = <Fields extends z.output<typeof taskFieldsSchema>>({
  status,
  assignee,
  ...otherFields
}: Fields) => ({
  ...otherFields,
  status_id: status,
  assignee_actor_id: assignee,
});

/** Converts an applied ChangeSet to a tool outcome that reports the actual result of each operation. */
async function toAppliedOutcome(
  turn: TurnContext,
  { state, outcomes, receipt }: OperationOutput<"change_set.apply">,
): Promise<ToolOutcome> {
  const receipts = outcomes.flatMap((outcome) => outcome.receipt ?? []);
  const failureMessages = [...new Set(outcomes.flatMap((outcome) => outcome.message ?? []))];
  const taskReceipts = receipts
    .filter((taskReceipt) => taskReceipt.resource_type === "task")
    .slice(0, MAX_LINKED_TASKS);
  const taskResults = await Promise.allSettled(
    taskReceipts.map((taskReceipt) =>
      executeWorkspaceOperation(turn, "task.get", { task: taskReceipt.resource_id ?? "" }),
    ),
  );
  const changes = taskReceipts.flatMap((taskReceipt, index) => {
    const task = taskResults[index];
    return task?.status === "fulfilled"
      ? toChangeOutcome(taskReceipt, [{ ...task.value, revision: taskReceipt.revision ?? task.value.revision }])
      : [];
  });
  const receiptLines = receipts.map(({ summary }) => escapeMarkdown(summary));
  return {
    result: {
      state,
      outcomes: outcomes.map((outcome) => ({
        state: outcome.state,
        receipt: outcome.receipt?.summary,
        why: outcome.message,
      })),
    },
    summary: receipt.summary,
    answer: joinParagraphs(
      outcomes.length === 1 && receiptLines[0]
        ? `${receiptLines[0]}.`
        : joinParagraphs(`${receipt.summary}.`, formatBulletList(receiptLines)),
      formatMarkdownSection("Not done", failureMessages.map(escapeMarkdown)),
    ),
    failed: state !== "applied",
    receipts,
    entities: changes.flatMap((change) => change.entities ?? []),
    tasks: outcomes.length === 1 ? changes.flatMap((change) => change.tasks ?? []) : undefined,
  };
}

/** Builds `review`, `run`, `settle` and `onRejected` for a tool that applies its change as a ChangeSet. */
function defineChangeSetHooks<Input>(
  buildChangeSet: (turn: TurnContext, invocation: ToolInvocation<Input>) => ChangeSetInput | Promise<ChangeSetInput>,
) {
  return {
    async review(turn: TurnContext, invocation: ToolInvocation<Input>): Promise<ApprovalReview> {
      const { approved, key } = invocation;
      const { id, version, digest, summary } = approved?.proposal
        ? await executeWorkspaceOperation(turn, "change_set.get", { id: approved.proposal.id })
        : await executeWorkspaceOperation(
            turn,
            "change_set.create",
            await buildChangeSet(turn, invocation),
            `${key} proposal`,
          );
      return {
        title: approved?.proposal?.digest === digest ? approved.title : summary,
        proposal: { id, version, digest },
      };
    },
    async run(turn: TurnContext, { approved, key }: ToolInvocation<Input>) {
      if (!approved?.proposal) throw new RequestError("needs_approval", "That change needs a review first.");
      return toAppliedOutcome(turn, await executeWorkspaceOperation(turn, "change_set.apply", approved.proposal, key));
    },
    async settle(turn: TurnContext, { key }: ToolInvocation<Input>) {
      const output = await settleWorkspaceOperation(turn, "change_set.apply", key);
      return output ? toAppliedOutcome(turn, output) : null;
    },
    async onRejected(turn: TurnContext, { proposal }: ApprovalReview) {
      // The member made the decision, so the rejection is recorded with the member as caller. The ChangeSet may already
      // be closed.
      const memberTurn = {
        ...turn,
        caller: { ...turn.caller, surface: "rest" as const, grant: { scopes: ["assign:discuss" as const] } },
      };
      try {
        const { id, version, digest } = await executeWorkspaceOperation(turn, "change_set.get", {
          id: proposal?.id ?? "",
        });
        await executeWorkspaceOperation(memberTurn, "change_set.review", { id, version, digest, decision: "reject" });
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
      }
    },
  };
}

const taskUpdateSchema = taskFieldsSchema.extend({ task: taskReferenceSchema });
type TaskUpdateInput = z.output<typeof taskUpdateSchema>;

const toUpdateOperation = ({ task, ...changes }: TaskUpdateInput) => ({
  tool: "task_update" as const,
  task_id: task,
  ...toOperationFields(changes),
});

const reviewedUpdateHooks = defineChangeSetHooks<TaskUpdateInput>((_, { input }) => ({
  operations: [toUpdateOperation(input)],
}));

const directMoveHooks = defineIdempotentChange("task.update", ({ changed: hasChanged, receipt, ...task }) => ({
  ...toChangeOutcome(receipt, [task]),
  ...(!hasChanged && { receipts: undefined, answer: `${task.code} is already ${escapeMarkdown(task.status.label)}.` }),
}));

/** `checkApproval` lets this tool run without approval only for a status change parsed from the member's message. */
export const taskUpdateTool = defineTool({
  name: "task_update",
  label: "Update Task",
  description: "Propose a change to one Task.",
  effect: "write",
  input: taskUpdateSchema,
  ...reviewedUpdateHooks,
  run: (turn, invocation) =>
    invocation.approved
      ? reviewedUpdateHooks.run(turn, invocation)
      : withModelFallback(directMoveHooks.run(turn, invocation)),
  settle: (turn, invocation) => (invocation.approved ? reviewedUpdateHooks : directMoveHooks).settle(turn, invocation),
});

const taskCreateSchema = taskFieldsSchema.extend({ project_id: z.string().describe("Project key"), title: z.string() });

const toCreateOperation = (task: z.output<typeof taskCreateSchema>) => ({
  tool: "task_create" as const,
  ...toOperationFields(task),
});

export const taskCreateTool = defineTool({
  name: "task_create",
  label: "Create Task",
  description: "Propose a new Task.",
  effect: "write",
  input: taskCreateSchema,
  ...defineChangeSetHooks<z.output<typeof taskCreateSchema>>((_, { input }) => ({
    operations: [toCreateOperation(input)],
  })),
});

const changeSetSchema = z.object({
  changes: z.array(taskUpdateSchema).default([]),
  new_tasks: z.array(taskCreateSchema).default([]),
  mode: z.enum(["atomic", "per_item"]).default("per_item"),
});

export const changeSetCreateTool = defineTool({
  name: "change_set_create",
  label: "Change several Tasks",
  description: "Propose changes to several Tasks, or several new ones, for one review.",
  effect: "write",
  input: changeSetSchema,
  ...defineChangeSetHooks<z.output<typeof changeSetSchema>>((_, { input: { changes, new_tasks, mode } }) => ({
    operations: [...changes.map(toUpdateOperation), ...new_tasks.map(toCreateOperation)],
    mode,
  })),
});

const documentPatchSchema = z.object({
  document_id: z.string(),
  edits: z.array(z.object({ find: z.string().describe("Must occur exactly once"), replace: z.string() })).optional(),
  content: z.string().optional().describe("Instead of edits: the whole new text"),
  base_revision: z.number().optional(),
});

export const documentPatchCreateTool = defineTool({
  name: "document_patch_create",
  label: "Edit Document",
  description: "Propose an edit to a Document.",
  effect: "write",
  input: documentPatchSchema,
  ...defineChangeSetHooks<z.output<typeof documentPatchSchema>>(async (turn, { key, input }) => {
    const draft = await executeWorkspaceOperation(turn, "document_patch.create", input, `${key} draft`);
    return { operations: [{ tool: "document_patch_apply", draft_id: draft.id, draft_version: draft.version }] };
  }),
});
