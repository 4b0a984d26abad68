import { useState } from "react";
import { MIB } from "../../../shared/api/files/limits.ts";
import { exportLimits } from "../../../shared/api/import-export/limits.ts";
import { useClient, usePages, useRead, useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import { Field, Form, Input, Page, QueryView, Section, Select, SelectOptions, toast } from "../../ui/index.ts";
import { formatBytes, ProgressBar } from "../files/file-tile.tsx";
import { DownloadLink, FileImport, formatLocalizedCount } from "./controls.tsx";

function TaskExportSection() {
  const client = useClient();
  const projectsQuery = usePages("GET W/projects", { include_archived: true, limit: 100 });
  const [projectId, setProjectId] = useState("");
  return (
    <Section title="Tasks" description="The Tasks that you can see, as CSV for a spreadsheet or another tracker.">
      <QueryView query={projectsQuery}>
        {(items) => (
          <div className="flex flex-wrap items-end gap-2">
            <Field label="Project" className="w-64">
              <Select value={projectId} onChange={({ target }) => setProjectId(target.value)}>
                <option value="">All Projects</option>
                <SelectOptions items={items} />
              </Select>
            </Field>
            <DownloadLink href={client.url("GET W/tasks/export", { project_id: projectId || undefined })}>
              Download CSV
            </DownloadLink>
          </div>
        )}
      </QueryView>
    </Section>
  );
}

function ArchiveSection() {
  const client = useClient();
  const { hasRole } = useWorkspace();
  async function importArchive(body: File) {
    const { records } = await client.request("POST W/import", {}, { body });
    const { projects: projectCount = 0, tasks: taskCount = 0, documents: documentCount = 0 } = records;
    return `Imported ${formatLocalizedCount(projectCount, "Project")}, ${formatLocalizedCount(taskCount, "Task")} and ${formatLocalizedCount(documentCount, "Document")}. Invite your team, and their Tasks go back to them as they join.`;
  }
  return (
    <>
      <Section
        title="Workspace archive"
        description="Projects, Tasks, Documents, comments, Agents, panels and item discussions in one file. It holds nobody's private history, and no key or password."
      >
        <div>
          <DownloadLink href={client.url("GET W/export")}>Download archive</DownloadLink>
        </div>
      </Section>
      {hasRole("owner") && (
        <Section
          title="Move a Workspace here"
          description="Imports an archive from any Colloquy server. This Workspace must have no Projects or Documents, so remove the sample data first."
        >
          <FileImport
            label="Import an archive"
            accept=".gz"
            maxBytes={exportLimits.archiveBytes}
            onImport={importArchive}
          />
        </Section>
      )}
    </>
  );
}

const GIB = 1024 * MIB;

function StorageSection() {
  const storageQuery = useRead("GET W/storage");
  const saveQuota = useWrite("PUT W/storage", { onSuccess: () => toast("Quota saved") });
  const { operator: isOperator } = useWorkspace().account;
  return (
    <Section title="Storage" description="Files attached in Discuss count toward the Workspace's quota.">
      <QueryView query={storageQuery}>
        {({ used_bytes, limit_bytes }) => (
          <div className="grid max-w-sm gap-3 text-sm">
            <div>
              <ProgressBar label="Storage used" fraction={limit_bytes > 0 ? used_bytes / limit_bytes : 1} />
              {formatBytes(used_bytes)} of {formatBytes(limit_bytes)} used
            </div>
            {isOperator && (
              <Form<"quota">
                mutation={saveQuota}
                submitLabel="Save quota"
                onSubmit={({ quota }) => saveQuota.mutate({ limit_bytes: Math.round(Number(quota) * GIB) })}
              >
                <Field label="Quota in GiB">
                  <Input name="quota" type="number" min={0} step="any" required defaultValue={limit_bytes / GIB} />
                </Field>
              </Form>
            )}
          </div>
        )}
      </QueryView>
    </Section>
  );
}

export function ExportPage() {
  const isAdmin = useWorkspace().hasRole("admin");
  return (
    <Page title="Export and move">
      <TaskExportSection />
      {isAdmin && <ArchiveSection />}
      {isAdmin && <StorageSection />}
    </Page>
  );
}
