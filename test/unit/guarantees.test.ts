import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const readText = (path) => readFileSync(path, "utf8");

test("every guarantee is cited by a test against the real runtime, and no test cites one that does not exist", () => {
  const guaranteeIds = readText("docs/guarantees.md").match(/(?<=^\| )G\d+(?= +\|)/gm);
  const testPaths = globSync("test/**/*.test.ts").filter((path) => !/^test.(simulation|unit)/.test(path));
  const citations = testPaths.flatMap((path) => readText(path).match(/(?<=["`])G\d+(,? G\d+)*(?=:)/g) ?? []);
  expect(new Set(citations.flatMap((citation) => citation.split(/,? /)))).toEqual(new Set(guaranteeIds));
});
