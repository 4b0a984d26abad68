import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { backlogLimits } from "../../../../shared/api/import-export/limits.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { useClient, useRead, useRefresh } from "../../../../shared/client/react/index.ts";
import { Button, LoadingSkeleton, Notice, Section } from "../../../ui/index.ts";
import { ProgressBar } from "../../files/file-tile.tsx";
import { formatLocalizedCount, requireFileSize } from "../controls.tsx";
import { type ImportMapping, ImportMappingEditor } from "./mapping.tsx";
import { ImportResultSummary } from "./result-summary.tsx";

const formatPairs = (record: Record<string, string>) => Object.entries(record).map((pair) => pair.join(":"));

function ImportProgress({ projectId, filename }: { projectId: string; filename: string }) {
  const { data } = useRead("GET W/task-imports", { project_id: projectId, limit: 5 }, { every: 400 });
  const runningImport = data?.items.find((item) => item.state === "running" && item.filename === filename);
  const processedRowCount = runningImport ? runningImport.created + runningImport.updated + runningImport.skipped : 0;
  return (
    <div className="text-muted text-sm">
      <ProgressBar label="Import progress" fraction={runningImport && processedRowCount / runningImport.rows} />
      {runningImport
        ? `${processedRowCount.toLocaleString()} of ${formatLocalizedCount(runningImport.rows, "row")}`
        : "Reading the file…"}
    </div>
  );
}

export function ImportWizard({ project, file }: { project: Project; file: File }) {
  const client = useClient();
  const refresh = useRefresh();
  const [mapping, setMapping] = useState<ImportMapping>({ columns: {}, statuses: {} });
  const { sheet, encoding, dateOrder, columns, statuses } = mapping;
  const parseOptions = { project_id: project.id, sheet, encoding, column: formatPairs(columns) };
  const getValidatedFile = () => requireFileSize(file, backlogLimits.fileBytes);
  const previewQuery = useQuery({
    queryKey: ["import preview", useId(), parseOptions],
    queryFn: async ({ signal }) =>
      client.request("POST W/tasks/import/preview", parseOptions, { body: getValidatedFile(), signal }),
    // The file is immutable, so it is uploaded again only when the parse options change.
    staleTime: "static",
    gcTime: 0,
    retry: false,
    placeholderData: keepPreviousData,
  });
  const importMutation = useMutation({
    mutationFn(isDryRun: boolean) {
      const args = {
        ...parseOptions,
        status: formatPairs(statuses),
        date_order: dateOrder,
        filename: file.name,
        dry_run: isDryRun,
      };
      return client.request("POST W/tasks/import", args, { body: getValidatedFile() });
    },
    onSettled: () => void refresh(),
  });

  if (importMutation.data?.import_id) return <ImportResultSummary result={importMutation.data} project={project} />;
  const { data, error } = previewQuery;
  if (error) return <Notice tone="danger">{error.message}</Notice>;
  if (!data) return <LoadingSkeleton />;

  const hasTitle = data.columns.some(({ field }) => field === "title");
  const isReady = hasTitle && data.rows > 0 && (!data.date_question || dateOrder) && !previewQuery.isFetching;
  const isImporting = importMutation.isPending && !importMutation.variables;
  function handleMappingChange(nextMapping: ImportMapping) {
    setMapping(nextMapping);
    importMutation.reset();
  }

  return (
    <>
      <Section
        title={file.name}
        description={`${formatLocalizedCount(data.rows, "row")} under the header in row ${data.header_row}.`}
      >
        <fieldset disabled={importMutation.isPending} className="grid min-w-0 grid-cols-1 gap-4">
          <ImportMappingEditor preview={data} projectId={project.id} mapping={mapping} onChange={handleMappingChange} />
          {!hasTitle && <Notice tone="warning">Choose the column that holds each Task's title.</Notice>}
        </fieldset>
        {importMutation.error && <Notice tone="danger">{importMutation.error.message}</Notice>}
        {isImporting && <ImportProgress projectId={project.id} filename={file.name} />}
        <div className="flex flex-wrap justify-end gap-2">
          <Button
            disabled={!isReady || isImporting}
            busy={importMutation.isPending && !isImporting}
            onClick={() => importMutation.mutate(true)}
          >
            Dry run
          </Button>
          <Button variant="primary" disabled={!isReady} busy={isImporting} onClick={() => importMutation.mutate(false)}>
            Import {formatLocalizedCount(data.rows, "row")}
          </Button>
        </div>
      </Section>
      {importMutation.data && <ImportResultSummary result={importMutation.data} project={project} />}
    </>
  );
}
