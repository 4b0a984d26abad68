import { FolderPlus } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { usePages } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { ButtonLink, EmptyState, Field, Page, QueryView, Section, Select, SelectOptions } from "../../../ui/index.ts";
import { useDroppedFiles } from "../../files/use-dropped-files.ts";
import { FileButton } from "../controls.tsx";
import { ImportHistory } from "./import-history.tsx";
import { ImportWizard } from "./wizard.tsx";

function Importer({ projects }: { projects: [Project, ...Project[]] }) {
  const [params, setParams] = useSearchParams();
  const project = projects.find(({ id }) => id === params.get("project")) ?? projects[0];
  const [selection, setSelection] = useState<{ file: File; sequence: number }>();
  const selectFile = (file: File | undefined) =>
    file && setSelection({ file, sequence: (selection?.sequence ?? 0) + 1 });
  const isDragging = useDroppedFiles(([file]) => selectFile(file));
  return (
    <>
      <Section
        title="Choose a file"
        description="A CSV, TSV or XLSX export from Jira, Linear, Asana, Trello or GitHub, or a sheet of your own with a Title column. Importing it again makes no duplicates."
      >
        <div className="flex flex-wrap items-end gap-2">
          <Field label="Into Project" className="w-64">
            <Select
              value={project.id}
              onChange={({ target }) => setParams({ project: target.value }, { replace: true })}
            >
              <SelectOptions items={projects} />
            </Select>
          </Field>
          <FileButton
            label={selection ? "Choose another file" : "Choose a file"}
            accept=".csv,.tsv,.txt,.xlsx"
            onFile={selectFile}
          />
          <p className="py-2 text-muted text-sm max-sm:hidden">
            {isDragging ? "Drop it now" : "or drop it on this page"}
          </p>
        </div>
      </Section>
      {selection && (
        <ImportWizard key={`${project.id} ${selection.sequence}`} project={project} file={selection.file} />
      )}
      <ImportHistory projectId={project.id} />
    </>
  );
}

export function ImportPage() {
  const { buildPath } = useWorkspace();
  const projectsQuery = usePages("GET W/projects", { limit: 100 });
  return (
    <Page title="Import Tasks">
      <QueryView query={projectsQuery}>
        {(items) => {
          const [firstProject, ...otherProjects] = items.filter(({ access }) => access !== "viewer");
          if (firstProject) return <Importer projects={[firstProject, ...otherProjects]} />;
          const action = <ButtonLink href={buildPath("/projects")}>Go to Projects</ButtonLink>;
          return (
            <EmptyState icon={FolderPlus} title="Create a Project first" action={action}>
              Tasks are imported into a Project that you can write to.
            </EmptyState>
          );
        }}
      </QueryView>
    </Page>
  );
}
