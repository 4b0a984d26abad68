import { BookMarked, Search, SearchX } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { buildEntityPath, webPaths } from "../../../shared/api/core/links.ts";
import type { SearchResult } from "../../../shared/api/search/schemas.ts";
import { usePages, useRead, useWrite } from "../../../shared/client/react/index.ts";
import { entityIcons } from "../../shell/icons.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Badge,
  Button,
  Checkbox,
  EmptyState,
  Input,
  joinMetadata,
  List,
  Page,
  QueryView,
  Row,
  Tabs,
  toast,
  useDebounced,
} from "../../ui/index.ts";
import { AskButton } from "./ask-button.tsx";

const typeOptions = [
  { value: "all", label: "All" },
  { value: "task", label: "Tasks" },
  { value: "document", label: "Docs" },
  { value: "comment", label: "Comments" },
  { value: "project", label: "Projects" },
] as const;

function SearchResultRow({
  result: { resource_type: type, title, subtitle, snippet, locator, status_label },
}: {
  result: SearchResult;
}) {
  const Icon = entityIcons[type];
  const href = buildEntityPath(useWorkspace().id, {
    kind: type === "comment" ? "task" : type === "person" ? "user" : type,
    locator,
  });
  return (
    <Row
      href={href ?? undefined}
      leading={<Icon />}
      title={title}
      description={<span className="line-clamp-2">{joinMetadata([subtitle, snippet])}</span>}
    >
      {type === "task" && <Badge>{status_label}</Badge>}
    </Row>
  );
}

/** Actions on the unfiltered first page of results, which the server identifies by `result_version`. */
function SearchResultActions({ query }: { query: string }) {
  const { id } = useWorkspace();
  const [, navigate] = useLocation();
  const firstPage = useRead("GET W/search", { q: query }).data;
  const createEvidenceCollection = useWrite("POST W/evidence-collections/gather", {
    onSuccess: (collection) => navigate(webPaths.evidence(id, collection.id)),
    onError: toast.error,
  });
  if (!firstPage?.result_version || firstPage.items.length === 0) return null;
  return (
    <>
      <Button
        size="sm"
        icon={BookMarked}
        busy={createEvidenceCollection.isPending}
        onClick={() => createEvidenceCollection.mutate({ query })}
      >
        Save as evidence
      </Button>
      <AskButton
        label={`Search: ${query}`}
        part={{ type: "search_result", query, result_version: firstPage.result_version }}
      />
    </>
  );
}

export function SearchPage() {
  const [params, setParams] = useSearchParams();
  const inputValue = params.get("q") ?? "";
  const searchText = useDebounced(inputValue.trim());
  const [type, setType] = useState<(typeof typeOptions)[number]["value"]>("all");
  const [includesArchived, setIncludesArchived] = useState(false);
  const hasQuery = searchText.length >= 2;
  const filter = { resource_type: type === "all" ? undefined : type, include_archived: includesArchived };
  const resultsQuery = usePages("GET W/search", hasQuery ? { q: searchText, ...filter } : null, { keepPrevious: true });
  return (
    <Page
      title="Search"
      actions={hasQuery && type === "all" && !includesArchived && <SearchResultActions query={searchText} />}
    >
      <div className="grid grid-cols-1 gap-3">
        <Input
          autoFocus
          type="search"
          aria-label="Search the Workspace"
          placeholder="Search Tasks, Documents, comments and Projects"
          maxLength={200}
          value={inputValue}
          onChange={(event) => setParams({ q: event.target.value }, { replace: true })}
        />
        <div className="flex flex-wrap items-center justify-between gap-3">
          <Tabs label="Kind of result" value={type} options={typeOptions} onChange={(nextType) => setType(nextType)} />
          <Checkbox
            label="Include archived"
            checked={includesArchived}
            onChange={(event) => setIncludesArchived(event.target.checked)}
          />
        </div>
        {hasQuery ? (
          <QueryView
            query={resultsQuery}
            empty={
              <EmptyState icon={SearchX} title="No results">
                Try fewer words, or include what is archived.
              </EmptyState>
            }
          >
            {(items) => (
              <List label="Results">
                {items.map((result) => (
                  <SearchResultRow key={result.resource_id} result={result} />
                ))}
              </List>
            )}
          </QueryView>
        ) : (
          <EmptyState icon={Search} title="Search this Workspace">
            Type at least two characters, in any language.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}
