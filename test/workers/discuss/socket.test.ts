import { expect, test } from "vitest";
import { listMessages, sendAndWaitForResponse, sendMessage, waitUntilFinished } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getSocketEvents } from "../support/socket-frames.ts";

const getStreamedText = (socket) =>
  socket.frames
    .filter(({ type }) => type === "text")
    .reduce((text, frame) => text.slice(0, frame.offset) + frame.text, "");
const waitForReplyFrame = async (socket, key) => {
  const findReplyFrame = () => socket.frames.findLast((frame) => frame.idempotency_key === key);
  await expect.poll(findReplyFrame).toBeDefined();
  return findReplyFrame();
};

test("two viewers receive the pending message, its text, then its final event, with the same id as in history", async () => {
  const member = await createTeam();
  const model = await setUpScriptedModel(member, [{ chunks: ["One ", "two ", "three"], holdAfter: 2 }]);
  const viewers = [await member.openSocket("W/discuss/socket"), await member.openSocket("W/discuss/socket")];
  viewers[0].send({ type: "send", idempotency_key: "from-a-socket", body: { content: "count" } });
  const { type, turn } = await waitForReplyFrame(viewers[0], "from-a-socket");
  expect(type).toBe("accepted");
  for (const viewer of viewers) await expect.poll(() => getStreamedText(viewer)).toBe("One two ");
  await model.release();
  const finalMessage = await waitUntilFinished(member, turn.response);
  for (const viewer of viewers) {
    await expect.poll(() => getSocketEvents(viewer).at(-1).message).toEqual(finalMessage);
    const frameOrder = viewer.frames.flatMap((frame) =>
      frame.type === "text" ? "text" : (frame.events ?? []).map(({ message }) => `${message.role} ${message.state}`),
    );
    expect([...new Set(frameOrder)]).toEqual(["user final", "assistant pending", "text", "assistant final"]);
  }
});

test("a viewer that connects mid-response receives the partial text from offset 0, and the model is called once", async () => {
  const member = await createTeam();
  const model = await setUpScriptedModel(member, [{ chunks: [..."123456"], holdAfter: 3 }]);
  const disconnectingViewer = await member.openSocket("W/discuss/socket");
  const { response } = await sendMessage(member, "count");
  await expect.poll(() => getStreamedText(disconnectingViewer)).toBe("123");
  disconnectingViewer.close();
  const page = await member.requestOk("GET W/discuss/messages");
  expect(page.messages.at(-1).run_state).toBe("running");
  const lateViewer = await member.openSocket(`W/discuss/socket?after=${page.event_cursor}`);
  await expect
    .poll(() => lateViewer.frames)
    .toEqual([
      { type: "events", events: [], cursor: page.event_cursor, has_more: false },
      { type: "text", message_id: response.id, offset: 0, text: "123" },
    ]);
  await model.release();
  await expect.poll(() => getSocketEvents(lateViewer).at(-1)?.message.content).toBe("123456");
  expect(await model.getRequests()).toHaveLength(1);
});

test("G8: paginated catch-up over a socket or HTTP produces the same transcript as history", async () => {
  const member = await createTeam();
  for (let index = 0; index < 39; index++) await sendMessage(member, "/memories");
  await sendAndWaitForResponse(member, "/memories");
  const buildTranscript = (events) =>
    [...new Map(events.map(({ message }) => [message.id, message])).values()].sort((a, b) => a.sequence - b.sequence);
  const pages = [{ cursor: 0, has_more: true, events: [] }];
  while (pages.at(-1).has_more)
    pages.push(await member.requestOk("GET W/discuss/events", { after: pages.at(-1).cursor }));
  expect(pages.length).toBeGreaterThan(2);
  const history = await listMessages(member);
  expect(buildTranscript(pages.flatMap((page) => page.events))).toEqual(history);
  const socket = await member.openSocket("W/discuss/socket?after=0");
  await expect.poll(() => socket.frames.at(-1)?.has_more).toBe(false);
  expect(buildTranscript(getSocketEvents(socket))).toEqual(history);
});

test("a socket send has the same validation as an HTTP send, and shares its idempotency keys", async () => {
  const member = await createTeam();
  const socket = await member.openSocket("W/discuss/socket");
  const turn = await sendMessage(member, "hello", {}, "shared-key");
  const sendFrame = (idempotencyKey, body) => {
    socket.frames.length = 0;
    socket.send({ type: "send", idempotency_key: idempotencyKey, body });
    return waitForReplyFrame(socket, idempotencyKey);
  };
  expect((await sendFrame("shared-key", { content: "hello" })).turn).toMatchObject({
    replayed: true,
    user: { id: turn.user.id },
  });
  expect(await sendFrame("shared-key", { content: "other" })).toMatchObject({ type: "refused", status: 409 });
  expect(await sendFrame("too-long", { content: "a".repeat(8001) })).toMatchObject({ type: "refused", status: 400 });
  await member.requestOk("PUT W/billing", { plan: "team", credits: 0 });
  expect(await sendFrame("no-credit", { content: "hi" })).toMatchObject({
    status: 402,
    error: { code: "discuss_credits_exhausted" },
  });
  socket.send("not json");
  expect(await waitForReplyFrame(socket, null)).toMatchObject({ type: "refused", status: 400 });
  socket.send("ping");
  await expect.poll(() => socket.frames).toContain("pong");
});

test("G2: sends that arrive together are stored in order", async () => {
  const member = await createTeam();
  const socket = await member.openSocket("W/discuss/socket");
  const texts = Array.from({ length: 20 }, (_, index) => `note ${index}`);
  for (const content of texts) socket.send({ type: "send", idempotency_key: content, body: { content } });
  await waitForReplyFrame(socket, texts.at(-1));
  expect((await listMessages(member)).filter(({ role }) => role === "user").map(({ content }) => content)).toEqual(
    texts,
  );
});
