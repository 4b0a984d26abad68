import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ReasoningFilter } from "../../../shared/server/models/reasoning.ts";

function getVisibleText(chunks, startsInReasoning = false) {
  const filter = new ReasoningFilter(startsInReasoning);
  return chunks.map((chunk) => filter.push(chunk)).join("") + filter.end();
}

const listSplits = (text) =>
  [...Array(text.length + 1).keys()].map((index) => [text.slice(0, index), text.slice(index)]);

test.each([
  ["<think>SECRET</think>Hi", "Hi"],
  ["\n<thinking>a < b, `SECRET</thinking>\n\nHi", "\nHi"],
  ["One <think>SECRET</think>two <think>SECRET</think>three", "One [reasoning omitted]two [reasoning omitted]three"],
  ["Hi<think>SECRET, never closed", "Hi[reasoning omitted]"],
  ["Hi <think> SECRET </think> there", "Hi [reasoning omitted] there"],
  ["Hi\n<think>\nSECRET, never closed", "Hi\n[reasoning omitted]"],
  ["<think> SECRET, never closed", "[reasoning omitted]"],
  ["Wrap the steps in a <reasoning> tag. Then answer.", "Wrap the steps in a <reasoning> tag. Then answer."],
  ["Use <think>, <think> or <thought>", "Use <think>, <think> or <thought>"],
  ["Put it between <think> and </think>.", "Put it between <think> and </think>."],
  ["End it with </think>.", "End it with </think>."],
  ["A <reasoning> tag. <think>SECRET</think>Hi", "A <reasoning> tag. [reasoning omitted]Hi"],
  ["A <think> tag. <think>SECRET", "A <think> tag. [reasoning omitted]"],
  ["a < b, and <thin> stays, as does <thi", "a < b, and <thin> stays, as does <thi"],
  ["Write `<think>` and ``</think>`` so", "Write `<think>` and ``</think>`` so"],
  ["```\n<think>kept</think>\n```\n<think>SECRET</think>Hi", "```\n<think>kept</think>\n```\n[reasoning omitted]Hi"],
  ["A stray ` mark\n<think>SECRET</think>Hi", "A stray ` mark\n[reasoning omitted]Hi"],
])("%j gives the same output wherever it is split", (text, expected) => {
  for (const chunks of [...listSplits(text), [...text]]) expect(getVisibleText(chunks)).toBe(expected);
});

test("with only a closing tag, removes the text before it and preserves a quoted tag after it", () => {
  for (const chunks of listSplits("SECRET</think>Hi `</think>`"))
    expect(getVisibleText(chunks, true)).toBe("Hi `</think>`");
});

test.each([
  ["Hi <think> SECRET", "Hi [reasoning omitted]"],
  ["<think>SECRET", ""],
])("the unclosed block of the truncated reply %j is not released", (text, expected) => {
  const filter = new ReasoningFilter();
  expect(filter.push(text) + filter.end(false)).toBe(expected);
});

test("chunking never changes the output", () => {
  const chunkArbitrary = fc.constantFrom("<think>", "</think>", "<", "</", "think", ">", "`", "```", "\n", " ", "a");
  fc.assert(
    fc.property(fc.array(chunkArbitrary, { maxLength: 30 }), fc.boolean(), (chunks, startsInReasoning) => {
      const text = chunks.join("");
      expect(getVisibleText(chunks, startsInReasoning)).toBe(getVisibleText([text], startsInReasoning));
      expect(getVisibleText([...text], startsInReasoning)).toBe(getVisibleText([text], startsInReasoning));
    }),
    { seed: 19, numRuns: 500 },
  );
});
