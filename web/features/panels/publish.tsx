import { useState } from "react";
import type { PanelRun } from "../../../shared/api/panels/schemas.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { Button, Dialog, Form } from "../../ui/index.ts";
import { ProjectField } from "./components.tsx";

export function PublishButton({ run }: { run: PanelRun }) {
  const [isDialogOpen, setIsDialogOpen] = useState(false);
  const closeDialog = () => setIsDialogOpen(false);
  const publishRun = useWrite("POST /api/v1/discussions/runs/{run_id}/publish", { onSuccess: closeDialog });
  return (
    <>
      <Button size="sm" onClick={() => setIsDialogOpen(true)}>
        Publish
      </Button>
      {isDialogOpen && (
        <Dialog
          title="Publish this run?"
          description="The Project will see its topic, turns and outcome. This cannot be undone."
          onClose={closeDialog}
        >
          <Form<"project_id">
            submitLabel="Publish"
            mutation={publishRun}
            onCancel={closeDialog}
            onSubmit={({ project_id }) => publishRun.mutate({ run_id: run.id, project_id })}
          >
            {run.project_id === null && <ProjectField />}
          </Form>
        </Dialog>
      )}
    </>
  );
}
