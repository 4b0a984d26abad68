import { type Caller, createAssistantCaller } from "../../../shared/api/core/caller.ts";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { ModelConfig } from "../../../shared/api/models/config.ts";
import type { HiredSpecialist } from "../../../shared/api/specialists/schemas.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { executeWorkspaceOperation } from "../assistant/workspace.ts";
import type { ConversationActor } from "../context.ts";
import { fetchEntitlement, requireEntitlement } from "../entitlement.ts";
import { getPreferences } from "../preferences/store.ts";
import type { AnalysisContext } from "./analyzers/analysis.ts";
import { type SpecialistProgress, type SpecialistRunRow, specialistProgressKeys } from "./schema.ts";
import { getSpecialistRun, updateSpecialistRun } from "./store.ts";

/**
 * In-memory state of one attempt to execute a specialist run, from admission until the run ends, waits or is
 * interrupted.
 */
export interface SpecialistAttempt {
  conversation: ConversationActor;
  /** The run's row at the start of the attempt. */
  run: SpecialistRunRow;
  hire: HiredSpecialist;
  caller: Caller;
  model: ModelConfig | null;
  analysisContext: AnalysisContext;
  signal: AbortSignal;
  /** Runs `applyChange` in a transaction. Throws instead if the run has been cancelled. */
  commit(applyChange: () => unknown): void;
  getProgress(): SpecialistProgress;
  saveProgress(progress: Partial<SpecialistProgress>): void;
}

/**
 * Creates the caller for `hire`: it has the specialist's identity, and is limited by both the member's permissions and
 * the hire's Projects.
 */
export function createSpecialistCaller(
  { workspaceId, membershipId }: ConversationActor,
  hire: HiredSpecialist,
): Caller {
  const projectIds = hire.scope_kind === "projects" ? hire.project_ids : undefined;
  return {
    ...createAssistantCaller(workspaceId, membershipId),
    grant: { scopes: ["assign:write"], projectIds },
    agent: { id: hire.id, name: hire.name },
  };
}

export async function admitSpecialistAttempt(
  conversation: ConversationActor,
  id: string,
  signal: AbortSignal,
): Promise<SpecialistAttempt> {
  const { env, workspaceId } = conversation;
  const run = getSpecialistRun(conversation, id);
  const [entitlement, hire] = await Promise.all([
    fetchEntitlement(conversation),
    getWorkspaceStub(env, workspaceId).requireActiveSpecialist({ definitionId: run.definitionId }),
  ]);
  requireEntitlement(entitlement);
  const caller = createSpecialistCaller(conversation, hire);
  const getProgress = () => getSpecialistRun(conversation, id).progress;
  const commitChange = (applyChange: () => unknown) => {
    signal.throwIfAborted();
    conversation.transaction(applyChange);
  };
  return {
    conversation,
    run,
    hire,
    caller,
    model: entitlement.model,
    signal,
    commit: commitChange,
    getProgress,
    saveProgress(changes) {
      const updatedProgress = { ...getProgress(), ...changes, attempts: 0 };
      const byteCount = Buffer.byteLength(JSON.stringify(specialistProgressKeys.toStored(updatedProgress)));
      if (byteCount > discussLimits.specialistJournalBytes) {
        throw new RequestError(
          "limit_reached",
          `The specialist run's state is ${byteCount} bytes; the limit is ${discussLimits.specialistJournalBytes}. Narrow the request.`,
        );
      }
      commitChange(() => updateSpecialistRun(conversation, id, { progress: updatedProgress }));
    },
    analysisContext: {
      ...run.assignment,
      answer: run.progress.answer,
      now: conversation.now(),
      workweek: getPreferences(conversation).workweek,
      executeRead: (name, args) => executeWorkspaceOperation({ conversation, caller }, name, args),
    },
  };
}
