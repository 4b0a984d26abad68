import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { rootDirectory } from "../../../bin/build.ts";
import { docPages } from "./pages.ts";

const links = docPages.flatMap(({ name, links }) =>
  links
    .filter((link) => !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = link.split("#");
      return { from: name, to: path ? join(dirname(name), path) : name, anchor };
    }),
);

test("every relative link resolves to a file, and its anchor to a heading", () => {
  const isResolvable = ({ to, anchor }) =>
    anchor ? docPages.find(({ name }) => name === to)?.anchors.includes(anchor) : existsSync(join(rootDirectory, to));
  expect(links.filter((link) => !isResolvable(link))).toEqual([]);
});

test("the README links to every page", () => {
  const linkedPages = new Set(links.filter(({ from }) => from === "README.md").map(({ to }) => to));
  expect(docPages.map(({ name }) => name).filter((name) => !linkedPages.has(name))).toEqual(["README.md"]);
});
