import { executeOperation } from "../../../shared/server/platform/execute-operation.ts";
import { getConversationObjectName, getConversationStub } from "../../../shared/server/platform/object-stubs.ts";
import { runAgUiAgent } from "../../ag-ui/run.ts";
import { openObjectSocket } from "../../auth/sockets.ts";
import { defineEdgeHandlers } from "../../context.ts";

export const discussHandlers = defineEdgeHandlers({
  async "discuss.availability"({ env, caller }) {
    const [entitlement, hasHistory] = await Promise.all([
      executeOperation(env, caller, "discuss.access", {}),
      getConversationStub(env, caller).hasHistory(null),
    ]);
    const reason = entitlement.reason === "plan_required" && hasHistory ? "entitlement_ended" : entitlement.reason;
    return {
      ...entitlement,
      feature: "discuss",
      access: reason === "entitled" ? "full" : hasHistory ? "read_only" : "preview",
      reason,
      history_present: hasHistory,
      minimum_plan_key: "personal",
      minimum_plan_label: "Personal",
    };
  },

  "discuss.socket": (context, { after }) =>
    openObjectSocket(context, "CONVERSATION", getConversationObjectName(context.caller), { after }),

  "discuss.push_subscription.create": ({ env, caller, publicUrl }, subscription) =>
    getConversationStub(env, caller).subscribeToPush({
      subscription,
      credential: caller.credential,
      contact: publicUrl,
    }),

  "discuss.ag_ui.run": runAgUiAgent,
});
