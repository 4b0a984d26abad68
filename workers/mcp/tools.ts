import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Caller, hasRole, type WorkspaceRole } from "../../shared/api/core/caller.ts";
import { type Operation, toToolName } from "../../shared/api/core/define-operation.ts";
import { createInvalidRequestError, createNotFoundError } from "../../shared/api/core/errors.ts";
import { findGrantError, getRequiredRole } from "../../shared/api/core/permission.ts";
import { type OperationName, operationEntries } from "../../shared/api/operations.ts";
import { logInfo } from "../../shared/server/platform/log.ts";
import type { EdgeContext } from "../context.ts";
import { buildErrorBody, toRequestError } from "../http/errors.ts";

interface McpTool {
  name: OperationName;
  operation: Operation;
  definition: Tool;
}

const idempotencyKeyProperty = {
  type: "string",
  description: "Any new unique text. Send the same one again only to retry this very call",
};

function buildInputSchema({ input, effect, needsKey, family }: Operation): Tool["inputSchema"] {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const keyPropertyName = family === "capability" ? "idempotencyKey" : "idempotency_key";
  // The credential already identifies the Workspace.
  const requiredFields = (schema.required ?? []).filter((field) => field !== "workspace_id");
  return {
    ...schema,
    type: "object",
    properties: { ...schema.properties, ...(effect === "write" && { [keyPropertyName]: idempotencyKeyProperty }) },
    required: needsKey ? [...requiredFields, keyPropertyName] : requiredFields,
  } as Tool["inputSchema"];
}

function toMcpTool([name, operation]: [OperationName, Operation]): McpTool {
  const { mcp, summary, effect, destructive, needsKey } = operation;
  const definition = {
    name: typeof mcp === "string" ? mcp : toToolName(name),
    description: summary,
    inputSchema: buildInputSchema(operation),
    annotations: {
      readOnlyHint: effect === "read",
      destructiveHint: destructive === true,
      idempotentHint: effect === "read" || needsKey === true,
      openWorldHint: false,
    },
  };
  return { name, operation, definition };
}

const tools = operationEntries.filter(([, operation]) => operation.mcp).map(toMcpTool);

export const findMcpTool = (name: string) => tools.find((tool) => tool.definition.name === name);

/** An operation that the Workspace does not own requires a role only if it declares one. */
const getMinimumRole = (operation: Operation) =>
  operation.owner === "workspace" ? getRequiredRole(operation) : (operation.role ?? "viewer");

export const listMcpTools = (caller: Caller, role: WorkspaceRole): Tool[] =>
  tools
    .filter(
      ({ name, operation }) => !findGrantError(name, operation, caller) && hasRole(role, getMinimumRole(operation)),
    )
    .map((tool) => tool.definition);

function toCallToolResult(value: unknown, isError: boolean): CallToolResult {
  const structuredContent = Array.isArray(value) ? { items: value } : ((value ?? {}) as Record<string, unknown>);
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent, isError };
}

function runToolOperation(
  context: EdgeContext,
  caller: Caller,
  { name, operation }: McpTool,
  toolArguments: Record<string, unknown>,
) {
  const { idempotency_key, idempotencyKey, workspace_id = caller.workspaceId, ...args } = toolArguments;
  const key = idempotency_key ?? idempotencyKey;
  if (key !== undefined && typeof key !== "string")
    throw createInvalidRequestError("The idempotency key must be text.");
  if (workspace_id !== caller.workspaceId) throw createNotFoundError("The Workspace");
  return context.runAsCaller(
    caller,
    name,
    "workspace_id" in operation.input.shape ? { ...args, workspace_id } : args,
    key,
  );
}

/**
 * Returns a `RequestError` as a tool result, not a protocol error, so that the model can read it and correct its call.
 */
export async function handleMcpToolCall(
  context: EdgeContext,
  caller: Caller,
  tool: McpTool,
  toolArguments: Record<string, unknown>,
): Promise<CallToolResult> {
  const { requestId } = context;
  const logFields = { request_id: requestId, operation: tool.name };
  try {
    const value = await runToolOperation(context, caller, tool, toolArguments);
    logInfo("mcp.call", logFields);
    return toCallToolResult(value, false);
  } catch (error) {
    const requestError = toRequestError(error, requestId);
    logInfo("mcp.call", { ...logFields, refused: requestError.code });
    return toCallToolResult(buildErrorBody(requestError, tool.operation.family, requestId), true);
  }
}
