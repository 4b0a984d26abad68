import { ChartColumn } from "lucide-react";
import { useState } from "react";
import type { UsageRow } from "../../../../shared/api/billing/schemas.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import {
  Badge,
  Card,
  DataTable,
  EmptyState,
  formatDate,
  List,
  QueryView,
  RelativeTime,
  Row,
  Section,
  Tabs,
} from "../../../ui/index.ts";

const sourceLabels: Record<UsageRow["source"], string> = {
  discuss: "Discuss",
  panel: "Panels",
  agent: "Agents",
  specialist: "Specialists",
  ceremony: "Briefs",
  voice: "Voice",
};

const periods = ["7", "30", "90"].map((value) => ({ value, label: `${value} days` }));

export const StatCard = ({ label, value }: { label: string; value: string }) => (
  <Card>
    <p className="text-[13px] text-muted">{label}</p>
    <p className="font-semibold text-xl tabular-nums tracking-tight">{value}</p>
  </Card>
);

const getRowKey = (row: UsageRow) => `${row.date} ${row.source} ${row.provider_id} ${row.model}`;

const sumRows = (rows: UsageRow[], getValue: (row: UsageRow) => number) =>
  rows.reduce((sum, row) => sum + getValue(row), 0);

const formatTotal = (rows: UsageRow[], getValue: (row: UsageRow) => number) => sumRows(rows, getValue).toLocaleString();

/** Formats the share of the input tokens in `rows` that providers read from their prompt caches. */
function formatCachedShare(rows: UsageRow[]): string {
  const inputTokens = sumRows(rows, (row) => row.input_tokens);
  if (inputTokens === 0) return "–";
  return (sumRows(rows, (row) => row.cached_input_tokens) / inputTokens).toLocaleString([], { style: "percent" });
}

const createNumericColumn = (header: string, getValue: (row: UsageRow) => number, className = "") => ({
  header,
  cell: (row: UsageRow) => getValue(row).toLocaleString(),
  className: `text-end ${className}`,
});

const columns = [
  { header: "Day", cell: (row: UsageRow) => formatDate(row.date), className: "whitespace-nowrap text-start" },
  { header: "Used by", cell: (row: UsageRow) => sourceLabels[row.source], className: "text-start" },
  { header: "Model", cell: (row: UsageRow) => row.model, className: "text-start max-sm:hidden" },
  createNumericColumn("Calls", (row) => row.calls),
  createNumericColumn("Tokens in", (row) => row.input_tokens, "max-sm:hidden"),
  { header: "Cached", cell: (row: UsageRow) => formatCachedShare([row]), className: "text-end max-sm:hidden" },
  createNumericColumn("Tokens out", (row) => row.output_tokens, "max-sm:hidden"),
  createNumericColumn("Credits", (row) => row.credits),
];

function ProviderFailureList({ rows }: { rows: UsageRow[] }) {
  return (
    <List label="Provider failures">
      {rows.map((row) => (
        <Row
          key={getRowKey(row)}
          title={`${row.model}: ${formatCount(row.failures, "failure")}`}
          description={
            <>
              {sourceLabels[row.source]} · Latest: <RelativeTime value={row.last_failure?.at ?? ""} />
            </>
          }
        >
          <Badge tone="danger">{row.last_failure?.code.replaceAll("_", " ")}</Badge>
        </Row>
      ))}
    </List>
  );
}

export function UsageSection() {
  const [days, setDays] = useState("30");
  const usage = useRead("GET W/usage", { days: Number(days) }, { keepPrevious: true });
  const rowsWithFailures = usage.data?.items.filter((row) => row.last_failure) ?? [];
  const empty = (
    <EmptyState icon={ChartColumn} title="No model was used in this time">
      Direct requests, such as moving a Task, use no credits.
    </EmptyState>
  );
  return (
    <>
      <Section
        title="Usage"
        description="Daily totals in UTC. They do not record who asked."
        actions={<Tabs label="Period" value={days} onChange={setDays} options={periods} />}
      >
        <QueryView query={usage} empty={empty}>
          {({ items }) => (
            <>
              <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
                <StatCard label="Credits" value={formatTotal(items, (row) => row.credits)} />
                <StatCard label="Cached input" value={formatCachedShare(items)} />
                <StatCard label="Calls" value={formatTotal(items, (row) => row.calls)} />
                <StatCard label="Failures" value={formatTotal(items, (row) => row.failures)} />
              </div>
              <DataTable label="Usage by day" items={items} getKey={getRowKey} columns={columns} />
            </>
          )}
        </QueryView>
      </Section>
      {rowsWithFailures.length > 0 && (
        <Section title="Provider failures">
          <ProviderFailureList rows={rowsWithFailures} />
        </Section>
      )}
    </>
  );
}
