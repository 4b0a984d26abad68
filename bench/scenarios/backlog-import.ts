import assert from "node:assert/strict";
import { measureWithProbe } from "../../test/support/probe.ts";
import { buildResultTable, withScenarioHarness } from "../support/harness.ts";
import { computeMedian, measureDurationMs } from "../support/measurement.ts";

const TASK_COUNT = 10_000;

/** Builds a Jira CSV export with descriptions, labels, assignees and dates. Every tenth Task is blocked. */
function buildJiraExport() {
  const header =
    "Summary,Issue key,Status,Priority,Assignee,Due date,Description,Labels,Labels,Inward issue link (Blocks)";
  const rows = Array.from({ length: TASK_COUNT }, (_, index) => [
    `Check the totals of report ${index}`,
    `OLD-${index}`,
    ["To Do", "In Progress", "Done"][index % 3],
    ["Highest", "High", "Medium", "Low"][index % 4],
    `Person ${index % 25}`,
    `${1 + (index % 28)}/Oct/27 12:00 AM`,
    `"${`Step ${index}: open the report, compare it with last month, and note what differs.\n`.repeat(3)}"`,
    `area-${index % 12}`,
    `team-${index % 5}`,
    index % 10 === 9 ? `OLD-${index - 1}` : "",
  ]);
  return [header, ...rows].join("\n");
}

/**
 * Imports 10,000 Tasks while another member repeatedly reads a Task, then times a re-import, the exports, undo and
 * Project deletion.
 */
export default () =>
  withScenarioHarness(async (harness) => {
    const owner = await harness.createTeam({ sampleData: true });
    const reader = await owner.invite();
    const project = await owner.requestOk("POST W/projects", { name: "Imported", key: "IMP" });
    const csv = buildJiraExport();
    const results = [];
    const runImport = async () =>
      results.push(await owner.requestOk(`POST W/tasks/import?project_id=${project.id}`, csv));
    const firstImport = await measureWithProbe(() => reader.requestOk("GET W/tasks/ASG-1"), runImport);
    const reimportMs = await measureDurationMs(runImport);
    assert.deepEqual(
      results.map(({ created, skipped, problems }) => [created, skipped, problems]),
      [
        [TASK_COUNT, 0, []],
        [0, TASK_COUNT, []],
      ],
    );

    const csvExportMs = await measureDurationMs(async () =>
      assert.match(await owner.requestOk("GET W/tasks/export"), /"IMP-10000"/),
    );
    const targetOwner = await harness.createTeam();
    const archiveTransferMs = await measureDurationMs(async () => {
      const headers = { Authorization: `Bearer ${owner.token}` };
      const archive = await harness.fetch(`/api/v1/workspaces/${owner.workspaceId}/export`, { headers });
      assert((await targetOwner.requestOk("POST W/import", await archive.bytes())).records.tasks > TASK_COUNT);
    });
    const undoMs = await measureDurationMs(() => owner.requestOk(`POST W/task-imports/${results[0].import_id}/undo`));
    const deleteMs = await measureDurationMs(() => targetOwner.requestOk("DELETE W/projects/IMP?force=true"));
    return buildResultTable("A backlog", {
      "import of 10,000 Tasks, ms": firstImport.durationMs,
      "median read meanwhile, ms": computeMedian(firstImport.latenciesMs),
      "slowest read meanwhile, ms": Math.max(...firstImport.latenciesMs),
      "the same file again, ms": reimportMs,
      "export as CSV, ms": csvExportMs,
      "archive exported and imported, ms": archiveTransferMs,
      "undo, ms": undoMs,
      "its Project deleted by force, ms": deleteMs,
    });
  });
