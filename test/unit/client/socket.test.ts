import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { openReconnectingSocket } from "../../../shared/client/socket.ts";

test("a focus event skips the backoff delay, but does not replace a handshake in progress", async () => {
  const window = new EventTarget();
  vi.stubGlobal("addEventListener", window.addEventListener.bind(window));
  const upgrades = [];
  const server = createServer().on("upgrade", (...upgrade) => upgrades.push(upgrade));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const statuses = [];
  const url = `ws://127.0.0.1:${server.address().port}`;
  const socket = openReconnectingSocket(async () => url, false, {
    onFrame() {},
    onStatus: statuses.push.bind(statuses),
  });
  onTestFinished(() => {
    socket.close();
    server.close();
    vi.unstubAllGlobals();
  });

  await expect.poll(() => upgrades.length).toBe(1);
  upgrades[0][1].destroy();
  await expect.poll(() => statuses).toEqual(["reconnecting"]);
  window.dispatchEvent(new Event("focus"));
  await expect.poll(() => upgrades.length).toBe(2);

  window.dispatchEvent(new Event("focus"));
  new WebSocketServer({ noServer: true }).handleUpgrade(...upgrades[1], () => {});
  await expect.poll(() => statuses, { timeout: 5000 }).toEqual(["reconnecting", "open"]);
  expect(upgrades).toHaveLength(2);
});
