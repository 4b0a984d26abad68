import { useEffect, useMemo } from "react";
import { Redirect } from "wouter";
import type { AccountSession } from "../../shared/api/accounts/schemas.ts";
import { hasRole } from "../../shared/api/core/caller.ts";
import type { WorkspaceView } from "../../shared/api/team/schemas.ts";
import { useRead } from "../../shared/client/react/index.ts";
import { ButtonLink, CenteredPage, ErrorState } from "../ui/index.ts";
import { WorkspaceLayout } from "./layout.tsx";
import { type CurrentWorkspace, CurrentWorkspaceContext } from "./session.ts";

const LAST_WORKSPACE_KEY = "workspace";
const REVALIDATE_SESSION_EVENT = "colloquy:revalidate-session";

/** Makes `SessionGuard` refetch the session, to check that it and the membership still exist. */
export const revalidateSession = () => dispatchEvent(new Event(REVALIDATE_SESSION_EVENT));

function WorkspaceRoot({
  session,
  workspace: { id, name, me: membership },
}: {
  session: AccountSession;
  workspace: WorkspaceView;
}) {
  const workspace = useMemo<CurrentWorkspace>(
    () => ({
      id,
      name,
      role: membership.role,
      membershipId: membership.id,
      account: session.account,
      workspaces: session.workspaces,
      hasRole: (requiredRole) => hasRole(membership.role, requiredRole),
      buildPath: (subpath) => `/w/${id}${subpath}`,
    }),
    [id, name, membership, session],
  );
  useEffect(() => localStorage.setItem(LAST_WORKSPACE_KEY, id), [id]);
  return (
    <CurrentWorkspaceContext value={workspace}>
      <WorkspaceLayout />
    </CurrentWorkspaceContext>
  );
}

function getHomePath({ workspaces }: AccountSession): string {
  const defaultWorkspace =
    workspaces.find(({ id }) => id === localStorage.getItem(LAST_WORKSPACE_KEY)) ?? workspaces[0];
  return defaultWorkspace ? `/w/${defaultWorkspace.id}` : "/workspaces";
}

/**
 * Loads the session and renders the Workspace `workspaceId`. Redirects to sign-in on 401, and from "/" to the member's
 * last Workspace.
 */
export function SessionGuard({ workspaceId }: { workspaceId: string | undefined }) {
  const liveTopics = ["members", "workspace"];
  const session = useRead("GET /api/v1/session", {}, { live: liveTopics });
  const workspace = useRead("GET W", workspaceId ? {} : null, { live: liveTopics });

  const { refetch } = session;
  useEffect(() => {
    const refetchSession = () => refetch({ cancelRefetch: false });
    addEventListener(REVALIDATE_SESSION_EVENT, refetchSession);
    return () => removeEventListener(REVALIDATE_SESSION_EVENT, refetchSession);
  }, [refetch]);

  if (session.error?.status === 401) {
    const next = workspaceId ? `?next=${encodeURIComponent(location.pathname + location.search)}` : "";
    return <Redirect replace to={`/sign-in${next}`} />;
  }
  if (!session.data) return session.error && <ErrorState error={session.error} onRetry={refetch} />;
  if (location.pathname === "/") return <Redirect replace to={getHomePath(session.data)} />;
  if (!session.data.workspaces.some(({ id }) => id === workspaceId)) {
    return (
      <CenteredPage title="There is no page here" description="The link may be wrong, or you may not be a member.">
        <ButtonLink href="/" variant="primary">
          Go home
        </ButtonLink>
      </CenteredPage>
    );
  }
  if (!workspace.data) return workspace.error && <ErrorState error={workspace.error} onRetry={workspace.refetch} />;
  return <WorkspaceRoot session={session.data} workspace={workspace.data} />;
}
