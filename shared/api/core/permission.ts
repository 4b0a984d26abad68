import { type AccessGrant, type AccessScope, type Caller, hasRole, type WorkspaceRole } from "./caller.ts";
import type { Operation } from "./define-operation.ts";
import { createForbiddenError, RequestError } from "./errors.ts";

const satisfyingScopes: Record<AccessScope, AccessScope[]> = {
  "assign:read": ["assign:read", "assign:write", "assign:admin"],
  "assign:write": ["assign:write", "assign:admin"],
  "assign:admin": ["assign:admin"],
  "assign:discuss": ["assign:discuss"],
};

export const hasScope = (grant: AccessGrant, scope: AccessScope) =>
  grant.scopes.some((grantedScope) => satisfyingScopes[scope].includes(grantedScope));

const isActionAllowed = (grant: AccessGrant, action: string | undefined) =>
  grant.actions?.some(
    (grantedAction) =>
      grantedAction === "*" || grantedAction === action || grantedAction === `${action?.split(":")[0]}:*`,
  ) ?? true;

export const getRequiredRole = (operation: Operation): WorkspaceRole =>
  operation.role ?? (operation.effect === "read" ? "viewer" : "member");

export function getRequiredScope(operation: Operation): NonNullable<Operation["scope"]> {
  if (operation.scope) return operation.scope;
  if (hasRole(getRequiredRole(operation), "admin")) return "assign:admin";
  return operation.effect === "read" ? "assign:read" : "assign:write";
}

/**
 * Returns the error with which the credential or surface of `caller` rejects `operation`, or undefined if it is
 * allowed.
 */
export function findGrantError(name: string, operation: Operation, caller: Caller): RequestError | undefined {
  const { grant, surface } = caller;
  const scope = getRequiredScope(operation);
  const createScopeError = (reason: string) => new RequestError("insufficient_scope", `This credential ${reason}.`);
  if ((surface === "mcp" && !operation.mcp) || (surface === "assistant" && !operation.assistant)) {
    return createForbiddenError(`${name} is not available to ${surface === "mcp" ? "MCP clients" : "assistants"}.`);
  }
  if (scope === "session")
    return caller.credential.kind === "session" ? undefined : createScopeError("is not a browser session");
  if (scope !== "any" && !hasScope(grant, scope)) return createScopeError(`lacks the scope ${scope}`);
  if (grant.projectIds && !operation.withinProjects) return createScopeError("is limited to certain Projects");
  if (scope !== "any" && !isActionAllowed(grant, operation.action))
    return createScopeError(`lacks the action ${operation.action ?? name}`);
  if (grant.operations && !grant.operations.includes(name)) return createScopeError(`may not use ${name}`);
  return undefined;
}

export function requireGrant(name: string, operation: Operation, caller: Caller): void {
  const error = findGrantError(name, operation, caller);
  if (error) throw error;
}

export function requireRole(actualRole: WorkspaceRole, requiredRole: WorkspaceRole): void {
  if (!hasRole(actualRole, requiredRole))
    throw createForbiddenError(`This needs the ${requiredRole} role or higher; yours is ${actualRole}.`);
}
