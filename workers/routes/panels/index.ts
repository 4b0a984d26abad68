import { executeOperation } from "../../../shared/server/platform/execute-operation.ts";
import { defineEdgeHandlers } from "../../context.ts";
import { generationHandlers } from "./generate.ts";
import { panelRunHandlers } from "./runs.ts";

export const panelsHandlers = defineEdgeHandlers({
  ...panelRunHandlers,
  ...generationHandlers,
  async "actor.create"({ env, caller, idempotencyKey, reply }, input) {
    const { actor, created: isCreated } = await executeOperation(env, caller, "actor.ensure", input, idempotencyKey);
    if (!isCreated) reply.status = 200;
    return actor;
  },
});
