import { setTimeout as sleep } from "node:timers/promises";

/** Calls an MCP tool with one request, as a connected client does. */
export async function callMcpTool(member, name, args) {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  const responseBody = await member.requestOk("POST /mcp", call, {
    headers: { Accept: "application/json, text/event-stream" },
  });
  const text = typeof responseBody === "string" ? responseBody : JSON.stringify(responseBody);
  if (!text.includes('"isError":false')) throw new Error(`${name} failed: ${text.slice(0, 300)}`);
}

export const openAndCloseSocket = async (member, path) => (await member.openSocket(path)).close();

/** Consumes `frames` until one ends a turn, and returns the finished message. */
export async function waitForTurnEnd({ frames }) {
  for (; ; await sleep(1)) {
    for (const frame of frames.splice(0)) {
      const finishedMessage = frame.events?.find(
        ({ message }) => message.run_state && message.state !== "pending",
      )?.message;
      if (finishedMessage?.run_state === "completed") return finishedMessage;
      if (finishedMessage || frame.type === "refused") throw new Error(`The turn failed: ${JSON.stringify(frame)}`);
    }
  }
}
