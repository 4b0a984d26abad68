import { and, desc, eq, lte, sql } from "drizzle-orm";
import { createInvalidRequestError } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import type { CodeEvidenceRecord } from "../../../../shared/api/evidence/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { GITHUB_SECRET_PURPOSE } from "../../../../shared/api/work/rpc.ts";
import { createSignature } from "../../../../shared/server/platform/crypto.ts";
import { truncateWithEllipsis } from "../../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../../shared/utilities/time.ts";
import type { Actor } from "../../../actor/actor.ts";
import { defineStoredValue } from "../../../actor/key-value-store.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { recordReceipt } from "../receipts/store.ts";
import { getTaskReceiptFields } from "../tasks/changes.ts";
import { requireEditableTask, requireVisibleTask } from "../tasks/find.ts";
import { ciRuns, taskEvidence } from "./schema.ts";

const storedGithubHookId = defineStoredValue<string>("github-webhook");

/** CI conclusions that count as neither a pass nor a failure. */
const IGNORED_CONCLUSIONS = ["skipped", "neutral"];

const listEvidenceRows = ({ db }: Actor, taskId: string) =>
  db.select().from(taskEvidence).where(eq(taskEvidence.taskId, taskId)).orderBy(desc(taskEvidence.position)).all();

function addEvidence(
  context: WorkspaceContext,
  taskName: string,
  fields: Omit<CodeEvidenceRecord, "recorded_at">,
  tool: string,
  description: string,
) {
  const task = requireEditableTask(context, taskName);
  const { db } = context;
  db.insert(taskEvidence)
    .values({ taskId: task.id, record: { ...fields, recorded_at: formatTimestamp(context.now()) } })
    .run();
  const firstExcessRow = listEvidenceRows(context, task.id)[workLimits.recordsPerTask];
  if (firstExcessRow)
    db.delete(taskEvidence)
      .where(and(eq(taskEvidence.taskId, task.id), lte(taskEvidence.position, firstExcessRow.position)))
      .run();
  publishInvalidation(context, "task_evidence", { id: task.id, projectId: task.projectId });
  return {
    receipt: recordReceipt(
      context,
      { tool, summary: `Added ${description} to ${task.code}`, ...getTaskReceiptFields(task) },
      { taskId: task.id },
    ),
  };
}

/** Returns one record if at least one check ran for `commit` and all of them passed, and none otherwise. */
function getVerifiedCiEvidence({ db }: Actor, repository: string, commit: string): CodeEvidenceRecord[] {
  const runs = db
    .select()
    .from(ciRuns)
    .where(and(eq(ciRuns.repository, repository), eq(ciRuns.commit, commit)))
    .all()
    .filter(({ conclusion }) => !IGNORED_CONCLUSIONS.includes(String(conclusion)));
  if (runs.length === 0 || runs.some(({ conclusion }) => conclusion !== "success")) return [];
  const summary = `Passed: ${truncateWithEllipsis([...new Set(runs.map((run) => run.name))].join(", "), 400)}`;
  const recorded_at = formatTimestamp(Math.max(...runs.map((run) => run.reportedAt)));
  return [{ kind: "verified_ci", summary, repository, commit, outcome: "passed", recorded_at }];
}

export const codeEvidenceFeature = defineWorkspaceFeature({
  handlers: {
    "task.code_reference.create"(context, { task, ...reference }) {
      const { line_start, line_end } = reference;
      if (line_end !== undefined && (line_start === undefined || line_end < line_start)) {
        throw createInvalidRequestError("line_end: It needs a line_start at or before it.");
      }
      return addEvidence(
        context,
        task,
        { kind: "code", ...reference },
        "task_code_reference_create",
        "a code reference",
      );
    },

    "task.test_report.create": (context, { task, ...report }) =>
      addEvidence(context, task, { kind: "reported_test", ...report }, "task_test_report_create", "a test report"),

    "task.evidence.list"(context, { task }) {
      const records = listEvidenceRows(context, requireVisibleTask(context, task).id).map((row) => row.record);
      const references = [...Map.groupBy(records, ({ repository }) => repository)].flatMap(
        ([repository, repositoryRecords]) => {
          const { commit } =
            repositoryRecords.find(({ kind }) => kind === "code") ?? (repositoryRecords[0] as CodeEvidenceRecord);
          return [
            ...getVerifiedCiEvidence(context, repository, commit),
            ...repositoryRecords.filter((evidence) => evidence.commit === commit),
          ];
        },
      );
      return { references, withheld: records.length - references.filter(({ kind }) => kind !== "verified_ci").length };
    },

    "github_webhook.get"(context) {
      const hookId = storedGithubHookId.get(context);
      if (!hookId) return { webhook: null };
      const hookPath = `${context.name}/${hookId}`;
      return {
        webhook: {
          path: `/api/v1/github/${hookPath}`,
          secret: createSignature(context.env, GITHUB_SECRET_PURPOSE, hookPath),
        },
      };
    },

    "github_webhook.create"(context) {
      storedGithubHookId.set(context, createId("ghk", context.now()));
      return { connected: true };
    },

    "github_webhook.delete"(context) {
      storedGithubHookId.delete(context);
      return { connected: false };
    },
  },
  calls: {
    recordCiRun(workspace, { hookId, run }) {
      if (hookId !== storedGithubHookId.get(workspace)) return false;
      if (!run) return true;
      // Deliveries arrive in any order and have one-second timestamps, so a completed run wins a tie.
      const isNewer = sql`(excluded.reported_at, excluded.conclusion IS NOT NULL) >= (reported_at, conclusion IS NOT NULL)`;
      const target = [ciRuns.repository, ciRuns.commit, ciRuns.check];
      workspace.db.insert(ciRuns).values(run).onConflictDoUpdate({ target, set: run, setWhere: isNewer }).run();
      publishInvalidation(workspace, "task_evidence");
      return true;
    },
  },
});
