import { RequestError } from "../../../shared/api/core/errors.ts";
import { isSpecialistRunFinished } from "../../../shared/api/specialists/profiles.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { fetchEntitlement } from "../entitlement.ts";
import { defineConversationFeature } from "../feature.ts";
import { getPreferences, withAccountTimezone } from "../preferences/store.ts";
import { specialistExpiryTimer } from "./lifecycle.ts";
import { redactSpecialistResults } from "./result.ts";
import { cancelSpecialistRun, enqueueSpecialistRun, specialistWatchdogTimer } from "./runner.ts";
import { specialistsPlugin, startSpecialistRun } from "./start.ts";
import {
  getSpecialistRun,
  listLatestSpecialistRuns,
  requireRunCapacity,
  specialistInvalidationJob,
  toSpecialistRun,
  updateSpecialistRun,
} from "./store.ts";

export const specialistRunsFeature = defineConversationFeature({
  handlers: {
    "discuss.specialist_run.list": (context, { limit }) => ({
      specialist_runs: listLatestSpecialistRuns(context, limit).map(toSpecialistRun),
    }),

    "discuss.specialist_run.get": (context, { specialist_run_id }) =>
      toSpecialistRun(getSpecialistRun(context, specialist_run_id)),

    "discuss.specialist_run.cancel"(context, { specialist_run_id }) {
      const run = getSpecialistRun(context, specialist_run_id);
      return toSpecialistRun(isSpecialistRunFinished(run) ? run : cancelSpecialistRun(context, run.id));
    },

    "discuss.specialist_run.resume"(context, { specialist_run_id, interruptId, payload: { answer } }) {
      const run = getSpecialistRun(context, specialist_run_id);
      if (run.lastAnswer?.interruptId === interruptId && run.lastAnswer.answer === answer) return toSpecialistRun(run);
      if (run.interaction?.id !== interruptId || Date.parse(run.interaction.expires_at) <= context.now()) {
        throw new RequestError("interaction_closed", "This run is not waiting for that answer. Reload it.");
      }
      updateSpecialistRun(context, run.id, { lastAnswer: { interruptId, answer } });
      return toSpecialistRun(
        enqueueSpecialistRun(context, { ...run, progress: { ...run.progress, answer, attempts: 0 } }),
      );
    },

    "discuss.specialist_run.retry"(context, { specialist_run_id }) {
      const run = getSpecialistRun(context, specialist_run_id);
      if (run.state !== "reconciliation_required") {
        throw new RequestError(
          "conflict",
          `Only a run that needs reconciling can be retried; this one is ${run.state}.`,
        );
      }
      requireRunCapacity(context);
      return toSpecialistRun(enqueueSpecialistRun(context, run));
    },
  },

  calls: {
    withdrawResults: redactSpecialistResults,

    async triggerSpecialist(conversation, { id, definitionId, taskIds }) {
      const entitlement = await fetchEntitlement(conversation);
      const { timezone } = withAccountTimezone(getPreferences(conversation), entitlement.timezone);
      const assignment = { request: "", references: [], timezone, taskIds };
      return runIdempotently(conversation, `trigger ${id}`, null, () => {
        startSpecialistRun(conversation, { parentRunId: null, definitionId, deliveryMode: "direct", assignment });
        return null;
      });
    },
  },

  jobs: [specialistWatchdogTimer, specialistExpiryTimer, specialistInvalidationJob],
  plugins: [specialistsPlugin],
});
