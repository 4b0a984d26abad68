import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { VoiceTranscript } from "../../../web/features/voice/transcript.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Returns the request built from `utterances`, with an assistant reply after each. */
async function buildRequest(...utterances) {
  const transcript = new VoiceTranscript();
  for (const utterance of utterances) {
    for (const delta of utterance.split(/(?= )/)) transcript.appendDelta(delta);
    transcript.endUtterance();
  }
  const request = transcript.takeRequest();
  await vi.runAllTimersAsync();
  return request;
}

it("sends a single utterance verbatim, without its confirmation", async () => {
  expect(await buildRequest("Comment on ASG-1: shipped")).toBe("Comment on ASG-1: shipped");
  expect(await buildRequest("Comment on ASG-1: shipped", " Yes, please.")).toBe("Comment on ASG-1: shipped");
  expect(await buildRequest("Yes")).toBe("Yes");
});

it("never sends a retracted request as a direct request", async () => {
  expect(await buildRequest("Comment on ASG-1: shipped", "No", "What is due?")).toBe(
    "I said, in this order:\n- Comment on ASG-1: shipped\n- No\n- What is due?",
  );
});
