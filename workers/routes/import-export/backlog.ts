import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { backlogLimits } from "../../../shared/api/import-export/limits.ts";
import type { BacklogImportStep } from "../../../shared/api/import-export/rpc.ts";
import { type ImportResult, taskExportColumns } from "../../../shared/api/import-export/schemas.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import { splitIntoBatches } from "../../../shared/server/files/lines.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { yieldToEventLoop } from "../../../shared/utilities/time.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { readRequestBytes } from "../../http/arguments.ts";
import { buildDownloadHeaders } from "../../http/downloads.ts";
import type { ParsedBacklog } from "../../parsers/backlog/rows.ts";
import type { BacklogTable } from "../../parsers/backlog/table.ts";
import { withParserLock } from "../../parsers/files/concurrency.ts";
import { createExportStream, getCurrentUtcDate, iterateRowPages } from "./export-stream.ts";

async function parseUploadedBacklog(
  { env, caller, request }: MemberContext,
  input: OperationInput<"task.import.preview">,
) {
  const statuses = await getWorkspaceStub(env, caller.workspaceId).listBacklogStatuses({
    caller,
    projectId: input.project_id,
  });
  const bytes = await readRequestBytes(request, backlogLimits.fileBytes);
  const { readBacklogTable } = await import("../../parsers/backlog/table.ts");
  const { readBacklog } = await import("../../parsers/backlog/rows.ts");
  return withParserLock(async () => {
    const table = await readBacklogTable(bytes, input);
    return { table, backlog: await readBacklog(table, statuses, input) };
  });
}

function requireUnambiguousBacklog(table: BacklogTable, { ambiguousDate }: ParsedBacklog): void {
  if (![...table.mapping.values()].includes("title")) {
    const headers = truncateWithEllipsis(table.header.filter(Boolean).join(", "), 300);
    throw createInvalidRequestError(
      `No column is called Title or Summary. Name one with column=HEADER:title. The headers are: ${headers}`,
    );
  }
  if (!ambiguousDate) return;
  const rowNumber = table.rows.find(({ cells }) => cells.due === ambiguousDate)?.number;
  const dateDescription = `The due date "${truncateWithEllipsis(ambiguousDate, 60)}" in row ${rowNumber}`;
  const message = `${dateDescription} could have its day or its month first. Pass date_order=dmy or date_order=mdy.`;
  throw new RequestError("ambiguous_input", message, { option: "date_order", row: rowNumber });
}

/** Each batch is a separate transaction, so the Workspace can serve other requests in between. */
async function writeBacklog(
  { env }: MemberContext,
  step: BacklogImportStep,
  backlog: ParsedBacklog,
  filename: string,
  rowCount: number,
) {
  const workspace = getWorkspaceStub(env, step.caller.workspaceId);
  const problems = [...backlog.problems];
  const unmatchedAssignees = new Set<string>();
  let [createdCount, updatedCount] = [0, 0];
  await workspace.beginBacklogImport({ ...step, filename, rows: rowCount, skipped: rowCount - backlog.rows.length });
  const { rowsPerBatch } = backlogLimits;
  for await (const batch of splitIntoBatches(
    backlog.rows,
    ({ fields }) => fields.description?.length ?? 0,
    rowsPerBatch,
  )) {
    const batchResult = await workspace.importRows({ ...step, rows: batch });
    createdCount += batchResult.created;
    updatedCount += batchResult.updated;
    for (const name of batchResult.waiting) unmatchedAssignees.add(name);
  }
  for await (const links of splitIntoBatches(backlog.links, () => 0, rowsPerBatch)) {
    problems.push(...(await workspace.importLinks({ ...step, links })));
  }
  await workspace.endBacklogImport(step);
  return {
    import_id: step.importId,
    created: createdCount,
    updated: updatedCount,
    skipped: rowCount - createdCount - updatedCount,
    waiting_assignees: [...unmatchedAssignees].slice(0, backlogLimits.problems),
    problems: problems.sort((a, b) => a.row - b.row).slice(0, backlogLimits.problems),
    problem_count: problems.length,
  } satisfies ImportResult;
}

/** Also matches an apostrophe, so that an import can strip exactly one. Spreadsheets ignore leading spaces. */
const FORMULA_PREFIX = /^(['\t\r]|\s*[=+\-@＝＋－＠])/;

async function* generateTaskCsv({ env, caller }: MemberContext, projectId: string | undefined) {
  const { default: Papa } = await import("papaparse");
  // Every cell is quoted; otherwise a spreadsheet that splits on semicolons could find a formula after one.
  const formatCsvRows = (rows: string[][]) =>
    `${Papa.unparse(rows, { escapeFormulae: FORMULA_PREFIX, quotes: true })}\r\n`;
  // The byte order mark makes Excel read UTF-8.
  let header = `\ufeff${formatCsvRows([[...taskExportColumns]])}`;
  for await (const rows of iterateRowPages((after) =>
    getWorkspaceStub(env, caller.workspaceId).exportTaskRows({ caller, projectId, after }),
  )) {
    yield header + (rows.length > 0 ? formatCsvRows(rows) : "");
    header = "";
  }
}

export const backlogHandlers = defineEdgeHandlers({
  async "task.import.preview"(context, input) {
    const { table, backlog } = await parseUploadedBacklog(context, input);
    const columns = table.header.map((header, index) => ({
      number: index + 1,
      header: truncateWithEllipsis(header, 100),
      field: table.mapping.get(index) ?? null,
      example: table.examples.get(index) ?? "",
    }));
    return {
      sheets: table.sheets,
      sheet: table.sheet,
      encoding: table.encoding ?? null,
      header_row: table.headerRow,
      rows: table.rows.length,
      columns: columns.filter(({ field, example }) => field || example),
      statuses: backlog.statuses,
      date_question: backlog.ambiguousDate ?? null,
    };
  },

  async "task.import"(context, input) {
    const { table, backlog } = await parseUploadedBacklog(context, input);
    requireUnambiguousBacklog(table, backlog);
    const step = {
      caller: context.caller,
      projectId: input.project_id,
      importId: input.dry_run ? null : createId("imp"),
    };
    const importPromise = writeBacklog(context, step, backlog, input.filename, table.rows.length);
    // The import continues if the client disconnects.
    context.waitUntil(importPromise.catch(() => {}));
    return importPromise;
  },

  async "task.import.undo"({ env, caller }, { import_id }) {
    for (; ; await yieldToEventLoop()) {
      const progress = await getWorkspaceStub(env, caller.workspaceId).undoBacklogImport({
        caller,
        importId: import_id,
      });
      if (progress.state === "undone") return progress;
    }
  },

  "task.export": async (context, { project_id }) =>
    new Response(await createExportStream(generateTaskCsv(context, project_id)), {
      headers: buildDownloadHeaders(`tasks-${getCurrentUtcDate()}.csv`, "text/csv; charset=utf-8"),
    }),
});
