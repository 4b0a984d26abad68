import { useState } from "react";
import { type ContextCapsulePart, filterPartsByType } from "../../../../shared/api/discuss/parts.ts";
import type { DiscussMessage, SendBody } from "../../../../shared/api/discuss/schemas.ts";
import { buildDiscussDraftKey, type DiscussDraft, emptyDiscussDraft } from "../../../shell/discuss-draft.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { readDraft, writeDraft } from "../../../ui/drafts.ts";
import { Button, Notice, toast } from "../../../ui/index.ts";
import { toDraftPin } from "../parts/pins.ts";
import { focusComposer, useDiscuss } from "../state.ts";

/**
 * Returns a function that fills the composer only if it is empty. Does not subscribe to the draft, so typing causes no
 * re-render.
 */
export function useRestoreDraft() {
  const key = buildDiscussDraftKey(useWorkspace().membershipId);
  return (draft: DiscussDraft): boolean => {
    const currentDraft = readDraft(key, emptyDiscussDraft);
    const isEmpty = currentDraft.text.trim() === "" && currentDraft.attachmentIds.length === 0;
    if (isEmpty) writeDraft(key, draft);
    else toast.error("Send or clear what is in the composer first.");
    focusComposer();
    return isEmpty;
  };
}

function toDraftContext({ surface, entities }: ContextCapsulePart): DiscussDraft["context"] {
  const visibleEntities = entities.filter((entity) => "label" in entity);
  const refs = visibleEntities.map(({ kind, entity_id }) => ({ kind, id: entity_id }));
  const project = refs.find(({ kind }) => kind === "project");
  const otherRefs = refs.filter((ref) => ref !== project);
  const selection = surface === "selection" ? { selected_entities: otherRefs } : { active_entity: otherRefs[0] };
  const value = { surface, project, ...selection } as NonNullable<SendBody["context"]>;
  return visibleEntities.length > 0
    ? { label: visibleEntities.map(({ label }) => label).join(", "), value }
    : undefined;
}

function toDraft({ content, parts }: DiscussMessage): DiscussDraft {
  const [capsule] = filterPartsByType(parts, "context_capsule");
  const files = parts.flatMap((part) => (part.type === "attachments" ? (part.files as { id: string }[]) : []));
  return {
    text: content,
    attachmentIds: files.map(({ id }) => id),
    context: capsule && toDraftContext(capsule),
    references: filterPartsByType(parts, "entity_references")
      .flatMap((part) => part.references)
      .map(({ kind, entity_id, label }) => ({ kind, id: entity_id, label })),
    pins: parts.flatMap((part) => toDraftPin(part) ?? []),
  };
}

const stateDescriptions = {
  pending: "is still running",
  final: "was completed",
  failed: "failed",
  cancelled: "was stopped",
};

function describeFailure(message: DiscussMessage): string {
  if (message.state === "cancelled") return "Stopped.";
  const [failure] = filterPartsByType(message.parts, "response_failure");
  const failureMessage = failure?.schema === "assign.discuss.response_failure.v1" && failure.message;
  return failureMessage || "This response did not finish. Check its status before you retry.";
}

/** Shown under a stopped or failed answer. Neither button sends a message. */
export function UnfinishedAnswerNotice({ message, canSend }: { message: DiscussMessage; canSend: boolean }) {
  const conversation = useDiscuss();
  const restoreDraft = useRestoreDraft();
  const [statusText, setStatusText] = useState("");
  const requestId = message.parent_message_id;
  const hasReceipts = filterPartsByType(message.parts, "operation_receipts").some((part) => part.receipts.length > 0);

  async function checkStatus() {
    const storedMessage = await conversation.fetchMessage(message.id);
    const receipts = filterPartsByType(storedMessage.parts, "operation_receipts").flatMap((part) => part.receipts);
    setStatusText(
      `This response ${stateDescriptions[storedMessage.state]}. ${receipts.length > 0 ? "Its receipts show what it changed." : "It has no receipt for any change."}`,
    );
  }

  /** Follows `parent_message_id` to the original request, since a response to a decision is not its direct child. */
  async function fetchRootRequest(id: string): Promise<DiscussMessage> {
    const parentMessage = await conversation.fetchMessage(id);
    return parentMessage.parent_message_id ? fetchRootRequest(parentMessage.parent_message_id) : parentMessage;
  }

  const actions = (
    <>
      {message.state === "failed" && (
        <Button size="sm" onClick={() => checkStatus().catch(toast.error)}>
          Check status
        </Button>
      )}
      {canSend && requestId && (
        <Button size="sm" onClick={() => fetchRootRequest(requestId).then(toDraft).then(restoreDraft, toast.error)}>
          Restore retry draft
        </Button>
      )}
    </>
  );
  return (
    <Notice tone={message.state === "failed" ? "warning" : "neutral"} action={actions}>
      {describeFailure(message)} {hasReceipts && "Changes already made stay, so check the receipts before you retry."}
      {statusText && <p className="mt-1">{statusText}</p>}
    </Notice>
  );
}
