import { FilePlus, FileText, Lock } from "lucide-react";
import { useState } from "react";
import { webPaths } from "../../../../shared/api/core/links.ts";
import { usePages } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { Badge, Button, EmptyState, List, Page, QueryView, RelativeTime, Row } from "../../../ui/index.ts";
import { useProjects } from "../queries.ts";
import { NewDocumentDialog } from "./new-document.tsx";

export function DocumentList({ project }: { project?: string }) {
  const documentsQuery = usePages("GET W/documents", { project }, { live: ["documents"] });
  const projects = useProjects().data;
  const emptyState = (
    <EmptyState icon={FileText} title="No Documents yet">
      Plans, notes and requirements go here. Discuss can read them and cite them.
    </EmptyState>
  );
  return (
    <QueryView query={documentsQuery} empty={emptyState}>
      {(documents) => (
        <List>
          {documents.map(({ id, workspace_id, project_id, title, visibility, updated_at, updated_by_name }) => (
            <Row
              key={id}
              href={webPaths.document(workspace_id, id)}
              leading={<FileText />}
              title={title}
              description={
                <>
                  {updated_by_name} · <RelativeTime value={updated_at} />
                </>
              }
            >
              {visibility === "private" && <Badge icon={Lock}>Private</Badge>}
              {!project && (
                <span className="truncate text-muted text-xs">
                  {projects?.find((candidate) => candidate.id === project_id)?.name}
                </span>
              )}
            </Row>
          ))}
        </List>
      )}
    </QueryView>
  );
}

export function DocumentsPage() {
  const [isCreating, setIsCreating] = useState(false);
  const createButton = useWorkspace().hasRole("member") && (
    <Button size="sm" icon={FilePlus} onClick={() => setIsCreating(true)}>
      New Document
    </Button>
  );
  return (
    <Page title="Documents" actions={createButton}>
      <DocumentList />
      {isCreating && <NewDocumentDialog onClose={() => setIsCreating(false)} />}
    </Page>
  );
}
