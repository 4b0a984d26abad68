import { truncateWithEllipsis } from "../../../../shared/utilities/text.ts";
import type { Actor } from "../../../actor/actor.ts";
import { omitUndefinedFields } from "../../../sql/conditions.ts";
import { getMemberName } from "../../access/members.ts";
import { requireStatus } from "../projects/statuses.ts";
import type { TaskPatch } from "./schema.ts";

/** A Task's fields formatted for display. */
export type FormattedTaskFields = Record<string, string | null>;

const MAX_RECEIPT_FIELD_CHARS = 200;

export const formatTaskFields = (workspace: Actor, patch: TaskPatch) =>
  omitUndefinedFields({
    title: patch.title,
    status: patch.statusId && requireStatus(workspace, patch.statusId).label,
    assignee: patch.assigneeId && getMemberName(workspace, patch.assigneeId),
    priority: patch.priority,
    due_on: patch.dueOn,
    labels: patch.labels?.join(", "),
    lifecycle: patch.lifecycle,
    description: patch.description,
  }) as FormattedTaskFields;

export const truncateTaskFields = (fields: FormattedTaskFields): FormattedTaskFields =>
  Object.fromEntries(
    Object.entries(fields).map(([name, text]) => [name, text && truncateWithEllipsis(text, MAX_RECEIPT_FIELD_CHARS)]),
  );

const listFormatter = new Intl.ListFormat("en-GB");
const lifecycleVerbs: Record<string, string> = { active: "Restored", archived: "Archived", trashed: "Trashed" };

/** Returns a one-sentence summary of a change. */
export function summarizeTaskChange(code: string, before: FormattedTaskFields, after: FormattedTaskFields): string {
  const fieldNames = Object.keys(after);
  switch (fieldNames.join()) {
    case "status":
      return `Moved ${code} from ${before.status} to ${after.status}`;
    case "assignee":
      return after.assignee ? `Assigned ${code} to ${after.assignee}` : `Unassigned ${code}`;
    case "priority":
      return `Set the priority of ${code} to ${after.priority}`;
    case "due_on":
      return after.due_on ? `Set ${code} to be due on ${after.due_on}` : `Cleared the due date of ${code}`;
    case "title":
      return `Renamed ${code} to “${after.title}”`;
    case "lifecycle":
      return `${lifecycleVerbs[String(after.lifecycle)]} ${code}`;
    default:
      return `Changed the ${listFormatter.format(fieldNames).replace("due_on", "due date") || "assignee"} of ${code}`;
  }
}
