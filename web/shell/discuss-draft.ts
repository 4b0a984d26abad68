import { useLocation } from "wouter";
import type { EntityKind } from "../../shared/api/discuss/parts.ts";
import type { SendBody, SendPart } from "../../shared/api/discuss/schemas.ts";
import { readDraft, writeDraft } from "../ui/drafts.ts";
import { useWorkspace } from "./session.ts";

/** The unsent Discuss message. Each `label` is shown as a removable chip. */
export interface DiscussDraft {
  text: string;
  references: { kind: EntityKind; id: string; label: string }[];
  attachmentIds: string[];
  context?: { label: string; value: NonNullable<SendBody["context"]> };
  pins: { label: string; part: SendPart }[];
}

export const emptyDiscussDraft: DiscussDraft = { text: "", references: [], attachmentIds: [], pins: [] };

export const buildDiscussDraftKey = (membershipId: string) => `discuss:${membershipId}`;

interface AskDiscussOptions {
  /** The chip's label, such as "ASG-1" or "Evidence · Version 2". */
  label?: string;
  context?: SendBody["context"];
  part?: SendPart;
  /** Appended to the existing draft text. */
  text?: string;
}

/** Returns a function that adds context, a part or text to the draft and opens Discuss. It sends no message. */
export function useAskDiscuss() {
  const workspace = useWorkspace();
  const [, navigate] = useLocation();
  return ({ label = "This page", context, part, text }: AskDiscussOptions) => {
    const key = buildDiscussDraftKey(workspace.membershipId);
    const draft = readDraft(key, emptyDiscussDraft);
    writeDraft(key, {
      ...draft,
      text: [draft.text, text].filter(Boolean).join("\n"),
      context: context ? { label, value: context } : draft.context,
      pins: part ? [...draft.pins.filter((pin) => pin.part.type !== part.type), { label, part }] : draft.pins,
    } satisfies DiscussDraft);
    navigate(workspace.buildPath("/discuss"));
  };
}
