import { exportLimits } from "../../../shared/api/import-export/limits.ts";
import { useClient } from "../../../shared/client/react/index.ts";
import { Page, Section } from "../../ui/index.ts";
import { DownloadLink, FileImport, formatLocalizedCount } from "./controls.tsx";

export function HistoryPage() {
  const client = useClient();
  async function importHistory(body: File) {
    const { imported: importedCount, skipped: skippedCount } = await client.request(
      "POST W/discuss/import",
      {},
      { body },
    );
    const skippedNotice =
      skippedCount > 0 ? ` Left out ${formatLocalizedCount(skippedCount, "message")} from Agents and apps.` : "";
    return `Imported ${formatLocalizedCount(importedCount, "message")}.${skippedNotice}`;
  }
  return (
    <Page title="Your history">
      <Section
        title="Export"
        description="Your whole Discuss conversation in this Workspace. Nobody else can export it. Attached files are named, not included."
      >
        <div className="flex flex-wrap gap-2">
          <DownloadLink href={client.url("GET W/discuss/export", { format: "markdown" })}>
            Markdown, to read
          </DownloadLink>
          <DownloadLink href={client.url("GET W/discuss/export")}>JSON Lines, to import elsewhere</DownloadLink>
        </div>
      </Section>
      <Section
        title="Import"
        description="Fills your conversation from a JSON Lines export, as long as it has no messages yet. Only text and times come in."
      >
        <FileImport
          label="Import a history"
          accept=".jsonl,.ndjson"
          maxBytes={exportLimits.historyBytes}
          onImport={importHistory}
        />
      </Section>
    </Page>
  );
}
