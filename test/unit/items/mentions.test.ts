import * as fc from "fast-check";
import { expect, it } from "vitest";
import { findMentionedPeople } from "../../../shared/api/items/mentions.ts";
import { getRateLimitWaitMs } from "../../../shared/server/items/rate-limit.ts";

const people = ["Sam Lee", "Sam Leeson", "Ann", "Ann Marie", "Zoë O'Neil", "山田 太郎"].map((name) => ({ name }));

it.each([
  ["@Sam Lee, please", ["Sam Lee"]],
  ["(@sam leeson)", ["Sam Leeson"]],
  ["@Sam is two people", []],
  ["@Ann Marie and @Ann. And @Ann again", ["Ann Marie", "Ann"]],
  ["@Anna", []],
  ["**@Zoe\u0308**", ["Zoë O'Neil"]],
  ["@山田 太郎", ["山田 太郎"]],
  ["mail@ann.example https://example.test/@Ann \\@Ann @ Ann", []],
  ["`@Ann` and\n```\n@Sam Lee\n```", []],
])("finds the mentions in %j", (text, names) => {
  expect(findMentionedPeople(text, people).map((person) => person.name)).toEqual(names);
});

it("never admits more writes in a window than the rate allows, and returns the shortest wait", () => {
  const rate = { count: 3, ms: 100 };
  const property = fc.property(fc.array(fc.nat(60)), (gaps) => {
    const writeTimes = [];
    const countInWindow = (timeMs) => writeTimes.filter((time) => time > timeMs - rate.ms).length;
    let now = 0;
    for (const gap of gaps) {
      now += gap;
      const waitMs = getRateLimitWaitMs(rate, writeTimes, now);
      expect(countInWindow(now + waitMs)).toBeLessThan(rate.count);
      if (waitMs > 0) expect(countInWindow(now + waitMs - 1)).toBe(rate.count);
      else writeTimes.push(now);
    }
  });
  fc.assert(property, { seed: 5 });
});
