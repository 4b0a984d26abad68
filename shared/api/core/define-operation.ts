import type { z } from "zod";
import type { AccessScope, WorkspaceRole } from "./caller.ts";

export type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** `W` stands for `/api/v1/workspaces/{workspace_id}`. */
export type RoutePattern = `${HttpMethod} ${"W" | "/"}${string}`;

/**
 * The definition of one API operation. Routes, MCP tools, the OpenAPI document and the client's types are all derived
 * from it.
 */
export interface Operation {
  /** Where the handler runs. Use `edge` for an operation that needs D1, R2, a stream or more than one object. */
  owner: "workspace" | "conversation" | "edge";
  summary: string;
  effect: "read" | "write";
  /** Path parameters, query and body, as one object. `If-Match` fills `expected_revision`. */
  input: z.ZodObject;
  output: z.ZodType;

  /** If there are several routes, the first is the documented one. */
  route?: RoutePattern | readonly [RoutePattern, ...RoutePattern[]];
  /** Default 200. */
  status?: 201 | 202 | 204;
  /** The format of error responses. Defaults to the Discuss format. */
  family?: "panels" | "capability";
  /** Whether a write requires an `Idempotency-Key`. A Workspace write honours one in either case. */
  needsKey?: true;
  /** The response contains a secret, so the copy stored for its `Idempotency-Key` is encrypted. */
  hasSecretResponse?: true;
  /**
   * The request body's media type if it is not JSON. The edge handler then reads the body, and `input` covers only the
   * path and query.
   */
  requestMediaType?: string;
  /** The response's media type if it is not JSON, or `websocket`. The edge handler then returns a `Response`. */
  responseMediaType?: string;
  maxBodyBytes?: number;
  /** Rewrites alternative field names in the input before schema validation. */
  normalizeInput?: (input: Record<string, unknown>) => Record<string, unknown>;

  /**
   * Exposes the operation as an MCP tool. True uses the operation's name with underscores; a string sets the tool name.
   */
  mcp?: true | string;
  /** Allows the assistant and Agents to call the operation. */
  assistant?: true;
  destructive?: true;

  /**
   * Defaults to `member`, a credential for one Workspace. `account` requires a signed-in user, regardless of their
   * Workspaces.
   */
  auth?: "none" | "account" | "member";
  /**
   * Defaults to the read or write scope according to `effect`, or to the admin scope if `role` is admin or higher.
   * `session` rejects all tokens; `any` accepts every token.
   */
  scope?: AccessScope | "session" | "any";
  /**
   * The minimum role. In the Workspace it defaults to viewer for reads and member for writes. Setting it for another
   * `owner` costs one call to the Workspace.
   */
  role?: WorkspaceRole;
  /** The action that a token restricted to actions must have. If it is unset, such tokens are rejected. */
  action?: string;
  /**
   * The handler enforces the caller's `projectIds`. If this is unset, credentials restricted to Projects are rejected.
   */
  withinProjects?: true;
}

export const defineOperations = <const Operations extends Record<string, Operation>>(operations: Operations) =>
  operations;

export const getOperationRoutes = (operation: Operation): readonly RoutePattern[] =>
  typeof operation.route === "string" ? [operation.route] : (operation.route ?? []);

export function splitRoute(route: RoutePattern): { method: HttpMethod; path: string } {
  const [method, path] = route.split(" ") as [HttpMethod, string];
  return { method, path: path.replace(/^W/, "/api/v1/workspaces/{workspace_id}") };
}

export const toToolName = (operationName: string) => operationName.replaceAll(".", "_");
