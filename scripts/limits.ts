// Writes docs/limits.md from shared/api/*/limits.ts. With --check, fails if the page is out of date.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { DAY, HOUR, MINUTE, SECOND } from "../shared/utilities/time.ts";

type Limit = number | readonly number[] | Record<string, number>;

const PAGE_PATH = "docs/limits.md";

const INTRODUCTION = `# Limits

\`npm run limits\` writes this page from \`shared/api/*/limits.ts\`. Characters are UTF-16 units unless a note says otherwise.

| Exceeded limit | Response |
| --- | --- |
| Field length or nesting depth | 400, naming the field |
| Body size | 413, without reading the rest |
| Resource count | 409 \`limit_reached\` |
| Rate or open socket count | 429, with \`Retry-After\` |
`;

const headings: Record<string, string> = {
  requestLimits: "Requests and sockets",
  teamLimits: "Accounts, tokens and webhooks",
  discussLimits: "Discuss",
  workLimits: "Projects, Tasks and Documents",
  panelLimits: "Panels",
  itemLimits: "Item discussions",
  modelLimits: "Models",
  mcpLimits: "MCP",
  reminderLimits: "Reminders",
  ceremonyLimits: "Briefs",
  pushLimits: "Web Push",
  specialistLimits: "Specialists",
  voiceLimits: "Voice",
  fileLimits: "Files",
  backlogLimits: "Backlog import",
  exportLimits: "History and Workspace transfer",
};

function formatInLargestUnit(amount: number, units: Record<string, number>): string {
  const [unit, size = 1] = Object.entries(units).find(([, size]) => amount % size === 0) ?? [];
  return `${(amount / size).toLocaleString("en")} ${unit}`;
}

const formatDuration = (ms: number) => formatInLargestUnit(ms, { d: DAY, h: HOUR, min: MINUTE, s: SECOND, ms: 1 });

function formatLimit(name: string, limit: Limit): string {
  if (typeof limit !== "number") {
    const parts = Object.entries(limit);
    if (Array.isArray(limit)) return parts.map(([, part]) => formatLimit(name, part)).join(", ");
    if (name.endsWith("Rate"))
      return parts.map(([key, part]) => (key === "ms" ? formatDuration(part) : part)).join(" in ");
    return parts.map(([key, part]) => `${key}: ${formatLimit(key, part)}`).join(", ");
  }
  if (name.endsWith("Ms")) return formatDuration(limit);
  if (name.endsWith("Seconds")) return formatDuration(limit * SECOND);
  if (/bytes$/i.test(name)) return formatInLargestUnit(limit, { GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10, bytes: 1 });
  return limit.toLocaleString("en");
}

const sections = new Map<string, string>();
for (const file of globSync("shared/api/*/limits.ts")) {
  const groups: Record<string, Record<string, Limit>> = await import(pathToFileURL(file).href);
  for (const [, group = "", source = ""] of readFileSync(file, "utf8").matchAll(/const (\w+Limits) = \{(.*?)^\}/gms)) {
    if (!headings[group])
      throw new Error(`No heading for limit group "${group}". Add one to headings in scripts/limits.ts`);
    const rows = Object.entries(groups[group] ?? {}).map(([name, limit]) => {
      const [, note = ""] = new RegExp(String.raw`/\*\* (.*) \*/\s+${name}:`).exec(source) ?? [];
      return `| \`${name}\` | ${formatLimit(name, limit)} | ${note} |\n`;
    });
    sections.set(group, `\n## ${headings[group]}\n\n| Limit | Value | Note |\n| --- | --- | --- |\n${rows.join("")}`);
  }
}

const page =
  INTRODUCTION +
  Object.keys(headings)
    .map((group) => sections.get(group))
    .join("");
/** Removes whitespace and table rules, which a Markdown formatter may pad. */
const stripPadding = (text: string) => text.replace(/\s|-{3,}/g, "");

if (!process.argv.includes("--check")) writeFileSync(PAGE_PATH, page);
else if (stripPadding(readFileSync(PAGE_PATH, "utf8")) !== stripPadding(page)) {
  console.error(`${PAGE_PATH} is out of date. Run: npm run limits`);
  process.exitCode = 1;
}
