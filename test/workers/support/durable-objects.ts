import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";

export const getMemberConversationStub = ({ workspaceId, membershipId }) =>
  env.CONVERSATION.getByName(`${workspaceId}/${membershipId}`);

/** Calls `callback` with the SQL storage of the member's Workspace object, and returns its result. */
export const runWorkspaceSql = ({ workspaceId }, callback) =>
  runInDurableObject(env.WORKSPACE.getByName(workspaceId), (_, { storage }) => callback(storage.sql));
