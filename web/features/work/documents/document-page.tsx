import { Archive, Link2, Sparkles, Trash2 } from "lucide-react";
import { useParams } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { DocumentDetail } from "../../../../shared/api/documents/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { truncateWithEllipsis } from "../../../../shared/utilities/text.ts";
import { Slot, useAskDiscuss, useWorkspace } from "../../../shell/index.ts";
import { Button, CopyButton, Menu, MenuItem, Notice, Page, QueryView, RelativeTime, toast } from "../../../ui/index.ts";
import { TextEditor, TitleEditor } from "../editors.tsx";
import { useReceiptToast } from "../tasks/mutations.ts";

const MAX_QUOTE_CHARS = 2000;

function DocumentActions({ document: { id, workspace_id, title, can_edit, lifecycle } }: { document: DocumentDetail }) {
  const askDiscuss = useAskDiscuss();
  const archiveDocument = useWrite("POST W/documents/{document_id}/archive", useReceiptToast());
  const trashDocument = useWrite("POST W/documents/{document_id}/trash", useReceiptToast());

  /** Opens Discuss with this Document as context, and quotes any selected text in the draft. */
  function handleAskDiscuss() {
    const quote = truncateWithEllipsis(String(getSelection()).trim(), MAX_QUOTE_CHARS);
    const context = {
      surface: quote ? "text_selection" : "document",
      active_entity: { kind: "document", id },
    } as const;
    askDiscuss({ label: title, context, text: quote && `${quote.replace(/^/gm, "> ")}\n\n` });
  }
  return (
    <>
      <Button size="sm" icon={Sparkles} onClick={handleAskDiscuss}>
        <span className="max-sm:sr-only">Ask Discuss</span>
      </Button>
      <CopyButton icon={Link2} label="Copy link" text={location.origin + webPaths.document(workspace_id, id)} />
      {can_edit && lifecycle === "active" && (
        <Menu>
          <MenuItem icon={Archive} onSelect={() => archiveDocument.mutate({ document_id: id })}>
            Archive
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={() => trashDocument.mutate({ document_id: id })}>
            Move to trash
          </MenuItem>
        </Menu>
      )}
    </>
  );
}

function DocumentBody({ document }: { document: DocumentDetail }) {
  const { id: documentId, lifecycle, can_edit, revision } = document;
  const updateDocument = useWrite("PATCH W/documents/{document_id}", { onError: toast.error });
  const updateContent = useWrite("PATCH W/documents/{document_id}");
  const restoreDocument = useWrite("POST W/documents/{document_id}/restore", useReceiptToast());
  const isEditable = can_edit && lifecycle === "active";
  return (
    <>
      <article className="grid grid-cols-1 gap-4">
        {lifecycle !== "active" && (
          <Notice
            tone="warning"
            action={
              can_edit && (
                <Button size="sm" onClick={() => restoreDocument.mutate({ document_id: documentId })}>
                  Restore
                </Button>
              )
            }
          >
            This Document is {lifecycle === "archived" ? "archived" : "in the trash"}.
          </Notice>
        )}
        {document.visibility === "private" && (
          <Notice
            action={
              isEditable && (
                <Button size="sm" onClick={() => updateDocument.mutate({ document_id: documentId, private: false })}>
                  Publish
                </Button>
              )
            }
          >
            Only you can see this Document. Publishing shares its discussion too.
          </Notice>
        )}
        <div className="grid grid-cols-1 gap-1">
          <TitleEditor
            value={document.title}
            onSave={isEditable ? (title) => updateDocument.mutateAsync({ document_id: documentId, title }) : undefined}
          />
          <p className="text-[13px] text-muted">
            Edited by {document.updated_by_name} · <RelativeTime value={document.updated_at} />
          </p>
        </div>
        <TextEditor
          isTall
          name="text"
          draftKey={`document:${documentId}`}
          value={document.content}
          mutation={updateContent}
          onSave={
            isEditable
              ? (content) =>
                  updateContent.mutateAsync({ document_id: documentId, content, expected_revision: revision })
              : undefined
          }
        />
      </article>
      {document.visibility !== "private" && lifecycle !== "trashed" && (
        <Slot name="document.discussion" document={document} />
      )}
    </>
  );
}

export function DocumentPage() {
  const { id } = useParams<{ id: string }>();
  const { buildPath } = useWorkspace();
  const query = useRead("GET W/documents/{document_id}", { document_id: id }, { live: ["documents", "projects"] });
  const document = query.error?.status === 404 ? undefined : query.data;
  const project = useRead("GET W/projects/{project}", document?.project_id ? { project: document.project_id } : null, {
    live: ["projects"],
  }).data;
  const parent = project
    ? { label: project.name, href: buildPath(`/projects/${project.key}?view=documents`) }
    : { label: "Documents", href: buildPath("/documents") };
  return (
    <Page
      title={document?.title ?? "Document"}
      parent={parent}
      actions={document && <DocumentActions document={document} />}
    >
      <QueryView query={query}>{(document) => <DocumentBody key={document.id} document={document} />}</QueryView>
    </Page>
  );
}
