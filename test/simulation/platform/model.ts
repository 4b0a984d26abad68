import { scheduleTimer, sleepVirtual } from "./clock.ts";
import { InjectedFault, recordEvent, shouldInjectFault, writeTrace } from "./faults.ts";
import { pickRandomItem, sampleInteger } from "./random.ts";

export const MODEL_URL = "https://model.test/v1";
export const MODEL_FAULTS = ["slow", "unreachable", "500", "429", "cut off", "stalled"];

const USAGE = { prompt_tokens: 1500, completion_tokens: 700 };

/**
 * Returns the requested tool calls if the last user message is `Call [{name, arguments}]`, and a short text answer
 * otherwise.
 */
function buildDeltas({ messages }) {
  const { role, content } = messages.at(-1);
  const callMatch = role === "user" && /^Call (\[.*\])$/m.exec(content);
  if (!callMatch) return ["Here ", "is ", `answer ${sampleInteger(1, 999)}.`].map((content) => ({ content }));
  const calls = JSON.parse(callMatch[1]).map(({ name, arguments: args }, index) => ({
    index,
    id: `call_${index}`,
    function: { name, arguments: JSON.stringify(args) },
  }));
  return [{ content: "One moment." }, { tool_calls: calls }];
}

const encodeEvent = (data) => Buffer.from(`data: ${JSON.stringify(data)}\n\n`);

/** Replaces the global `fetch`, so no request leaves the process. */
export async function fetchModel(url, { body, signal }) {
  if (!String(url).startsWith(MODEL_URL))
    throw new Error(`Unexpected fetch of ${url}; the simulation serves only ${MODEL_URL}`);
  // A discovery probe. Its result is cached across histories, so it must not draw random numbers.
  if (!body) return new Response(null, { status: 404 });
  writeTrace("model request");
  const fault = shouldInjectFault("model") ? pickRandomItem(MODEL_FAULTS) : undefined;
  if (fault) recordEvent(`model: ${fault}`);
  await sleepVirtual(sampleInteger(5, fault === "slow" ? 9000 : 80));
  signal.throwIfAborted();
  if (fault === "unreachable") throw new InjectedFault();
  if (Number(fault)) return Response.json({ error: { message: "Not now" } }, { status: Number(fault) });

  const deltas = buildDeltas(JSON.parse(body)).map((delta) => encodeEvent({ choices: [{ delta }] }));
  const finalChunks = [
    encodeEvent({ choices: [{ finish_reason: "stop" }], usage: USAGE }),
    Buffer.from("data: [DONE]\n\n"),
  ];
  const chunks =
    fault === "cut off" || fault === "stalled" ? deltas.slice(0, 1) : [...deltas, Buffer.concat(finalChunks)];
  const stream = new ReadableStream(
    {
      start(controller) {
        signal.addEventListener("abort", () => controller.error(signal.reason));
        const enqueueNextChunk = () => {
          if (!controller.desiredSize) return;
          if (chunks.length === 0) return fault === "stalled" || controller.close();
          controller.enqueue(chunks.shift());
          scheduleTimer(sampleInteger(1, 60), enqueueNextChunk);
        };
        enqueueNextChunk();
      },
    },
    { highWaterMark: 100 },
  );
  return new Response(stream, { headers: { "Content-Type": "text/event-stream" } });
}
