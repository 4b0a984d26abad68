import { createInvalidRequestError, requireRevision } from "../../../shared/api/core/errors.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import type { DocumentDraft } from "../../../shared/api/proposals/schemas.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { createPrivateStore, type VersionedRecord } from "../private-records/store.ts";
import { requireDocumentSize, requireEditableDocument, requireVisibleDocument } from "../work/documents/store.ts";
import { locateQuote } from "../work/passages.ts";

type DraftData = Omit<DocumentDraft, "schema" | "id" | "version" | "expires_at">;

export const documentDraftStore = createPrivateStore<DraftData>({
  kind: "document_patch",
  prefix: "dft",
  noun: "The draft",
});

const toDraftView = ({ id, version, expiresAt, data }: VersionedRecord<DraftData>): DocumentDraft => ({
  schema: "colloquy.document_patch.v1",
  id,
  version,
  ...data,
  expires_at: formatTimestamp(expiresAt),
});

function buildDraftContent(baseContent: string, { content, edits }: OperationInput<"document_patch.create">): string {
  if ((content === undefined) === (edits === undefined))
    throw createInvalidRequestError("Give either content or edits.");
  let text = content ?? baseContent;
  for (const [index, { find, replace }] of (edits ?? []).entries()) {
    const offset = locateQuote(text, find, `edits.${index}.find`);
    text = text.slice(0, offset) + replace + text.slice(offset + find.length);
  }
  requireDocumentSize(text);
  return text;
}

export const documentDraftFeature = defineWorkspaceFeature({
  handlers: {
    "document_patch.create"(context, input) {
      const document = requireEditableDocument(context, input.document_id);
      requireRevision("The Document", document.revision, input.base_revision);
      const previous =
        input.id === undefined
          ? undefined
          : documentDraftStore.requireCurrent(context, input.id, input.expected_version);
      if (previous && previous.data.document_id !== document.id)
        throw createInvalidRequestError("That draft is of another Document.");
      const data = {
        document_id: document.id,
        base_revision: document.revision,
        base_content: document.content,
        draft_content: buildDraftContent(document.content, input),
        actor_id: (context.caller.agent ?? context.member).id,
      };
      const draft = documentDraftStore.add(context, data, previous);
      return {
        ...toDraftView(draft),
        ...documentDraftStore.recordReceipt(context, draft, "create", `Drafted changes to “${document.title}”`),
      };
    },

    "document_patch.get"(context, { id, version }) {
      const draft = documentDraftStore.get(context, id, version);
      requireVisibleDocument(context, draft.data.document_id);
      return toDraftView(draft);
    },
  },
});
