import { createContext, useContext } from "react";
import type { AccountSession } from "../../shared/api/accounts/schemas.ts";
import type { WorkspaceRole } from "../../shared/api/core/caller.ts";

export interface CurrentWorkspace {
  id: string;
  name: string;
  role: WorkspaceRole;
  /** Also the member's actor id. */
  membershipId: string;
  account: AccountSession["account"];
  /** Every Workspace that the account belongs to. */
  workspaces: AccountSession["workspaces"];
  /** Whether the member's role is `role` or higher. */
  hasRole(role: WorkspaceRole): boolean;
  /** `buildPath("/tasks")` returns `/w/{id}/tasks`. */
  buildPath(subpath: string): string;
}

export const CurrentWorkspaceContext = createContext<CurrentWorkspace | null>(null);

export function useWorkspace(): CurrentWorkspace {
  const workspace = useContext(CurrentWorkspaceContext);
  if (!workspace) throw new Error("useWorkspace() must be called inside a CurrentWorkspaceContext provider.");
  return workspace;
}
