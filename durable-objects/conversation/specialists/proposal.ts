import type { ApprovalReview } from "../../../shared/api/discuss/parts.ts";
import { executeWorkspaceOperation } from "../assistant/workspace.ts";
import type { ProposedChange } from "./analyzers/analysis.ts";
import type { SpecialistAttempt } from "./attempt.ts";
import { applyDocumentEdits } from "./model-tools.ts";

async function toChangeSetOperation(attempt: SpecialistAttempt, change: ProposedChange) {
  if (change.kind === "task") {
    const { status, ...fields } = change.fields;
    return {
      tool: "task_update",
      task_id: change.id,
      expected_revision: change.revision,
      status_id: status,
      ...fields,
    } as const;
  }
  const { content } = await executeWorkspaceOperation(attempt, "document.get", { document_id: change.id });
  const patch = {
    document_id: change.id,
    base_revision: change.revision,
    content: applyDocumentEdits(content, change.edits),
  };
  const draft = await executeWorkspaceOperation(
    attempt,
    "document_patch.create",
    patch,
    `${attempt.run.id} ${change.id}`,
  );
  return { tool: "document_patch_apply", draft_id: draft.id, draft_version: draft.version } as const;
}

/** Stores `changes` as a private ChangeSet. A specialist never applies a ChangeSet; only the member's review does. */
export async function proposeChanges(
  attempt: SpecialistAttempt,
  changes: ProposedChange[],
): Promise<ApprovalReview["proposal"]> {
  const operations = [];
  for (const change of changes) operations.push(await toChangeSetOperation(attempt, change));
  const { id, version, digest } = await executeWorkspaceOperation(
    attempt,
    "change_set.create",
    { operations, mode: "per_item" },
    attempt.run.id,
  );
  return { id, version, digest };
}
