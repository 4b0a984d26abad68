import type { CodeEvidenceRecord } from "../../../../shared/api/evidence/schemas.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import { Badge, joinMetadata, List, Row, Section } from "../../../ui/index.ts";

function formatCodeLocation({ repository, commit, path, symbol, line_start, line_end }: CodeEvidenceRecord): string {
  const lineRange = line_start ? `:${line_start}${line_end ? `–${line_end}` : ""}` : "";
  return joinMetadata([`${repository}@${commit.slice(0, 7)}`, path && path + lineRange, symbol]);
}

/** Renders nothing until evidence has been recorded for the Task. */
export function TaskCodeEvidence({ task }: { task: { id: string } }) {
  const { data } = useRead("GET W/tasks/{task}/evidence", { task: task.id }, { live: ["task_evidence"] });
  if (!data?.references.length) return null;
  return (
    <Section
      title="Code and tests"
      description={data.withheld > 0 && `Not shown: ${formatCount(data.withheld, "record")} for other commits.`}
    >
      <List>
        {data.references.map((evidence) => (
          <Row key={JSON.stringify(evidence)} title={evidence.summary} description={formatCodeLocation(evidence)}>
            {evidence.kind === "verified_ci" && <Badge tone="success">Verified CI</Badge>}
            {evidence.kind === "reported_test" && (
              <Badge tone={evidence.outcome === "failed" ? "danger" : "neutral"}>
                Reported tests: {evidence.outcome}
              </Badge>
            )}
          </Row>
        ))}
      </List>
    </Section>
  );
}
