import { UserPlus, X } from "lucide-react";
import type { Project, ProjectRole } from "../../../../shared/api/projects/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import {
  Avatar,
  Badge,
  Button,
  IconButton,
  List,
  Menu,
  MenuItem,
  QueryView,
  Row,
  Section,
  Select,
  SelectOptions,
  toast,
} from "../../../ui/index.ts";
import { useMembers } from "../queries.ts";

const roleLabels: Record<ProjectRole, string> = { manager: "Manager", contributor: "Contributor", viewer: "Viewer" };

export function ProjectMembers({ project: { id: projectId, access, visibility } }: { project: Project }) {
  const query = useRead("GET W/projects/{project}/members", { project: projectId }, { live: ["projects", "members"] });
  const setMemberRole = useWrite("PUT W/projects/{project}/members/{membership_id}", { onError: toast.error });
  const removeMember = useWrite("DELETE W/projects/{project}/members/{membership_id}", { onError: toast.error });
  const addableMembers = useMembers().data?.filter(
    ({ id }) => !query.data?.items.some((member) => member.membership_id === id),
  );
  const addMemberMenu = access === "manager" && !!addableMembers?.length && (
    <Menu
      trigger={
        <Button size="sm" icon={UserPlus}>
          Add member
        </Button>
      }
    >
      {addableMembers.map(({ id, name }) => (
        <MenuItem
          key={id}
          onSelect={() => setMemberRole.mutate({ project: projectId, membership_id: id, role: "contributor" })}
        >
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
  const description =
    visibility === "private"
      ? "Only these people and the Workspace's admins see this Project."
      : "Everyone else in the Workspace can contribute.";
  return (
    <Section title="Members" description={description} actions={addMemberMenu}>
      <QueryView query={query} empty={<p className="text-muted">Nobody has a role of their own here.</p>}>
        {({ items }) => (
          <List>
            {items.map(({ membership_id, name, role }) => (
              <Row key={membership_id} leading={<Avatar name={name} />} title={name}>
                {access === "manager" ? (
                  <div className="flex items-center gap-1">
                    <Select
                      aria-label={`Role of ${name}`}
                      value={role}
                      onChange={(event) =>
                        setMemberRole.mutate({
                          project: projectId,
                          membership_id,
                          role: event.target.value as ProjectRole,
                        })
                      }
                    >
                      <SelectOptions items={roleLabels} />
                    </Select>
                    <IconButton
                      size="sm"
                      icon={X}
                      label={`Remove ${name}`}
                      onClick={() => removeMember.mutate({ project: projectId, membership_id })}
                    />
                  </div>
                ) : (
                  <Badge>{roleLabels[role]}</Badge>
                )}
              </Row>
            ))}
          </List>
        )}
      </QueryView>
    </Section>
  );
}
