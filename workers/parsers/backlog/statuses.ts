import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import { backlogLimits } from "../../../shared/api/import-export/limits.ts";
import type { BacklogStatus, ImportPreview } from "../../../shared/api/import-export/schemas.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { splitMappingOverride } from "./columns.ts";
import { isBlankCell, isTruthyCell, normalizeTerm, parseStatusStage } from "./synonyms.ts";
import type { BacklogTableRow } from "./table.ts";

/** A status name in the file, and the Project status that its rows are assigned. */
export type StatusMatch = ImportPreview["statuses"][number];

/**
 * Jira uses a resolution column to mark a "Done" issue as "Won't Do". Asana and Trello mark a card as completed
 * regardless of its list.
 */
function parseStatusCells({
  status = "",
  status_category = "",
  resolution = "",
  completed = "",
}: BacklogTableRow["cells"]) {
  const name = isBlankCell(status) ? status_category : status;
  const [nameStage, categoryStage] = [parseStatusStage(name), parseStatusStage(status_category)];
  if (parseStatusStage(resolution) === "cancelled")
    return { name: `${name} (${resolution})`.trim(), stage: "cancelled" };
  if (isTruthyCell(completed) && nameStage !== "done" && nameStage !== "cancelled")
    return { name: "Completed", stage: "done" };
  // Jira's three status categories are reliable, but less specific than a status name that is consistent with them.
  const category = { backlog: "todo", in_review: "in_progress", cancelled: "done" }[nameStage as string] ?? nameStage;
  return { name, stage: categoryStage && categoryStage !== category ? categoryStage : nameStage };
}

const toStatusKey = (name: string) => normalizeTerm(name) || name;

/** Matches each status in a file by the member's override, then by label, then by stage. */
export class StatusMatcher {
  readonly #statuses: BacklogStatus[];
  readonly #overrides = new Map<string, BacklogStatus>();
  readonly #matches = new Map<string, StatusMatch>();

  constructor(statuses: BacklogStatus[], overrides: string[]) {
    this.#statuses = statuses;
    for (const [name, target] of overrides.map(splitMappingOverride)) {
      const status = this.#findStatus(target);
      if (!status)
        throw createInvalidRequestError(`status: this Project has no status "${truncateWithEllipsis(target, 60)}".`);
      this.#overrides.set(toStatusKey(name), status);
    }
  }

  get matches(): StatusMatch[] {
    return [...this.#matches.values()];
  }

  match(cells: BacklogTableRow["cells"]): StatusMatch | undefined {
    const { name, stage } = parseStatusCells(cells);
    if (!name) return undefined;
    const key = toStatusKey(name);
    let match = this.#matches.get(key);
    if (!match) {
      if (this.#matches.size >= backlogLimits.statuses) {
        throw createInvalidRequestError(
          `The status column has more than ${backlogLimits.statuses} values. Map or ignore that column.`,
        );
      }
      const matchingStatus =
        this.#overrides.get(key) ??
        this.#findStatus(name) ??
        this.#statuses.find((candidate) => candidate.stage === stage);
      const status = matchingStatus ?? this.#statuses.find(({ isDefault }) => isDefault);
      match = { name, rows: 0, status_id: status?.id ?? "", recognised: matchingStatus !== undefined };
      this.#matches.set(key, match);
    }
    match.rows++;
    return match;
  }

  #findStatus(name: string): BacklogStatus | undefined {
    return this.#statuses.find(({ id, label }) => id === name || toStatusKey(label) === toStatusKey(name));
  }
}
