import { parseRealtimeCursor } from "../../../shared/server/platform/realtime-cursor.ts";
import { openObjectSocket } from "../../auth/sockets.ts";
import { defineEdgeHandlers } from "../../context.ts";
import { receiveGitHubEvent } from "./github.ts";

export const workHandlers = defineEdgeHandlers({
  "github_webhook.receive": receiveGitHubEvent,
  "realtime.socket"(context, { cursor }) {
    const { env, caller } = context;
    const after = cursor === undefined ? undefined : parseRealtimeCursor(env, caller, cursor);
    return openObjectSocket(context, "WORKSPACE", caller.workspaceId, { after });
  },
});
