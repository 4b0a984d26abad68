import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { listMessages } from "../../support/discuss.ts";
import { listenOnLoopback } from "../../support/http.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

it("G7: delivers a reminder that came due during an outage exactly once, without an incoming request, and calls the webhook", async () => {
  const server = await startTestServer();
  const webhookPayloads = [];
  const receiver = createServer(async (request, response) => {
    webhookPayloads.push(await json(request));
    response.end();
  });
  onTestFinished(() => receiver.close().closeAllConnections());
  onTestFinished(() => server.stop());
  const receiverUrl = await listenOnLoopback(receiver);
  const member = await createRemoteTeam(server);
  await member.requestOk("POST W/webhooks", {
    url: `${receiverUrl}/`,
    events: ["reminder.due"],
  });

  const dueAt = Date.now() + 1500;
  const due_at = new Date(dueAt).toISOString();
  const { id } = await member.requestOk("POST W/discuss/reminders", { title: "Call Ana", due_at, timezone: "UTC" });
  await server.restart(() => new Promise((resolve) => setTimeout(resolve, dueAt - Date.now())));
  await expect
    .poll(() => webhookPayloads[0])
    .toMatchObject({ type: "reminder.due", data: { reminder_id: id, occurrence: 1 } });
  expect(JSON.stringify(webhookPayloads)).not.toContain("Call Ana");
  await server.restart();
  expect(await listMessages(member)).toMatchObject([{ kind: "reminder" }]);
});
