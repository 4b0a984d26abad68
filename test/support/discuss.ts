import { expect } from "vitest";

/** Sends a message and returns the accepted turn without waiting for the response. */
export const sendMessage = (member, content, extraFields = {}, key = crypto.randomUUID()) =>
  member.requestOk("POST W/discuss/turns", { content, ...extraFields }, { key });

export const fetchMessage = (member, { id }) => member.requestOk(`GET W/discuss/messages/${id}`);

/** Waits until `message` is no longer pending, and returns its final state. */
export async function waitUntilFinished(member, message) {
  await expect.poll(async () => (await fetchMessage(member, message)).state).not.toBe("pending");
  return fetchMessage(member, message);
}

/** Sends a message and returns its finished response. */
export const sendAndWaitForResponse = async (member, content, extraFields = {}) =>
  waitUntilFinished(member, (await sendMessage(member, content, extraFields)).response);

export const filterPartsByType = (message, type) => message.parts.filter((part) => part.type === type);

export const findPart = (message, type) => filterPartsByType(message, type)[0];

export const getMessageReceipts = (message) => findPart(message, "operation_receipts")?.receipts ?? [];

/** Posts a decision on an `interaction` part, and returns the HTTP response. */
export const postDecision = (member, { id, revision }, decision, extraFields = {}, key = crypto.randomUUID()) =>
  member.request(
    `POST W/discuss/interactions/${id}/decision`,
    { expected_revision: revision, decision, ...extraFields },
    { key },
  );

/** Decides a response's first open question or approval, and returns the finished response that follows. */
export async function submitDecisionAndWait(member, message, decision, extraFields = {}) {
  const openInteraction = filterPartsByType(message, "interaction").find((part) => part.state === "open");
  if (!openInteraction) throw new Error(`The message has no open interaction: ${JSON.stringify(message)}`);
  const { status, body } = await postDecision(member, openInteraction, decision, extraFields);
  expect(status, JSON.stringify(body)).toBe(202);
  return waitUntilFinished(member, body.turn.response);
}

export const listMessages = async (member) =>
  (await member.requestOk("GET W/discuss/messages", { limit: 100 })).messages;
