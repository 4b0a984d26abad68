import { createModelScript } from "../model.ts";

/** Creates a script whose `postRequest` sends `baseBody` with overrides to `path`, with no adapter in between. */
export async function createRawClient(path, baseBody, replies = [{ text: "Hi", repeat: true }], options = {}) {
  const script = await createModelScript(replies, options);
  async function postRequest(overrides = {}) {
    const response = await fetch(script.baseUrl + path, {
      method: "POST",
      headers: { "anthropic-version": "2023-06-01" },
      body: JSON.stringify({ ...baseBody, ...overrides }),
    });
    const text = await response.text();
    const events = text
      .matchAll(/^data: (\{.*)$/gm)
      .map(([, json]) => JSON.parse(json))
      .toArray();
    return { status: response.status, text, events };
  }
  return { ...script, postRequest };
}

/** Returns replies that make one tool call, with known reasoning and signature, and then answer every request. */
export const buildSignedCallReplies = () => [
  { reasoning: "Think", signature: "SIGNED", calls: [{ id: "call00001", name: "search" }] },
  { text: "Done", repeat: true },
];
