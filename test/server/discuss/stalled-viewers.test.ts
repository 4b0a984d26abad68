import { expect, onTestFinished, test } from "vitest";
import { requestLimits } from "../../../shared/api/core/limits.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createHttpTransport, createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

test("G14: sockets that stop reading consume only their member's send budget, and the conversation stays usable", async () => {
  const server = await startTestServer();
  onTestFinished(server.stop);
  const member = await createRemoteTeam(server);
  const [turnCount, charsPerMessage] = [100, 8000];
  for (let count = 0; count < turnCount; count++) await sendAndWaitForResponse(member, "x".repeat(charsPerMessage));

  const stalledSockets = [];
  async function openStalledSocket() {
    const target = `/api/v1/workspaces/${member.workspaceId}/discuss/socket?after=0`;
    const pauseOnOpen = (socket) => socket.on("open", () => socket.pause());
    stalledSockets.push(
      await createHttpTransport(server.url).connect(target, { Authorization: `Bearer ${member.token}` }, pauseOnOpen),
    );
  }
  const openUntilRejected = async () => {
    while (stalledSockets.length < requestLimits.socketsPerMember) await openStalledSocket();
  };
  await expect(openUntilRejected()).rejects.toMatchObject({ status: 429 });
  expect(stalledSockets.length).toBeGreaterThan(10);
  expect(stalledSockets.length).toBeLessThanOrEqual(
    Math.ceil(requestLimits.socketChars / (turnCount * charsPerMessage)),
  );
  expect((await sendAndWaitForResponse(member, "/memories")).state).toBe("final");

  for (const socket of stalledSockets) socket.terminate();
  await expect
    .poll(() =>
      openStalledSocket().then(
        () => "open",
        () => "rejected",
      ),
    )
    .toBe("open");
  stalledSockets.at(-1).terminate();
});
