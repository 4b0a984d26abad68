import { expect } from "vitest";
import { listMessages } from "../../support/discuss.ts";

/** Posts a turn and returns the HTTP response. Unlike `sendMessage`, it does not throw on an error status. */
export const postTurnRequest = (member, body, key = crypto.randomUUID()) =>
  member.request("POST W/discuss/turns", body, { key });

export const searchHistory = (member, searchText, params = {}) =>
  member.requestOk("GET W/discuss/messages/search", { q: searchText, ...params });

export const listMessagesByKind = async (member, kind) =>
  (await listMessages(member)).filter((message) => message.kind === kind);

export async function waitForMessagesOfKind(member, kind, count = 1) {
  await expect.poll(async () => (await listMessagesByKind(member, kind)).length).toBe(count);
  return listMessagesByKind(member, kind);
}
