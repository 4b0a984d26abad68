import { requireFound } from "../../../shared/api/core/errors.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import type { LookupCandidate, ReferenceOption, SearchResult } from "../../../shared/api/search/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { listActiveMembers } from "../access/members.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { suggestAgents } from "../models/agents.ts";
import { findVisibleDocument } from "../work/documents/store.ts";
import { findMembersByName, matchesWordPrefixes, toLookupResult, toMemberCandidate } from "../work/name-resolution.ts";
import {
  findStatusesByName,
  listProjectStatuses,
  listVisibleStatuses,
  toStatusCandidate,
} from "../work/projects/statuses.ts";
import { findProjectsByName, resolveProject, toProjectCandidate } from "../work/projects/store.ts";
import { findVisibleTask } from "../work/tasks/find.ts";
import { findReference } from "./references.ts";
import { type SearchFilter, searchTiers, searchWorkspace } from "./search.ts";
import { buildSearchTiers } from "./tiers.ts";

const toCandidate = ({ resource_id, title, locator, subtitle, status_label }: SearchResult): LookupCandidate => ({
  id: resource_id,
  label: title,
  locator,
  hint: [subtitle, status_label].filter(Boolean).join(" · "),
});

const searchCandidates = (
  context: WorkspaceContext,
  query: string,
  tiers: string[],
  filter: SearchFilter,
  limit: number,
) => searchTiers(context, query, tiers, filter, limit).map(({ result }) => toCandidate(result));

/**
 * Returns the entries whose title equals `query` or, if there are none, those whose title contains all of its words.
 */
function findByTitle(context: WorkspaceContext, query: string, filter: SearchFilter): LookupCandidate[] {
  const tiers = buildSearchTiers(context, query, true);
  const exactMatches = searchCandidates(context, query, tiers.slice(0, 1), filter, workLimits.candidates + 1);
  return exactMatches.length > 0
    ? exactMatches
    : searchCandidates(context, query, tiers.slice(1), filter, workLimits.candidates + 1);
}

function findCandidates(
  context: WorkspaceContext,
  { kind, query, project }: OperationInput<"lookup">,
): LookupCandidate[] {
  const projectId = project && resolveProject(context, project).id;
  switch (kind) {
    case "member":
      return findMembersByName(context, query).map(toMemberCandidate);
    case "project":
      return findProjectsByName(context, query).map(toProjectCandidate);
    case "status":
      return findStatusesByName(
        projectId ? listProjectStatuses(context, projectId) : listVisibleStatuses(context),
        query,
      ).map(toStatusCandidate);
    case "document": {
      const document = findVisibleDocument(context, query);
      if (document) return [{ id: document.id, label: document.title, locator: document.id, hint: "" }];
      return findByTitle(context, query, { type: kind, projectId });
    }
    case "task": {
      const task = findVisibleTask(context, query);
      if (task) return [{ id: task.id, label: task.title, locator: task.code, hint: task.code }];
      // A Task code with no exact match must not match as the prefix of a longer code.
      if (/^[a-z][a-z0-9]*-\d+$/i.test(query))
        return searchCandidates(
          context,
          query,
          buildSearchTiers(context, query).slice(0, 1),
          { type: kind, projectId },
          workLimits.candidates + 1,
        );
      return findByTitle(context, query, { type: kind, projectId });
    }
  }
}

function listSuggestions(
  context: WorkspaceContext,
  type: ReferenceOption["type"],
  { q: query, limit }: OperationInput<"reference.options">,
): LookupCandidate[] {
  if (type === "agent")
    return suggestAgents(context, query, limit).map(({ id, name }) => ({ id, label: name, locator: id, hint: "" }));
  if (type !== "user") return searchCandidates(context, query, buildSearchTiers(context, query, true), { type }, limit);
  return listActiveMembers(context)
    .filter((member) => member.kind === "person" && matchesWordPrefixes(query, member.name))
    .map(toMemberCandidate);
}

export const searchFeature = defineWorkspaceFeature({
  handlers: {
    search: searchWorkspace,

    lookup: (context, input) => toLookupResult(findCandidates(context, input)),

    "member.resolve": (context, { query }) => toLookupResult(findMembersByName(context, query).map(toMemberCandidate)),

    "reference.options"(context, input) {
      const listOptions = (type: ReferenceOption["type"]): ReferenceOption[] =>
        input.q === "" || (input.types && !input.types.includes(type))
          ? []
          : listSuggestions(context, type, input)
              .slice(0, input.limit)
              .map(({ id, label, hint }) => ({
                type,
                id,
                label,
                secondary_label: hint || undefined,
                uri: `assign:${type}/${id}`,
              }));
      return {
        users: listOptions("user"),
        agents: input.surface === "discuss" ? listOptions("agent") : [],
        documents: listOptions("document"),
        projects: listOptions("project"),
        tasks: listOptions("task"),
      };
    },

    "reference.resolve"(context, ref) {
      const { kind, entity_id, label, locator } = requireFound(findReference(context, ref), "That reference");
      return { kind, id: entity_id, label, locator, hint: locator === entity_id ? kind : locator };
    },
  },
});
