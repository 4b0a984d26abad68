import { expect, test } from "vitest";
import { buildSignedCallReplies, createRawClient } from "../../support/models/raw-requests.ts";

const user = { role: "user", content: "Hi" };
const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SIGNED" };
const call = { type: "function_call", id: "fc_call00001", call_id: "call00001", name: "search", arguments: "{}" };
const output = { type: "function_call_output", call_id: "call00001", output: "None" };

test.each([
  [{ max_tokens: 99 }, 400, "Unknown parameter: 'max_tokens'"],
  [{ max_output_tokens: 15 }, 400, "Invalid 'max_output_tokens'"],
  [{ temperature: 0 }, 400, "'temperature' is not supported"],
  [{ reasoning: { effort: "minimal" } }, 400, "does not support 'minimal'"],
  [{ prompt_cache_key: "k".repeat(65) }, 400, "Invalid 'prompt_cache_key'"],
  [{ tools: [{ type: "function", name: "task.get" }] }, 400, "does not match pattern"],
  [
    { input: [user, { role: "assistant", content: [{ type: "input_text", text: "I" }] }] },
    400,
    "input.1.content.0.type",
  ],
  [{ input: [user, reasoning, call] }, 400, "No tool output found"],
  [{ input: [user, output] }, 400, "No tool call found"],
  [{ input: [user, call, output] }, 400, "without its required 'reasoning' item"],
  [{ input: [user, reasoning, user] }, 400, "without its required following item"],
  [{ input: [user, { ...reasoning, encrypted_content: "X" }, call, output] }, 400, "invalid_encrypted_content"],
  [{ input: [user, { ...reasoning, encrypted_content: null }, call, output] }, 404, "Items are not persisted"],
  [{ instructions: "A".repeat(4000) }, 400, "context_length_exceeded"],
])("GPT-5.6 rejects invalid request %#", async (overrides, status, message) => {
  const baseBody = { model: "gpt-5.6", store: false, input: [user] };
  const { postRequest } = await createRawClient("/responses", baseBody, buildSignedCallReplies(), {
    contextTokens: 1000,
  });
  await postRequest();
  expect(await postRequest(overrides)).toMatchObject({ status, text: expect.stringContaining(message) });
  expect((await postRequest({ input: [user, reasoning, call, output] })).status).toBe(200);
});
