import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { rootDirectory } from "../../../bin/build.ts";

/** Converts `heading` to the anchor that GitHub generates for it. */
const toAnchor = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

function parsePage(name) {
  const tokens = new MarkdownIt().parse(readFileSync(join(rootDirectory, name), "utf8"), {});
  return {
    name,
    blocks: tokens
      .filter(({ type }) => type === "fence")
      .map(({ info, content }) => ({ language: info, code: content })),
    links: tokens
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []),
    anchors: tokens.flatMap(({ type }, index) => (type === "heading_open" ? toAnchor(tokens[index + 1].content) : [])),
  };
}

export const docPages = globSync(["*.md", "docs/*.md"], { cwd: rootDirectory }).sort().map(parsePage);
