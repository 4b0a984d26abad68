import type {
  BacklogField,
  BacklogStatus,
  DateOrder,
  ImportedFields,
  ImportedLink,
  ImportedRow,
  ImportProblem,
} from "../../../shared/api/import-export/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { yieldToEventLoop } from "../../../shared/utilities/time.ts";
import { findCycleClosingLinks } from "./cycles.ts";
import { type DateInterpretations, inferDateOrder, parseDateCell } from "./dates.ts";
import { isRowNumber, parseSourceKey, RowIdentityIndex } from "./identities.ts";
import { type StatusMatch, StatusMatcher } from "./statuses.ts";
import { isBlankCell, isTruthyCell, normalizeTerm, parsePriority } from "./synonyms.ts";
import type { BacklogTable, BacklogTableRow } from "./table.ts";

export interface ParsedBacklog {
  rows: ImportedRow[];
  links: ImportedLink[];
  problems: ImportProblem[];
  statuses: StatusMatch[];
  /** An ambiguous due date. Set if no date order was specified and none could be inferred from the file. */
  ambiguousDate?: string;
}

type ProblemReporter = (field: BacklogField | null, message: string) => void;

const ROWS_PER_YIELD = 500;
const TRELLO_COLOR_SUFFIX = / \((green|yellow|orange|red|purple|blue|sky|lime|pink|black)(_\w+)?\)$/;

const quoteValue = (text: string) => `"${truncateWithEllipsis(text, 60)}"`;

function truncateField(maxChars: number, text: string, field: BacklogField, reportProblem: ProblemReporter): string {
  if (text.length > maxChars) reportProblem(field, `It was cut to ${maxChars} characters.`);
  return truncateWithEllipsis(text, maxChars);
}

function parseLabels(cell: string, reportProblem: ProblemReporter): string[] {
  const names = cell.split(/[,;\n]/).map((name) => name.trim().replace(TRELLO_COLOR_SUFFIX, ""));
  const nameGroups = Map.groupBy(names, (name) => name.toLowerCase()).values();
  const labels = [...nameGroups].flatMap(([name = ""]) => (isBlankCell(name) ? [] : name));
  if (labels.length > workLimits.labelsPerTask)
    reportProblem("labels", `The first ${workLimits.labelsPerTask} were kept.`);
  return labels
    .slice(0, workLimits.labelsPerTask)
    .map((name) => truncateField(workLimits.labelChars, name, "labels", reportProblem));
}

/** Only a plural header makes a comma a separator: under "Assignee", "Doe, Jane" is one person. */
function parseAssignee(
  { assignee = "", assignee_email = "" }: BacklogTableRow["cells"],
  isList: boolean,
  reportProblem: ProblemReporter,
) {
  const [firstName = "", ...otherNames] = isList ? assignee.split(/[,;]/) : [assignee];
  if (otherNames.length > 0)
    reportProblem("assignee", `A Task has one assignee, so ${quoteValue(firstName)} was kept.`);
  return [assignee_email, firstName.trim()]
    .filter((name) => !isBlankCell(name))
    .map((name) => truncateWithEllipsis(name, 320));
}

/** Converts the rows of `table` to Tasks. A value that cannot be parsed is reported and omitted, never guessed. */
export async function readBacklog(
  table: BacklogTable,
  statuses: BacklogStatus[],
  options: { status: string[]; date_order?: DateOrder },
): Promise<ParsedBacklog> {
  const headers = new Map([...table.mapping].map(([index, field]) => [field, table.header[index] ?? ""]));
  const hasAssigneeList = ["assignees", "members"].includes(normalizeTerm(headers.get("assignee") ?? ""));
  const matcher = new StatusMatcher(statuses, options.status);
  const identities = new RowIdentityIndex();
  const dates = new Map<string, DateInterpretations>();
  for (const { cells } of table.rows)
    if (cells.due && !dates.has(cells.due)) dates.set(cells.due, parseDateCell(cells.due));
  const { order, ambiguousDate } = options.date_order ? { order: options.date_order } : inferDateOrder(dates);

  function parseFields(cells: BacklogTableRow["cells"], reportProblem: ProblemReporter): ImportedFields {
    const { title = "", description = "", priority = "", due = "", labels = "", archived = "" } = cells;
    const fields: ImportedFields = {
      title: truncateField(workLimits.titleChars, title.replace(/\s+/g, " "), "title", reportProblem),
    };
    if (headers.has("description")) {
      fields.description = truncateField(workLimits.descriptionChars, description, "description", reportProblem);
    }
    const status = matcher.match(cells);
    fields.statusId = status?.status_id;
    if (status?.rows === 1 && !status.recognised) {
      const label = statuses.find(({ id }) => id === status.status_id)?.label;
      reportProblem("status", `No status matches ${quoteValue(status.name)}, so every row with it gets ${label}.`);
    }
    if (headers.has("priority")) {
      fields.priority = isBlankCell(priority) ? "none" : parsePriority(priority);
      if (!fields.priority) reportProblem("priority", `${quoteValue(priority)} is not urgent, high, medium or low.`);
    }
    if (headers.has("due")) {
      const interpretations = dates.get(due);
      fields.dueOn = isBlankCell(due)
        ? null
        : order
          ? interpretations?.[order]
          : (interpretations?.dmy ?? interpretations?.mdy);
      if (fields.dueOn === undefined) reportProblem("due", `${quoteValue(due)} is not a date. Write it as YYYY-MM-DD.`);
    }
    if (headers.has("assignee") || headers.has("assignee_email")) {
      fields.assignee = parseAssignee(cells, hasAssigneeList, reportProblem);
    }
    if (headers.has("labels")) fields.labels = parseLabels(labels, reportProblem);
    if (headers.has("archived")) fields.archived = isTruthyCell(archived);
    return fields;
  }

  function findSkipReason(row: BacklogTableRow, key: string | undefined): Parameters<ProblemReporter> | undefined {
    const { title = "", status, description } = row.cells;
    const rowWithSameKey = identities.findByKey(key);
    if (row.error) return [null, row.error];
    if (!title) return ["title", "It has no title."];
    if (rowWithSameKey && key && !isRowNumber(key)) return ["key", `Row ${rowWithSameKey.row} has the same key.`];
    const isTotal = row === table.rows.at(-1) && /^(grand )?totals?:?$/i.test(title) && !status && !description;
    return isTotal ? ["title", "It is a total, not a Task."] : undefined;
  }

  const problems: ImportProblem[] = [];
  const acceptedRows: [ImportedRow, BacklogTableRow][] = [];
  for (const [index, row] of table.rows.entries()) {
    if (index % ROWS_PER_YIELD === 0) await yieldToEventLoop();
    const key = parseSourceKey(row.cells.key);
    const skipReason = findSkipReason(row, key);
    const reportProblem: ProblemReporter = (field, message) =>
      problems.push({
        row: row.number,
        column: (field && headers.get(field)) ?? null,
        message,
        row_skipped: !!skipReason,
      });
    if (skipReason) {
      reportProblem(...skipReason);
      continue;
    }
    const sourceKey = key && !isRowNumber(key) ? key : undefined;
    const fields = parseFields(row.cells, reportProblem);
    acceptedRows.push([
      identities.add({ row: row.number, oldKey: sourceKey, taskId: row.cells.task_id, fields }, key),
      row,
    ]);
  }

  const links = acceptedRows.flatMap(([{ row, identity }, { cells }]) =>
    (["blocked_by", "blocks"] as const).flatMap((field) => {
      const targets = cells[field] ? identities.resolveReferences(cells[field]) : [];
      return targets.map((target) => ({ row, column: headers.get(field) ?? null, field, identity, other: target }));
    }),
  );
  const cycleClosingLinks = findCycleClosingLinks(links);
  for (const { row, column, other: target } of cycleClosingLinks) {
    problems.push({
      row,
      column,
      message: `That would make a circle with ${quoteValue(target.name)}.`,
      row_skipped: false,
    });
  }
  if (table.encodingWarning) {
    const message = `${table.encodingWarning} If its text looks wrong, choose another encoding.`;
    problems.push({ row: table.headerRow, column: null, message, row_skipped: false });
  }
  return {
    rows: acceptedRows.map(([row]) => row),
    links: links.filter((link) => !cycleClosingLinks.has(link)),
    problems,
    statuses: matcher.matches,
    ambiguousDate,
  };
}
