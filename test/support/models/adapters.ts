import { buildModelConfig } from "../../../shared/server/models/config.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { encryptText } from "../../../shared/server/platform/crypto.ts";
import { createModelScript } from "../model.ts";
import { createFakeAiBinding } from "./workers-ai.ts";

export const TEST_API_KEY = "a-key-for-tests";

/**
 * Connects the adapter for `kind` to a script. `requestReply` resolves to the reply and the `textDeltas` that it
 * streamed.
 */
export async function createScriptedModel(
  kind,
  replies,
  { config = {}, options = {}, baseUrl = undefined, scriptOptions = {} } = {},
) {
  const script = await createModelScript(replies, {
    ...(kind === "workers-ai" && { dialect: kind }),
    ...scriptOptions,
  });
  const env = { COLLOQUY_SECRET: "secret", AI: createFakeAiBinding(script.baseUrl) };
  const provider = { id: "aip_1", kind, defaultModel: "scripted", baseUrl: baseUrl ?? script.baseUrl, config };
  const connect = () => connectModel(env, buildModelConfig(provider, encryptText(env, TEST_API_KEY)), options);
  const textDeltas = [];
  async function requestReply(request = {}) {
    textDeltas.length = 0;
    const defaults = { messages: [{ role: "user", text: "Hi" }], signal: new AbortController().signal };
    return { ...(await connect().stream({ ...defaults, ...request }, (delta) => textDeltas.push(delta))), textDeltas };
  }
  return {
    ...script,
    requestReply,
    textDeltas,
    getRequestJson: async (index = 0) => JSON.stringify((await script.getRequests())[index]),
  };
}

export const sampleTools = [
  { name: "task_get", description: "Read a Task", parameters: { type: "object", properties: { task: {} } } },
];

/** Returns the messages up to `reply`, followed by a result for each of its tool calls. */
export const buildToolResultMessages = (reply) => [
  { role: "user", text: "Hi" },
  { role: "assistant", text: reply.text, calls: reply.calls, opaque: reply.opaque },
  ...reply.calls.map(({ id, name }, index) => ({ role: "tool", callId: id, name, text: `Result ${index}` })),
];
