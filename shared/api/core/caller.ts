/** Ordered from least to most privileged. */
export const workspaceRoles = ["viewer", "member", "admin", "owner"] as const;
export type WorkspaceRole = (typeof workspaceRoles)[number];

export const hasRole = (actualRole: WorkspaceRole, requiredRole: WorkspaceRole) =>
  workspaceRoles.indexOf(actualRole) >= workspaceRoles.indexOf(requiredRole);

/** `admin` includes `write`, and `write` includes `read`. `discuss` is independent of the others. */
export const accessScopes = ["assign:read", "assign:write", "assign:admin", "assign:discuss"] as const;
export type AccessScope = (typeof accessScopes)[number];

export type CallerSurface = "rest" | "mcp" | "assistant";

/** The subset of a member's permissions that a credential or an Agent has. An absent list imposes no restriction. */
export interface AccessGrant {
  scopes: AccessScope[];
  projectIds?: string[];
  /** Action strings such as `discussions:CreateDiscussionRun`, `discussions:*` or `*`. */
  actions?: string[];
  /** Operation names, and the qualified ids of other apps' Queries. */
  operations?: string[];
}

export interface Credential {
  id: string;
  /** `internal` is for work that Colloquy performs on a member's behalf, such as a turn or a brief. */
  kind: "session" | "token" | "oauth" | "internal";
  /** The token's or connected app's name. */
  name?: string;
  expiresAt?: number;
}

/** The identity behind a request. The edge authenticates it, and the owning object authorizes it. */
export interface Caller {
  workspaceId: string;
  /** The membership of a person or a service account. It is also their actor id. */
  membershipId: string;
  credential: Credential;
  grant: AccessGrant;
  surface: CallerSurface;
  /** The Agent that acts on the member's behalf, if any. */
  agent?: { id: string; name: string };
  /** Whether the credential belongs to the deployment's operator. */
  operator?: boolean;
}

export const discussAgent = { id: "agent_discuss", name: "Discuss agent" };

/**
 * Returns the caller for the member's assistant, which has the member's full permissions on work and none on settings.
 */
export function createAssistantCaller(workspaceId: string, membershipId: string): Caller {
  return {
    workspaceId,
    membershipId,
    credential: { id: "assistant", kind: "internal" },
    grant: { scopes: ["assign:write", "assign:discuss"] },
    surface: "assistant",
    agent: discussAgent,
  };
}
