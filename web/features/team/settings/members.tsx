import { UserMinus, UserPlus } from "lucide-react";
import { useState } from "react";
import type { WorkspaceRole } from "../../../../shared/api/core/caller.ts";
import type { MemberView } from "../../../../shared/api/team/schemas.ts";
import { usePages, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Avatar,
  Badge,
  Button,
  ConfirmDialog,
  IconButton,
  List,
  Page,
  QueryView,
  Row,
  Section,
  toast,
} from "../../../ui/index.ts";
import { InviteDialog, OpenInvitations } from "./invitations.tsx";
import { RoleSelect, roleLabels } from "./roles.tsx";

function MemberRow({ member }: { member: MemberView }) {
  const { membershipId, hasRole } = useWorkspace();
  const [isRemoving, setIsRemoving] = useState(false);
  const updateMember = useWrite("PATCH W/members/{membership_id}", { onError: toast.error });
  const removeMember = useWrite("DELETE W/members/{membership_id}");
  const { id: membership_id, name, email, role, external_id } = member;
  const isCurrentMember = membership_id === membershipId;
  return (
    <Row
      leading={<Avatar name={name} />}
      title={isCurrentMember ? `${name} (you)` : name}
      description={external_id === null ? email : `From a service account, as ${external_id}`}
    >
      {hasRole("admin") && hasRole(role) && !isCurrentMember ? (
        <span className="flex items-center gap-1">
          <RoleSelect
            aria-label={`Role of ${name}`}
            className="w-28"
            maxRole={external_id === null ? "owner" : "member"}
            value={updateMember.isPending ? updateMember.variables.role : role}
            onChange={({ target }) => updateMember.mutate({ membership_id, role: target.value as WorkspaceRole })}
          />
          <IconButton size="sm" icon={UserMinus} label={`Remove ${name}`} onClick={() => setIsRemoving(true)} />
        </span>
      ) : (
        <Badge>{roleLabels[role]}</Badge>
      )}
      {isRemoving && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          confirmLabel="Remove and erase"
          onConfirm={() => removeMember.mutateAsync({ membership_id })}
          onClose={() => setIsRemoving(false)}
        >
          Their tokens end, and their Discuss history, notes, reminders and files are erased for good. Their Tasks,
          Documents and comments stay.
        </ConfirmDialog>
      )}
    </Row>
  );
}

export function MembersPage() {
  const isAdmin = useWorkspace().hasRole("admin");
  const members = usePages("GET W/members", { kind: "person" });
  const [isInviting, setIsInviting] = useState(false);
  const inviteButton = (
    <Button variant="primary" size="sm" icon={UserPlus} onClick={() => setIsInviting(true)}>
      Invite
    </Button>
  );
  return (
    <Page title="Members" actions={isAdmin && inviteButton}>
      <Section title="People" description="Each has a private Discuss conversation, which no admin can read.">
        <QueryView query={members}>
          {(items) => (
            <List label="Members">
              {items.map((member) => (
                <MemberRow key={member.id} member={member} />
              ))}
            </List>
          )}
        </QueryView>
      </Section>
      {isAdmin && <OpenInvitations />}
      {isInviting && <InviteDialog onClose={() => setIsInviting(false)} />}
    </Page>
  );
}
