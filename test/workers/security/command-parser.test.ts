import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createTeam } from "../../support/team.ts";
import { edgeCaseStrings } from "./support/invalid-input.ts";

const prefixArbitrary = fc.constantFrom(
  ...["", "Move ", "Move ASG-1 to ", "Set ", "Rename ", "Assign ", "Create a task called ", "/undo "],
  ...["Comment on ", 'Comment "', "Comment on ASG-1", "Comment on ASG-1: ", "Post on ASG-1: "],
  ...["Search for ", "What is ", "Show ", "Investigate ", "/remember ", "/forget ", "/panel ", "/search ", "Run the "],
  ...["/remind ", "Remind me in 99999999999 years to ", "Remind me on 31 December 9999 to "],
);

async function findFailedRequests(suffixArbitrary, numRuns) {
  const member = await createTeam({ sampleData: true });
  const failures = [];
  for (const [prefix, suffix] of await fc.sample(fc.tuple(prefixArbitrary, suffixArbitrary), {
    seed: 1,
    numRuns,
    unbiased: true,
  })) {
    const { state, parts } = await sendAndWaitForResponse(member, prefix + suffix);
    if (state !== "final") failures.push([prefix + suffix.slice(0, 20), parts]);
  }
  return failures;
}

describe("G13: a direct request is answered", () => {
  test("when it contains special characters", async () => {
    const validTexts = edgeCaseStrings.filter((text) => text.trim() && text.isWellFormed() && !text.includes("\0"));
    expect(await findFailedRequests(fc.constantFrom(...validTexts), 100)).toEqual([]);
  });

  // A regular expression with catastrophic backtracking would hang on one of these inputs.
  test("when it repeats a fragment of the parser's patterns and then fails to match", async () => {
    const units = [
      " ",
      "\n",
      " \n",
      '"',
      "'",
      "*",
      ".",
      ", ",
      "please ",
      "a to ",
      "1 ",
      "ASG-1 ",
      "ASG-1, ",
      " - ",
      '" on ',
      "@a ",
      "at 1 ",
    ];
    const lengths = fc.constantFrom(150, 550, 950, discussLimits.messageChars - 50, discussLimits.messageChars - 50);
    const repeatedTextArbitrary = fc
      .tuple(fc.constantFrom(...units), lengths)
      .map(([unit, length]) => `a${unit.repeat(length / unit.length)}§`);
    expect(await findFailedRequests(repeatedTextArbitrary, 150)).toEqual([]);
  });
});
