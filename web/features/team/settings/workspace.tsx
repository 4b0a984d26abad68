import { useState } from "react";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { Button, Card, ConfirmDialog, CopyField, Form, List, Page, Row, Section, toast } from "../../../ui/index.ts";
import { NameField } from "../fields.tsx";

export function WorkspacePage() {
  const { id, name, membershipId, hasRole } = useWorkspace();
  const [isLeaving, setIsLeaving] = useState(false);
  const renameWorkspace = useWrite("PATCH W", { onSuccess: () => toast("Workspace renamed") });
  const leaveWorkspace = useWrite("DELETE W/members/{membership_id}", { onSuccess: () => location.assign("/") });
  return (
    <Page title="General">
      <Section title="Workspace">
        <Card>
          <Form
            mutation={renameWorkspace}
            submitLabel={hasRole("admin") ? "Save" : undefined}
            onSubmit={(values: Record<"name", string>) => renameWorkspace.mutate(values)}
          >
            <NameField label="Name" defaultValue={name} disabled={!hasRole("admin")} />
          </Form>
        </Card>
      </Section>
      <Section title="Workspace id" description="API routes take it as workspace_id.">
        <CopyField label="Workspace id" value={id} />
      </Section>
      <List>
        <Row title="Leave this Workspace" description="Your Discuss history here is erased. Your work stays.">
          <Button size="sm" onClick={() => setIsLeaving(true)}>
            Leave
          </Button>
        </Row>
      </List>
      {isLeaving && (
        <ConfirmDialog
          title={`Leave ${name}?`}
          confirmLabel="Leave and erase"
          onConfirm={() => leaveWorkspace.mutateAsync({ membership_id: membershipId })}
          onClose={() => setIsLeaving(false)}
        >
          Your Discuss history, notes, reminders, files and tokens in this Workspace are erased for good. A new
          invitation does not bring them back.
        </ConfirmDialog>
      )}
    </Page>
  );
}
