import { desc, eq, inArray, lt } from "drizzle-orm";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { getIdLowerBound } from "../../../shared/api/core/ids.ts";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import { specialistProfiles } from "../../../shared/api/specialists/profiles.ts";
import type { SpecialistRun } from "../../../shared/api/specialists/schemas.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { formatRowTimestamps, formatTimestamp } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { type SpecialistProgress, type SpecialistRunRow, specialistRuns } from "./schema.ts";

export const SPECIALIST_RUN_ID_PREFIX = "srun";

export const initialSpecialistProgress: SpecialistProgress = { steps: [], attempts: 0 };

export const toSpecialistRun = (row: SpecialistRunRow): SpecialistRun => ({
  id: row.id,
  parent_run_id: row.parentRunId,
  source_run_id: row.parentRunId,
  definition_id: row.definitionId,
  specialist_name: specialistProfiles[row.definitionId].name,
  state: row.state,
  safe_summary: row.summary,
  reserved_credits: 0,
  used_credits: row.usedCredits,
  ...formatRowTimestamps(row),
  error_code: row.errorCode ?? undefined,
  interaction: row.interaction ?? undefined,
  completion_message_id: row.completionMessageId ?? undefined,
  cancellation_requested_at: row.state === "cancelled" ? formatTimestamp(row.updatedAt) : undefined,
});

export const getSpecialistRun = ({ db }: Actor, id: string) =>
  requireFound(db.select().from(specialistRuns).where(eq(specialistRuns.id, id)).get(), "The specialist run");

export const listLatestSpecialistRuns = ({ db }: Actor, limit: number) =>
  db.select().from(specialistRuns).orderBy(desc(specialistRuns.id)).limit(limit).all();

export function requireRunCapacity({ db }: Actor): void {
  const activeCondition = inArray(specialistRuns.state, ["queued", "running", "input_required"]);
  if (
    db.select({ id: specialistRuns.id }).from(specialistRuns).where(activeCondition).all().length <
    specialistLimits.activeRuns
  )
    return;
  throw new RequestError("limit_reached", "Two specialists are already at work for you. Wait for one, or cancel it.");
}

export const specialistInvalidationJob = defineOutboxJob(
  "specialist.hint",
  async ({ env, workspaceId, membershipId }: ConversationActor, id: string) => {
    await getWorkspaceStub(env, workspaceId).invalidateSpecialistRun({ membershipId, id });
  },
);

export function insertSpecialistRun(
  conversation: ConversationActor,
  row: typeof specialistRuns.$inferInsert,
): SpecialistRunRow {
  const minRetainedId = getIdLowerBound(SPECIALIST_RUN_ID_PREFIX, conversation.now() - specialistLimits.keptMs);
  conversation.db.delete(specialistRuns).where(lt(specialistRuns.id, minRetainedId)).run();
  specialistInvalidationJob.enqueue(conversation, row.id, row.id);
  return conversation.db.insert(specialistRuns).values(row).returning().get();
}

export function updateSpecialistRun(
  conversation: ConversationActor,
  id: string,
  changes: Partial<SpecialistRunRow>,
): SpecialistRunRow {
  if (changes.state) specialistInvalidationJob.enqueue(conversation, id, id);
  return conversation.db
    .update(specialistRuns)
    .set({ ...changes, updatedAt: conversation.now() })
    .where(eq(specialistRuns.id, id))
    .returning()
    .get();
}
