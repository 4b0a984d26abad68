import { Trash2 } from "lucide-react";
import { useState } from "react";
import { webPaths } from "../../../shared/api/core/links.ts";
import { usePages, useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Button,
  ConfirmDialog,
  IconButton,
  List,
  Page,
  QueryView,
  RelativeTime,
  Row,
  Section,
  Tabs,
} from "../../ui/index.ts";
import { useReceiptToast } from "./tasks/mutations.ts";
import { useTasks } from "./tasks/task-list.tsx";

type InactiveLifecycle = "trashed" | "archived";

const lifecycleOptions = [
  { value: "trashed", label: "Trash" },
  { value: "archived", label: "Archive" },
] as const;

interface TrashEntryProps {
  item: { title: string; lifecycle: string; updated_at: string };
  code?: string;
  href: string;
  onRestore(): void;
  onDelete(): Promise<unknown>;
}

function TrashEntry({ item: { title, lifecycle, updated_at }, code, href, onRestore, onDelete }: TrashEntryProps) {
  const [isConfirmingDelete, setIsConfirmingDelete] = useState(false);
  const canWrite = useWorkspace().hasRole("member");
  return (
    <Row
      href={href}
      title={title}
      description={
        <>
          {code && `${code} · `}
          <RelativeTime value={updated_at} />
        </>
      }
    >
      {canWrite && (
        <Button size="sm" aria-label={`Restore ${title}`} onClick={onRestore}>
          Restore
        </Button>
      )}
      {canWrite && lifecycle === "trashed" && (
        <IconButton
          size="sm"
          icon={Trash2}
          label={`Delete ${title} for good`}
          onClick={() => setIsConfirmingDelete(true)}
        />
      )}
      {isConfirmingDelete && (
        <ConfirmDialog
          title={`Delete “${title}” for good?`}
          confirmLabel="Delete"
          onConfirm={onDelete}
          onClose={() => setIsConfirmingDelete(false)}
        >
          It cannot be restored afterwards.
        </ConfirmDialog>
      )}
    </Row>
  );
}

export function TrashPage() {
  const workspace = useWorkspace();
  const [selectedLifecycle, setSelectedLifecycle] = useState<InactiveLifecycle>("trashed");
  const tasksQuery = useTasks({ view: selectedLifecycle });
  const documentsQuery = usePages("GET W/documents", { lifecycle: selectedLifecycle }, { live: ["documents"] });
  const restoreTask = useWrite("POST W/tasks/{task}/restore", useReceiptToast());
  const restoreDocument = useWrite("POST W/documents/{document_id}/restore", useReceiptToast());
  const deleteTask = useWrite("DELETE W/tasks/{task}");
  const deleteDocument = useWrite("DELETE W/documents/{document_id}");
  const renderEmptyState = (resourceLabel: string) => (
    <p className="rounded-xl border border-dashed px-4 py-6 text-center text-muted">
      No {resourceLabel} are {selectedLifecycle === "trashed" ? "in the trash" : "archived"}.
    </p>
  );
  return (
    <Page
      title="Archive and trash"
      toolbar={
        <Tabs
          label="Which"
          value={selectedLifecycle}
          options={lifecycleOptions}
          onChange={(nextLifecycle) => setSelectedLifecycle(nextLifecycle)}
        />
      }
    >
      <Section title="Tasks">
        <QueryView query={tasksQuery} empty={renderEmptyState("Tasks")}>
          {(items) => (
            <List>
              {items.map((item) => (
                <TrashEntry
                  key={item.id}
                  item={item}
                  code={item.code}
                  href={webPaths.task(workspace.id, item.code)}
                  onRestore={() => restoreTask.mutate({ task: item.id })}
                  onDelete={() => deleteTask.mutateAsync({ task: item.id })}
                />
              ))}
            </List>
          )}
        </QueryView>
      </Section>
      <Section title="Documents">
        <QueryView query={documentsQuery} empty={renderEmptyState("Documents")}>
          {(items) => (
            <List>
              {items.map((item) => (
                <TrashEntry
                  key={item.id}
                  item={item}
                  href={webPaths.document(workspace.id, item.id)}
                  onRestore={() => restoreDocument.mutate({ document_id: item.id })}
                  onDelete={() => deleteDocument.mutateAsync({ document_id: item.id })}
                />
              ))}
            </List>
          )}
        </QueryView>
      </Section>
    </Page>
  );
}
