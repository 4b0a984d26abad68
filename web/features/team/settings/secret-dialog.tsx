import type { ReactNode } from "react";
import { Button, CopyField, Dialog } from "../../../ui/index.ts";

interface SecretDialogProps {
  /** Also the field's label. */
  title: string;
  value: string;
  onClose(): void;
  children: ReactNode;
}

/** Displays a secret value, such as a token or an invitation link, for copying. */
export function SecretDialog({ title, value, onClose, children }: SecretDialogProps) {
  return (
    <Dialog title={title} description={children} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4">
        <CopyField label={title} value={value} />
        <Button variant="primary" className="justify-self-end" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
