import { RequestError } from "../../shared/api/core/errors.ts";
import type { MemberEntitlement } from "../../shared/api/discuss/rpc.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";
import type { ConversationActor } from "./context.ts";

export const fetchEntitlement = ({ env, workspaceId, membershipId }: ConversationActor) =>
  getWorkspaceStub(env, workspaceId).getEntitlement({ membershipId });

export function requireEntitlement({ billingError }: MemberEntitlement): void {
  if (billingError) throw RequestError.from(billingError);
}
