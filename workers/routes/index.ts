import type { EdgeHandlers } from "../context.ts";
import { discussHandlers } from "./discuss/index.ts";
import { fileHandlers } from "./files/index.ts";
import { importExportHandlers } from "./import-export/index.ts";
import { itemsHandlers } from "./items/index.ts";
import { mcpHandlers } from "./mcp/index.ts";
import { modelsHandlers } from "./models/index.ts";
import { panelsHandlers } from "./panels/index.ts";
import { teamHandlers } from "./team/index.ts";
import { workHandlers } from "./work/index.ts";

export const edgeHandlers: EdgeHandlers = {
  "health.get": () => ({ status: "ok" }),
  "caller.get": ({ caller }) => ({ workspace_id: caller.workspaceId, membership_id: caller.membershipId }),
  ...teamHandlers,
  ...workHandlers,
  ...modelsHandlers,
  ...mcpHandlers,
  ...discussHandlers,
  ...panelsHandlers,
  ...itemsHandlers,
  ...fileHandlers,
  ...importExportHandlers,
};
