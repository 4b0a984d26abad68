import { env } from "cloudflare:workers";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createChatClient } from "../../support/items.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { callMcpTool, openAndCloseSocket, waitForTurnEnd } from "../../support/scale/surfaces.ts";
import { createTeam } from "../../support/team.ts";
import { putUploadContent, reserveUpload } from "../../support/uploads.ts";

/** RPC methods called by outbox jobs. No request waits for them, so they are not counted. */
const OUTBOX_METHODS = ["charge", "notify", "listItemMessageRecipients", "syncItemMessage"];

let steps = [];
let isSameTick = false;

/** Records a round trip to `target`. Round trips that start in the same tick run concurrently and count as one step. */
function recordRoundTrip(target) {
  if (isSameTick) steps.push(`${steps.pop()} + ${target}`);
  else steps.push(target);
  isSameTick = true;
  queueMicrotask(() => {
    isSameTick = false;
  });
}

function spyOnMethods(object, methods, replacement) {
  const prototype = Object.getPrototypeOf(object);
  for (const method of methods) {
    const originalMethod = prototype[method];
    vi.spyOn(prototype, method).mockImplementation(function (...args) {
      return replacement(() => originalMethod.apply(this, args), ...args);
    });
  }
}

function getObjectClassName(name) {
  const [, idPart] = name.split("/");
  if (!idPart) return "Workspace";
  return { mem: "Conversation", drn: "DiscussionRun" }[idPart.slice(0, 3)] ?? "ItemChat";
}

function trackRoundTrips() {
  const createRecorder = (target) => (callOriginal) => {
    recordRoundTrip(target);
    return callOriginal();
  };
  spyOnMethods(env.DIRECTORY.prepare("SELECT 1"), ["all", "raw", "run", "first"], createRecorder("D1"));
  spyOnMethods(env.DIRECTORY, ["batch"], createRecorder("D1"));
  spyOnMethods(env.FILES, ["get", "put", "head"], createRecorder("R2"));
  spyOnMethods(env.WORKSPACE, ["getByName"], (callOriginal, name) => ({
    fetch: (...args) => createRecorder(getObjectClassName(name))(() => callOriginal().fetch(...args)),
    call(methodName, input) {
      if (!OUTBOX_METHODS.includes(methodName)) recordRoundTrip(getObjectClassName(name));
      return callOriginal().call(methodName, input);
    },
  }));
}

const ref = { type: "tasks.task", id: "ASG-1" };
const createKeyOptions = () => ({ key: crypto.randomUUID() });
let member = null;
let fixture = null;

beforeAll(async () => {
  member = await createTeam({ sampleData: true });
  const { providerId } = await setUpScriptedModel(member, [{ text: "An answer.", repeat: true }]);
  const { id: projectId } = await member.requestOk("GET W/projects/ASG");
  const panel = { project_id: projectId, name: "Panel", ai_provider_id: providerId, participants: [{}] };
  const runs = `/api/v1/discussions/${(await member.requestOk("POST /api/v1/discussions", panel)).id}/runs`;
  fixture = {
    runs,
    run: await member.requestOk(`POST ${runs}`, { topic: "Kafka?" }),
    messageId: await createChatClient(member).postMessage(ref, "First"),
    upload: (await reserveUpload(member, "notes.txt", "Notes")).body,
    socket: await member.openSocket("W/discuss/socket"),
  };
  trackRoundTrips();
});
afterAll(() => vi.restoreAllMocks());

function sendOverSocket(content) {
  fixture.socket.send({ type: "send", idempotency_key: crypto.randomUUID(), body: { content } });
  return waitForTurnEnd(fixture.socket);
}

async function sendOverHttp(content) {
  await member.requestOk("POST W/discuss/turns", { content }, createKeyOptions());
  await waitForTurnEnd(fixture.socket);
}

// docs/performance.md lists the same table. Update both together.
test.each([
  ["a turn over the socket", "Workspace", () => sendOverSocket("How is it going?")],
  ["a turn over HTTP", "D1, Conversation, Workspace", () => sendOverHttp("How is it going?")],
  [
    "a direct request",
    "Workspace, Workspace",
    () =>
      sendOverSocket("Comment on ASG-1: Ready for review").then(({ content }) => expect(content).toContain("ASG-1")),
  ],
  ["a page of messages", "D1, Conversation", () => member.requestOk("GET W/discuss/messages")],
  ["availability", "D1, Workspace + Conversation", () => member.requestOk("GET W/discuss/availability")],
  ["opening the conversation's socket", "D1, Conversation, D1", () => openAndCloseSocket(member, "W/discuss/socket")],
  ["a list of Tasks", "D1, Workspace", () => member.requestOk("GET W/tasks")],
  ["the same in a browser", "D1, Workspace", () => member.session.requestOk("GET W/tasks")],
  ["the same over MCP", "D1, Workspace", () => callMcpTool(member, "task_list", {})],
  [
    "changing a Task",
    "D1, Workspace",
    () => member.requestOk("PATCH W/tasks/ASG-1", { title: "New" }, createKeyOptions()),
  ],
  ["a search", "D1, Workspace", () => member.requestOk("GET W/search?q=new")],
  ["the Inbox", "D1, Workspace", () => member.requestOk("GET W/inbox")],
  ["an item's thread", "D1, Workspace, ItemChat", () => member.requestOk("GET W/items/thread", ref)],
  [
    "posting to an item",
    "D1, Conversation, Workspace, ItemChat, Conversation",
    () => createChatClient(member).postMessage(ref, "Hi"),
  ],
  ["one item message", "D1, Workspace, ItemChat, Workspace", () => createChatClient(member).read(fixture.messageId)],
  ["a list of runs", "D1, Workspace, D1", () => member.requestOk(`GET ${fixture.runs}`)],
  ["one run", "D1, Workspace, DiscussionRun", () => member.requestOk(`GET /api/v1/discussions/runs/${fixture.run.id}`)],
  ["a file's bytes", "Conversation, R2, Conversation", () => putUploadContent(member, fixture.upload, "Notes")],
])("%s waits for: %s", async (_, expected, sendRequest) => {
  steps = [];
  await sendRequest();
  expect(steps.join(", ")).toBe(expected);
});
