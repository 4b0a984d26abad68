import { ShieldCheck } from "lucide-react";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { Button, EmptyState, List, Page, QueryView, RelativeTime, Row, Section, toast } from "../../ui/index.ts";

export function RememberedApprovalsPage() {
  const approvals = useRead("GET W/discuss/remembered-approvals", {}, { live: false });
  const revokeApproval = useWrite("DELETE W/discuss/remembered-approvals/{approval_id}", { onError: toast.error });
  const empty = (
    <EmptyState icon={ShieldCheck} title="Discuss asks every time">
      When you approve a change, you can choose to have that kind of change approved from then on.
    </EmptyState>
  );
  return (
    <Page title="Remembered approvals">
      <Section
        title="Changes that Discuss makes without asking"
        description="They apply to you alone, and each still leaves a receipt."
      >
        <QueryView query={approvals} empty={empty}>
          {({ items }) => (
            <List>
              {items.map(({ id, tool, label, created_at }) => (
                <Row
                  key={id}
                  title={label}
                  description={
                    <>
                      {tool.replace(/[._]/g, " ")} · <RelativeTime value={created_at} />
                    </>
                  }
                >
                  <Button size="sm" onClick={() => revokeApproval.mutate({ approval_id: id })}>
                    Ask again
                  </Button>
                </Row>
              ))}
            </List>
          )}
        </QueryView>
      </Section>
    </Page>
  );
}
