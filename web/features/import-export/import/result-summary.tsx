import { webPaths } from "../../../../shared/api/core/links.ts";
import type { ImportResult } from "../../../../shared/api/import-export/schemas.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { Badge, ButtonLink, DataTable, Notice, Section } from "../../../ui/index.ts";
import { formatLocalizedCount } from "../controls.tsx";

const MAX_LISTED_ASSIGNEES = 10;

export function ImportResultSummary({ result, project }: { result: ImportResult; project: Project }) {
  const {
    import_id,
    created: createdCount,
    updated: updatedCount,
    skipped: skippedCount,
    problems,
    problem_count,
    waiting_assignees: pendingAssignees,
  } = result;
  const [createVerb, updateVerb, skipVerb] = import_id
    ? ["Created", "updated", "skipped"]
    : ["Would create", "update", "skip"];
  const openProjectLink = import_id && (
    <ButtonLink href={webPaths.project(project.workspace_id, project.key)}>Open Project</ButtonLink>
  );
  return (
    <Section title={import_id ? "Imported" : "Dry run: nothing was changed"} actions={openProjectLink}>
      <Notice tone={problem_count > 0 ? "warning" : "success"}>
        {createVerb} {formatLocalizedCount(createdCount, "Task")}, {updateVerb} {updatedCount.toLocaleString()} and{" "}
        {skipVerb} {formatLocalizedCount(skippedCount, "row")}.
        {problem_count > 0 && ` ${formatLocalizedCount(problem_count, "problem")}.`}
        {problem_count > problems.length && ` The first ${problems.length.toLocaleString()} are listed.`}
      </Notice>
      {pendingAssignees.length > 0 && (
        <Notice>
          These assignees get their Tasks when they join: {pendingAssignees.slice(0, MAX_LISTED_ASSIGNEES).join(", ")}
          {pendingAssignees.length > MAX_LISTED_ASSIGNEES &&
            ` and ${formatLocalizedCount(pendingAssignees.length - MAX_LISTED_ASSIGNEES, "other")}`}
          .
        </Notice>
      )}
      {problems.length > 0 && (
        <DataTable
          label="Problems"
          items={[...problems.entries()]}
          getKey={([index]) => String(index)}
          columns={[
            { header: "Row", cell: ([, { row }]) => row },
            { header: "Column", className: "max-sm:hidden", cell: ([, { column }]) => column },
            {
              header: "Problem",
              cell: ([, { message, row_skipped }]) => (
                <>
                  {message} {row_skipped && <Badge tone="danger">Row skipped</Badge>}
                </>
              ),
            },
          ]}
        />
      )}
    </Section>
  );
}
