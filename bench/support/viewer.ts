import { once } from "node:events";
import { WebSocket } from "ws";
import { EXPECTED_ANSWER } from "./fake-model.ts";

const TURN_TIMEOUT_MS = 120_000;

/**
 * Opens a WebSocket client that runs turns. `protocol.buildFrame(text)` returns the frame to send.
 * `protocol.parseFrame(frame, previousText)` returns `{text, done}` for a frame that updates the answer.
 */
export async function openViewer(url, headers, protocol) {
  const socket = new WebSocket(url.replace(/^http/, "ws"), { headers });
  let onFrame = null;
  const viewer = {
    bytes: 0,
    close: () => socket.terminate(),
    startTurn: (text) => socket.send(protocol.buildFrame(text)),
    /**
     * Sends `text` and waits for the complete answer. Resolves with the milliseconds until the first text, or rejects
     * if `isExpectedAnswer` returns false.
     */
    runTurn: (
      text,
      { send = (frame) => socket.send(frame), isExpectedAnswer = (answer) => answer.trim() === EXPECTED_ANSWER } = {},
    ) =>
      new Promise((resolve, reject) => {
        const timeoutId = setTimeout(
          () => reject(new Error(`The turn did not finish within ${TURN_TIMEOUT_MS} ms`)),
          TURN_TIMEOUT_MS,
        );
        const frame = protocol.buildFrame(text);
        const startedAt = performance.now();
        let firstTextMs = null;
        let answer = "";
        onFrame = (data) => {
          const update = protocol.parseFrame(JSON.parse(data), answer);
          answer = update?.text ?? answer;
          if (answer) firstTextMs ??= performance.now() - startedAt;
          if (!update?.done) return;
          onFrame = null;
          clearTimeout(timeoutId);
          if (isExpectedAnswer(answer)) resolve(firstTextMs);
          else reject(new Error(`Unexpected answer: ${answer.slice(0, 200)}`));
        };
        Promise.resolve(send(frame)).catch(reject);
      }),
  };
  socket.on("message", (data) => {
    viewer.bytes += data.length;
    onFrame?.(data);
  });
  await once(socket, "open");
  socket.on("error", () => {});
  return viewer;
}

/** Generates `messageCount` alternating user and assistant messages of typical length. */
export const generateHistory = (messageCount) =>
  Array.from({ length: messageCount }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content:
      index % 2
        ? `Answer ${index}: ${EXPECTED_ANSWER.slice(0, 400)}`
        : `Question ${index}: what is the state of the launch?`,
  }));
