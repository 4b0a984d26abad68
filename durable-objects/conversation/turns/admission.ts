import { createAssistantCaller } from "../../../shared/api/core/caller.ts";
import type { AdmissionRequest } from "../../../shared/api/discuss/rpc.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import type { ConversationActor } from "../context.ts";
import { listReplayedEntities } from "./prompt/store.ts";

/** Requests a new admission from the Workspace, for work that starts outside a client request. */
export function requestBackgroundAdmission(conversation: ConversationActor, body: AdmissionRequest["body"]) {
  const { env, workspaceId, membershipId } = conversation;
  return getWorkspaceStub(env, workspaceId).admitTurn({
    caller: createAssistantCaller(workspaceId, membershipId),
    body,
    checkPins: false,
    replayedEntities: listReplayedEntities(conversation),
  });
}
