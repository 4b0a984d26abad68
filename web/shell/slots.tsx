import { type ComponentType, createElement, Fragment, type ReactNode } from "react";
import type { ApprovalReview } from "../../shared/api/discuss/parts.ts";
import { ErrorBoundary } from "./boundary.tsx";
import { useFeatures } from "./feature.ts";

type NoProps = Record<never, never>;

export interface ComposerHandle {
  text: string;
  /** Appends `text` to the draft without sending it. */
  appendText(text: string): void;
  attachmentIds: string[];
  setAttachmentIds(update: string[] | ((currentIds: string[]) => string[])): void;
  /** Disables Send while `isBusy` is true, such as during an upload. */
  setBusy(isBusy: boolean): void;
  /** Subscribes `listener` to files selected through "Attach files". Returns an unsubscribe function. */
  onFiles(listener: (files: File[]) => void): () => void;
}

/** Extension points where a feature renders inside another feature's page, mapped to their props. */
export interface Slots {
  /** Mounted while a Workspace is open. For components that run effects and render nothing. */
  background: NoProps;
  /** Rendered below the main navigation. Use `NavGroup` and `NavLink`. */
  sidebar: NoProps;
  /** Rendered above the Settings link. */
  "sidebar.footer": NoProps;
  /**
   * Replaces the Task's default timeline. The component merges `entries` with its own by time. `composer` posts a Task
   * comment.
   */
  "task.timeline": {
    task: { id: string; code: string; project_id: string };
    entries: { id: string; at: string; node: ReactNode }[];
    composer: ReactNode;
  };
  "document.discussion": { document: { id: string; project_id: string | null } };
  "discuss.header": NoProps;
  /** Rendered below the starter prompts of an empty conversation. */
  "discuss.welcome": NoProps;
  /** Rendered above the composer's text area. */
  "composer.tray": ComposerHandle;
  /** Rendered before the Send button. */
  "composer.buttons": ComposerHandle;
  /** The diff card inside an approval. Approve submits the last version passed to `onChange`. */
  "approval.proposal": {
    proposal: NonNullable<ApprovalReview["proposal"]>;
    editable: boolean;
    onChange(proposal: NonNullable<ApprovalReview["proposal"]>): void;
    /**
     * Reports whether the card shows that version with no edit in flight. Approve is disabled until `isReady` is true.
     */
    onReady(isReady: boolean): void;
  };
}

/** Renders every component registered for the slot `name`, or `fallback` if there is none. */
export function Slot<Name extends keyof Slots>(slotProps: { name: Name; fallback?: ReactNode } & Slots[Name]) {
  const { name, fallback, ...props } = slotProps;
  const components = useFeatures().flatMap((feature) => (feature.slots?.[name] as ComponentType | undefined) ?? []);
  if (components.length === 0) return fallback;
  const elements = components.map((component) =>
    createElement(ErrorBoundary, null, createElement(component, props as object)),
  );
  return createElement(Fragment, null, ...elements);
}
