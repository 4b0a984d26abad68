import { colloquyProtocol } from "../systems/colloquy.ts";
import { openViewer } from "./viewer.ts";

export async function inviteMembers(owner, count) {
  const members = [];
  while (members.length < count) members.push(await owner.invite());
  return members;
}

/** Opens a viewer on the member's conversation socket. */
export const openMemberViewer = (harness, { workspaceId, token }) =>
  openViewer(
    `${harness.url}/api/v1/workspaces/${workspaceId}/discuss/socket`,
    { Authorization: `Bearer ${token}` },
    colloquyProtocol,
  );
