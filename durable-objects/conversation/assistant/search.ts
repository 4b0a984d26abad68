import { z } from "zod";
import type { EntityReference } from "../../../shared/api/discuss/parts.ts";
import type { SearchResult } from "../../../shared/api/search/schemas.ts";
import { escapeMarkdown } from "../../../shared/utilities/text.ts";
import { defineTool } from "../tool.ts";
import { buildListOutcome, formatBulletList } from "./formatting.ts";
import { executeWorkspaceOperation } from "./workspace.ts";

export function toSearchHitEntity({
  resource_type,
  resource_id,
  task_id,
  title,
  locator,
  revision,
}: SearchResult): EntityReference {
  if (resource_type === "comment") return { kind: "task", entity_id: task_id ?? resource_id, label: title, locator };
  return {
    kind: resource_type === "person" ? "user" : resource_type,
    entity_id: resource_id,
    label: title,
    locator,
    revision,
  };
}

export function formatSearchHit({ resource_type, locator, title, snippet }: SearchResult): string {
  const prefix = {
    task: locator,
    comment: `Comment on ${locator}`,
    project: "Project",
    document: "Document",
    person: "Member",
  }[resource_type];
  return `${prefix} ${escapeMarkdown(title)}${snippet && snippet !== title ? `: ${escapeMarkdown(snippet)}` : ""}`;
}

export const searchTool = defineTool({
  name: "search",
  label: "Search work",
  description: "Search Tasks, Projects, Documents and comments by a few plain words.",
  effect: "read",
  input: z.object({
    q: z.string().min(2).max(200),
    resource_type: z.enum(["task", "project", "document", "comment"]).optional(),
    include_outcomes: z.boolean().optional().describe("Only if asked about a panel's outcome"),
  }),
  async run(turn, { input }) {
    const page = await executeWorkspaceOperation(turn, "search", { ...input, match: "any", limit: 10 });
    const results = page.items.map((hit) => ({
      type: hit.resource_type,
      id: hit.locator,
      title: hit.title,
      status: hit.status_label ?? undefined,
      snippet: hit.snippet,
    }));
    return {
      ...buildListOutcome(
        "result",
        page,
        formatBulletList(page.items.map(formatSearchHit)),
        `I found nothing for “${escapeMarkdown(input.q)}” in the work that you can see.`,
      ),
      result: { has_more: page.has_more, results },
      entities: page.items.map(toSearchHitEntity),
    };
  },
});
