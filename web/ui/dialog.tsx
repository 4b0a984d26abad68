import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./button.tsx";
import { joinClasses } from "./classes.ts";
import { Notice } from "./states.tsx";

interface ModalProps {
  onClose(): void;
  className: string;
  children: ReactNode;
}

/** Traps focus and restores it on close. `children` must include a `ModalTitle`. */
export function Modal({ onClose, className, children }: ModalProps) {
  const [returnFocusElement] = useState(() => {
    // A menu item is unmounted before the dialog closes, so focus returns to the menu's button instead.
    const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    return menuButtonId ? document.getElementById(menuButtonId) : (document.activeElement as HTMLElement | null);
  });
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        {/* Radix's overlay injects a style element, which the Content-Security-Policy blocks. */}
        <div className="fixed inset-0 z-50 bg-scrim" />
        <Primitive.Content
          aria-describedby={undefined}
          className={joinClasses("fixed flex flex-col", className)}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (document.activeElement === document.body) returnFocusElement?.focus();
          }}
        >
          {children}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export const ModalTitle = Primitive.Title;

const sizeClasses = {
  md: "inset-x-3 top-[8dvh] mx-auto max-h-[84dvh] max-w-md",
  lg: "inset-x-3 top-[8dvh] mx-auto max-h-[84dvh] max-w-2xl",
  side: "inset-y-2 end-2 w-[min(26rem,100vw-1rem)]",
};

interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: keyof typeof sizeClasses;
  onClose(): void;
  children: ReactNode;
}

/** A modal dialog that is open while it is mounted: `{isEditing && <Dialog …>}`. */
export function Dialog({ title, description, size = "md", onClose, children }: DialogProps) {
  return (
    <Modal onClose={onClose} className={joinClasses("floating", sizeClasses[size])}>
      <div className="ps-5 pe-12 pt-4">
        <ModalTitle className="wrap-anywhere font-semibold text-base tracking-tight">{title}</ModalTitle>
        {description && <p className="mt-0.5 text-[13px] text-muted">{description}</p>}
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto px-5 pt-4 pb-5">{children}</div>
      <IconButton size="sm" icon={X} label="Close" className="absolute end-3 top-3.5" onClick={onClose} />
    </Modal>
  );
}

interface ConfirmDialogProps {
  title: string;
  /** The button's label, such as "Remove". */
  confirmLabel: string;
  /** The dialog closes when this resolves, and shows the error if it rejects. */
  onConfirm(): unknown;
  onClose(): void;
  children: ReactNode;
}

export function ConfirmDialog({ title, confirmLabel, onConfirm, onClose, children }: ConfirmDialogProps) {
  const [state, setState] = useState<"idle" | "busy" | Error>("idle");
  async function handleConfirm() {
    setState("busy");
    try {
      await onConfirm();
      onClose();
    } catch (error) {
      setState(error as Error);
    }
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="grid gap-4">
        <div className="text-muted">{children}</div>
        {state instanceof Error && <Notice tone="danger">{state.message}</Notice>}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" busy={state === "busy"} onClick={handleConfirm}>
            {confirmLabel}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
