import { createId } from "../../../../shared/api/core/ids.ts";
import type { Receipt } from "../../../../shared/api/core/receipts.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { formatTimestamp } from "../../../../shared/utilities/time.ts";
import { createPlaceholders, definePreparedStatements } from "../../../actor/actor.ts";
import { createRowPruner } from "../../../sql/tables.ts";
import type { WorkspaceContext } from "../../context.ts";
import type { TaskPatch } from "../tasks/schema.ts";
import { operationReceipts } from "./schema.ts";

const getInsertStatement = definePreparedStatements((db) =>
  db.insert(operationReceipts).values(createPlaceholders(operationReceipts)).prepare(),
);
const pruneExpiredReceipts = createRowPruner(operationReceipts, operationReceipts.committedAt);

export type ReceiptFields = Pick<Receipt, "tool" | "summary"> & Partial<Receipt>;

interface ReceiptOptions {
  /** Excludes the receipt from the activity feed and deletes it with the membership. */
  isPrivate?: boolean;
  taskId?: string;
  inverse?: TaskPatch;
}

/** A context has one receipt id, so each additional change in the same request needs a new context. */
export const withNewOperationId = (context: WorkspaceContext): WorkspaceContext => ({
  ...context,
  operationId: createId("op", context.now()),
});

/** Stores the receipt for `context.operationId`. */
export function recordReceipt(
  context: WorkspaceContext,
  fields: ReceiptFields,
  { isPrivate, taskId, inverse }: ReceiptOptions = {},
): Receipt {
  const { caller, member } = context;
  const actor = caller.agent ?? member;
  const now = context.now();
  const receipt: Receipt = {
    schema: "colloquy.receipt.v1",
    operation_id: context.operationId,
    state: "committed",
    actor_id: actor.id,
    actor_name: actor.name,
    initiator_actor_id: member.id,
    initiator_name: member.name,
    committed_at: formatTimestamp(now),
    reversible: inverse !== undefined,
    ...fields,
  };
  getInsertStatement(context).run({
    sequence: null,
    id: receipt.operation_id,
    ownerId: isPrivate ? member.id : null,
    projectId: fields.project_id ?? null,
    taskId: taskId ?? null,
    committedAt: now,
    receipt,
    inverse: inverse ?? null,
  });
  pruneExpiredReceipts(context, now - workLimits.activityMs);
  return receipt;
}
