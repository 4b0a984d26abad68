import { eq } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import { SPECIALIST_VERSION } from "../../../shared/api/specialists/profiles.ts";
import type { SpecialistResultPart } from "../../../shared/api/specialists/schemas.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { escapeMarkdown, formatCount, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { joinParagraphs } from "../assistant/formatting.ts";
import { renderSections } from "../assistant/report.ts";
import type { ConversationActor } from "../context.ts";
import { reindexMessage } from "../memory/history-index.ts";
import { appendMessage, findMessageById, reviseMessage } from "../messages/store.ts";
import type { Analysis } from "./analyzers/analysis.ts";
import { createSpecialistCaller, type SpecialistAttempt } from "./attempt.ts";
import { endSpecialistRun } from "./lifecycle.ts";
import { proposeChanges } from "./proposal.ts";
import { specialistResultSources } from "./schema.ts";

const RESULT_UNAVAILABLE_MESSAGE = "Access to some of what it read has changed, so its result is unavailable.";

/** Throws if the hire or the member lost access to any of `projectIds` during the run. */
async function revalidateProjectAccess(
  { conversation, run }: SpecialistAttempt,
  { projectIds }: Analysis,
): Promise<void> {
  const workspace = getWorkspaceStub(conversation.env, conversation.workspaceId);
  const caller = createSpecialistCaller(
    conversation,
    await workspace.requireActiveSpecialist({ definitionId: run.definitionId }),
  );
  if (await workspace.watchProjects({ caller, projectIds })) return;
  throw new RequestError("forbidden", RESULT_UNAVAILABLE_MESSAGE);
}

/**
 * Returns a remark instead of throwing if the proposal is rejected, as for a read-only member, so that the report is
 * still delivered.
 */
async function tryProposeChanges(attempt: SpecialistAttempt, { changes }: Analysis) {
  if (changes.length === 0) return {};
  try {
    return { proposal: await proposeChanges(attempt, changes) };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { remark: `No changes are proposed. ${escapeMarkdown(error.message)}` };
  }
}

function getResultAuthor({ conversation, run, hire }: SpecialistAttempt): SpecialistResultPart["author"] {
  return {
    actor_id: hire.id,
    definition_id: hire.definition_id,
    version: SPECIALIST_VERSION,
    revision: hire.revision,
    name: hire.name,
    initiator_actor_id: conversation.membershipId,
    parent_run_id: run.parentRunId,
  };
}

/** The result message and the run's final state commit together, so there is exactly one result. */
export async function deliverSpecialistResult(attempt: SpecialistAttempt, analysis: Analysis): Promise<void> {
  const { conversation, run, hire } = attempt;
  const comment = truncateWithEllipsis(attempt.getProgress().comment ?? "", specialistLimits.reportChars / 2);
  if (!comment && analysis.sections.length === 0 && analysis.changes.length === 0) {
    return attempt.commit(() =>
      endSpecialistRun(conversation, run.id, { state: "completed", summary: "It found nothing to report." }),
    );
  }
  const { proposal, remark } = await tryProposeChanges(attempt, analysis);
  // This must be the last await before the commit, so that a later loss of access finds the message and redacts it.
  await revalidateProjectAccess(attempt, analysis);

  const isDirect = run.deliveryMode === "direct";
  const introduction = joinParagraphs(!isDirect && `From the ${hire.name}:`, comment);
  const remainingChars = specialistLimits.reportChars - `${introduction}\n\n\n\n${remark ?? ""}`.length;
  const { text, referencesPart } = renderSections(analysis.sections, remainingChars);
  const result: SpecialistResultPart = {
    type: "specialist_result",
    specialist_run_id: run.id,
    delivery_mode: run.deliveryMode,
    author: isDirect ? getResultAuthor(attempt) : undefined,
    proposal,
  };
  const summary = proposal
    ? `It reported, and proposed ${formatCount(analysis.changes.length, "change")}.`
    : "It reported, and changed nothing.";
  attempt.commit(() => {
    const message = appendMessage(conversation, {
      role: isDirect ? "agent" : "assistant",
      author: isDirect ? { type: "agent", id: hire.id, name: hire.name } : null,
      kind: run.parentRunId ? "result" : "finding",
      parentId: run.parentRunId,
      content: joinParagraphs(introduction, text, remark) || summary,
      parts: [result, referencesPart],
    });
    for (const projectId of new Set(analysis.projectIds)) {
      conversation.db.insert(specialistResultSources).values({ projectId, messageId: message.id }).run();
    }
    endSpecialistRun(conversation, run.id, { state: "completed", summary, completionMessageId: message.id });
  });
}

export function redactSpecialistResults(conversation: ConversationActor, { projectId }: { projectId: string }): null {
  const deletedSources = conversation.db
    .delete(specialistResultSources)
    .where(eq(specialistResultSources.projectId, projectId))
    .returning()
    .all();
  for (const { messageId } of deletedSources) {
    const message = findMessageById(conversation, messageId);
    if (!message || message.content === RESULT_UNAVAILABLE_MESSAGE) continue;
    const parts = message.parts
      .filter(({ type }) => type === "specialist_result")
      .map((part) => ({ ...part, proposal: undefined }));
    reindexMessage(
      conversation,
      message,
      reviseMessage(conversation, message, { content: RESULT_UNAVAILABLE_MESSAGE, parts }),
    );
  }
  return null;
}
