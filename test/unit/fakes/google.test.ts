import { expect, test } from "vitest";
import { buildSignedCallReplies, createRawClient } from "../../support/models/raw-requests.ts";

const user = { role: "user", parts: [{ text: "Hi" }] };
const buildCall = (thoughtSignature, id = undefined) => ({
  role: "model",
  parts: [{ functionCall: { id, name: "search", args: {} }, thoughtSignature }],
});
const buildResponse = (id = undefined) => ({
  role: "user",
  parts: [{ functionResponse: { id, name: "search", response: {} } }],
});
const buildTools = (...names) => [{ functionDeclarations: names.map((name) => ({ name })) }];
const ID = "call00001";

/** Returns a client whose model has issued the call `ID`. */
async function createClient() {
  const path = "/models/gemini-4-argon:streamGenerateContent";
  const client = await createRawClient(path, { contents: [user] }, buildSignedCallReplies(), { contextTokens: 1000 });
  await client.postRequest();
  return client;
}

test.each([
  [{ system: "Be brief" }, 'Unknown name "system"'],
  [{ contents: [{ role: "user", parts: [] }] }, "contents.0.parts"],
  [{ tools: buildTools("1st") }, "functionDeclarations.0.name"],
  [{ tools: buildTools("search", "search") }, "Duplicate function declaration"],
  [{ toolConfig: { functionCallingConfig: { mode: "NONE" } } }, "without function_declarations"],
  [{ generationConfig: { thinkingConfig: { thinkingBudget: 1024 } } }, "Thinking budget is not supported"],
  [{ contents: [buildCall("SIGNED", ID), buildResponse(ID)] }, "immediately after a user turn"],
  [{ contents: [user, buildCall("SIGNED", ID), user] }, "number of function response parts"],
  [{ contents: [user, buildCall(undefined, ID), buildResponse(ID)] }, "missing a thought_signature"],
  [{ contents: [user, buildCall("X", ID), buildResponse(ID)] }, "Corrupted thought signature"],
  [{ systemInstruction: { parts: [{ text: "A".repeat(4000) }] } }, "input token count"],
])("Gemini rejects invalid request %#", async (overrides, message) => {
  const { status, text } = await (await createClient()).postRequest(overrides);
  expect([status, JSON.parse(text).error]).toEqual([
    400,
    { code: 400, status: "INVALID_ARGUMENT", message: expect.stringContaining(message) },
  ]);
});

test.each([
  ["SIGNED", ID, ID, "Done"],
  ["skip_thought_signature_validator", undefined, undefined, "Done"],
  ["SIGNED", ID, undefined, ""],
  ["SIGNED", undefined, undefined, ""],
])("signature %s, call id %s and response id %s give the text %j", async (signature, callId, responseId, text) => {
  const { postRequest } = await createClient();
  const { events } = await postRequest({ contents: [user, buildCall(signature, callId), buildResponse(responseId)] });
  expect(events.flatMap(({ candidates }) => candidates[0].content.parts).at(-1)).toEqual({ text });
  expect(events.at(-1).candidates[0].finishReason).toBe("STOP");
});
