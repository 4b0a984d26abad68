import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fitPrompt } from "../../../shared/server/models/prompt.ts";
import { estimateTokens, estimateTotalTokens } from "../../../shared/server/models/tokens.ts";
import { createMemoryJournal, runAgentLoop } from "../../../shared/server/models/tool-loop.ts";

const config = { contextTokens: 16_000, maxOutputTokens: 4000 };
const question = { role: "user", text: "Why is the launch late?" };

const buildHistory = (lengths) =>
  lengths.map((length, index) => ({ role: index % 2 ? "assistant" : "user", text: "h".repeat(length) }));

const buildSteps = (resultLengthsByStep) =>
  resultLengthsByStep.map((lengths, stepIndex) => ({
    text: "",
    opaque: `signature ${stepIndex}`,
    calls: lengths.map((length, index) => ({
      id: `call_${stepIndex}_${index}`,
      name: "search",
      arguments: "{}",
      result: { text: "r".repeat(length) },
    })),
  }));

test("each request fits the window, and either extends the previous one or marks all earlier reasoning stale", () => {
  const historyLengths = fc.array(fc.nat(6000), { maxLength: 20 });
  const resultLengths = fc.array(fc.array(fc.nat(24_000), { minLength: 1, maxLength: 3 }), { maxLength: 7 });
  fc.assert(
    fc.property(historyLengths, resultLengths, (lengths, resultLengthsByStep) => {
      const prompt = { system: "Be brief.", history: buildHistory(lengths), question };
      const steps = buildSteps(resultLengthsByStep);
      let previousMessages = [];
      for (let stepCount = 0; stepCount <= steps.length; stepCount++) {
        const { system, messages, maxOutputTokens } = fitPrompt(config, prompt, steps.slice(0, stepCount));
        expect(estimateTokens(system) + estimateTotalTokens(messages) + maxOutputTokens).toBeLessThanOrEqual(16_000);
        expect(messages.filter(({ text }) => text === question.text)).toHaveLength(1);
        const callMessages = messages.filter(({ calls }) => calls);
        expect(callMessages).toHaveLength(stepCount);
        if (stepCount > 0 && callMessages.every(({ isReasoningStale }) => isReasoningStale)) previousMessages = [];
        expect(messages.slice(0, previousMessages.length)).toEqual(previousMessages);
        previousMessages = messages;
      }
    }),
    { seed: 16, numRuns: 200 },
  );
});

test("small results cause no compaction, and a large one displaces the history instead of being truncated", () => {
  const prompt = { history: buildHistory(Array(10).fill(2000)), question };
  const { messages } = fitPrompt(config, prompt, buildSteps(Array(10).fill([500])));
  expect(messages).toHaveLength(31);
  expect(messages.some(({ isReasoningStale }) => isReasoningStale)).toBe(false);

  const compactedMessages = fitPrompt(config, prompt, buildSteps([[20_000]])).messages;
  expect(compactedMessages.map(({ text }) => text.length)).toEqual([2000, 2000, question.text.length, 0, 20_000]);
});

test.each([
  ["the same prompt keeps", "Be brief.", false],
  ["another prompt drops", "Be thorough.", true],
])("a loop resumed with %s the earlier reasoning", async (_, resumedSystem, isReasoningStale) => {
  const requests = [];
  const replies = [
    { text: "", calls: [{ id: "a", name: "ask", arguments: "{}" }], opaque: "signature" },
    { text: "Done", calls: [], finish: "stop" },
  ];
  const model = { config, stream: async (request) => replies[requests.push(request) - 1] };
  const loop = { model, journal: createMemoryJournal(), signal: new AbortController().signal, maxSteps: 3 };
  const runLoop = (system, toolResult) =>
    runAgentLoop({ ...loop, prompt: { system, history: [], question }, callTool: async () => toolResult });
  expect(await runLoop("Be brief.", "waiting")).toEqual({ state: "waiting" });
  await runLoop(resumedSystem, { text: "Yes" });
  expect(requests[1].messages[1]).toMatchObject({ opaque: "signature", isReasoningStale });
});
