import { useWrite } from "../../../shared/client/react/index.ts";
import { ConfirmDialog, toast } from "../../ui/index.ts";

export function RemoveSamplesDialog({ onClose }: { onClose(): void }) {
  const removeSamples = useWrite("DELETE W/sample-data", { onSuccess: () => toast("Removed the sample data") });
  return (
    <ConfirmDialog
      title="Remove the sample data?"
      confirmLabel="Remove"
      onConfirm={() => removeSamples.mutateAsync({})}
      onClose={onClose}
    >
      The sample Tasks and Documents are deleted for good. Anything that your team has added stays.
    </ConfirmDialog>
  );
}
