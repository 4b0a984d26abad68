import type { ComponentProps } from "react";
import { type WorkspaceRole, workspaceRoles } from "../../../../shared/api/core/caller.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { Select } from "../../../ui/index.ts";

export const roleLabels: Record<WorkspaceRole, string> = {
  viewer: "Viewer",
  member: "Member",
  admin: "Admin",
  owner: "Owner",
};

export const ROLE_HINT = "Viewers read, members change work, and admins also manage people and settings.";

/** Lists roles up to the lower of `maxRole` and the current member's role. */
export function RoleSelect({ maxRole = "owner", ...props }: ComponentProps<"select"> & { maxRole?: WorkspaceRole }) {
  const { hasRole } = useWorkspace();
  const assignableRoles = workspaceRoles.slice(0, workspaceRoles.indexOf(maxRole) + 1).filter(hasRole);
  return (
    <Select {...props}>
      {assignableRoles.map((role) => (
        <option key={role} value={role}>
          {roleLabels[role]}
        </option>
      ))}
    </Select>
  );
}
