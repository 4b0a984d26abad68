import { useState } from "react";
import type { TaskImport } from "../../../../shared/api/import-export/schemas.ts";
import { usePages, useWrite } from "../../../../shared/client/react/index.ts";
import {
  Badge,
  Button,
  ConfirmDialog,
  formatDateTime,
  joinMetadata,
  List,
  QueryView,
  Row,
  Section,
} from "../../../ui/index.ts";
import { formatLocalizedCount } from "../controls.tsx";

const stateLabels = { running: "Running", interrupted: "Interrupted", undoing: "Partly undone", undone: "Undone" };

function describeImport({
  created_at,
  created: createdCount,
  updated: updatedCount,
  skipped: skippedCount,
  kept: retainedCount,
  state,
}: TaskImport): string {
  return joinMetadata([
    formatDateTime(created_at),
    `${createdCount.toLocaleString()} created, ${updatedCount.toLocaleString()} updated, ${skippedCount.toLocaleString()} skipped`,
    retainedCount > 0 && `${formatLocalizedCount(retainedCount, "Task")} kept`,
    state === "interrupted" && "import the file again to finish",
  ]);
}

export function ImportHistory({ projectId }: { projectId: string }) {
  const importsQuery = usePages("GET W/task-imports", { project_id: projectId, limit: 10 });
  const undoImport = useWrite("POST W/task-imports/{import_id}/undo");
  const [importIdToUndo, setImportIdToUndo] = useState<string>();
  return (
    <Section title="Earlier imports">
      <QueryView
        query={importsQuery}
        empty={<p className="text-muted text-sm">Nothing has been imported into this Project.</p>}
      >
        {(items) => (
          <List>
            {items.map((item) => (
              <Row key={item.id} title={item.filename || "Import"} description={describeImport(item)}>
                {item.state !== "completed" && <Badge>{stateLabels[item.state]}</Badge>}
                {item.state !== "undone" && (
                  <Button size="sm" onClick={() => setImportIdToUndo(item.id)}>
                    Undo
                  </Button>
                )}
              </Row>
            ))}
          </List>
        )}
      </QueryView>
      {importIdToUndo && (
        <ConfirmDialog
          title="Undo this import?"
          confirmLabel="Undo import"
          onConfirm={() => undoImport.mutateAsync({ import_id: importIdToUndo })}
          onClose={() => setImportIdToUndo(undefined)}
        >
          The Tasks that it created go to the trash, and those that it updated get their earlier values back. Tasks that
          someone has edited or commented on since are kept.
        </ConfirmDialog>
      )}
    </Section>
  );
}
