import { Sparkles, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useParams } from "wouter";
import { webPaths } from "../../../shared/api/core/links.ts";
import type { EvidenceCollection, EvidenceItem } from "../../../shared/api/evidence/schemas.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { entityIcons } from "../../shell/icons.ts";
import { useAskDiscuss, useWorkspace } from "../../shell/index.ts";
import {
  Badge,
  Button,
  ConfirmDialog,
  ErrorState,
  formatDate,
  IconButton,
  Input,
  LoadingSkeleton,
  Page,
  QueryView,
  toast,
} from "../../ui/index.ts";

const PAGE_SIZE = 20;

const withheldStateLabels = {
  changed: ["Changed", "Its source has changed since it was saved, so the passage is withheld."],
  unavailable: ["Unavailable", "Its source was removed, or you can no longer see it."],
  excluded: ["Excluded", "Discuss will not be given this passage."],
  superseded: ["Superseded", "There is a newer version of this evidence."],
};

function PassageCard({
  item: { reference, state, origin, passage },
  busy,
  onToggle,
}: {
  item: EvidenceItem;
  busy: boolean;
  onToggle(): void;
}) {
  const { id } = useWorkspace();
  const Icon = entityIcons[reference.entity_type];
  const actionLabel = reference.excluded ? "Include" : "Exclude";
  return (
    <li className="grid grid-cols-1 gap-2 rounded-xl border bg-raised p-4 pt-3 shadow-card">
      <div className="flex items-center gap-2">
        <Icon className="text-muted" />
        <span className="min-w-0 flex-1 truncate font-medium">
          {origin ? (
            <Link href={webPaths[origin.kind](id, origin.locator)} className="hover:underline">
              {origin.kind === "task" && <span className="font-normal text-muted">{origin.locator} </span>}
              {origin.label}
            </Link>
          ) : (
            "Link unavailable"
          )}
        </span>
        {state !== "current" && (
          <Badge tone={state === "changed" ? "warning" : "neutral"}>{withheldStateLabels[state][0]}</Badge>
        )}
        <Button
          size="sm"
          variant="ghost"
          disabled={busy}
          aria-label={`${actionLabel} ${origin?.label ?? "this source"}`}
          onClick={onToggle}
        >
          {actionLabel}
        </Button>
      </div>
      {passage && (
        <blockquote dir="auto" className="wrap-anywhere whitespace-pre-wrap border-line-strong border-s-2 ps-3">
          {passage.text}
        </blockquote>
      )}
      {state !== "current" && <p className="text-[13px] text-muted">{withheldStateLabels[state][1]}</p>}
    </li>
  );
}

function PassageList({ collection: { id, version, sources } }: { collection: EvidenceCollection }) {
  const [filter, setFilter] = useState("");
  const firstPage = useRead("GET W/evidence-collections/{id}/hydrate", { id });
  const secondPage = useRead(
    "GET W/evidence-collections/{id}/hydrate",
    sources.length > PAGE_SIZE ? { id, offset: PAGE_SIZE } : null,
  );
  const updateExclusions = useWrite("POST W/evidence-collections/exclusions", { onError: toast.error });
  const error = firstPage.error ?? secondPage.error;
  if (error) return <ErrorState error={error} onRetry={() => [firstPage.refetch(), secondPage.refetch()]} />;
  if (!firstPage.data) return <LoadingSkeleton />;

  const searchText = filter.trim().toLowerCase();
  const items = [...firstPage.data.items, ...(secondPage.data?.items ?? [])].filter(({ origin, passage }) =>
    [origin?.label, origin?.kind === "task" && origin.locator, passage?.text]
      .filter(Boolean)
      .join(" ")
      .toLowerCase()
      .includes(searchText),
  );
  function toggleExclusion(sourceId: string) {
    const excludedIds = sources
      .filter((source) => source.excluded !== (source.id === sourceId))
      .map((source) => source.id);
    updateExclusions.mutate({ id, expected_version: version, excluded_ids: excludedIds });
  }
  const isBusy = updateExclusions.isPending || (updateExclusions.data?.version ?? 0) > version;
  return (
    <div className="grid grid-cols-1 gap-3">
      <Input
        type="search"
        aria-label="Filter the passages"
        placeholder="Filter the passages"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {items.length === 0 && <p className="py-6 text-center text-muted">No passage matches.</p>}
      <ul aria-label="Passages" className="grid grid-cols-1 gap-3">
        {items.map((item) => (
          <PassageCard
            key={item.reference.id}
            item={item}
            busy={isBusy}
            onToggle={() => toggleExclusion(item.reference.id)}
          />
        ))}
      </ul>
    </div>
  );
}

export function EvidencePage() {
  const { id } = useParams<{ id: string }>();
  const { buildPath } = useWorkspace();
  const [, navigate] = useLocation();
  const askDiscuss = useAskDiscuss();
  const [isConfirmingDelete, setIsConfirmingDelete] = useState(false);
  const query = useRead("GET W/evidence-collections/{id}", { id }, { live: ["evidence_collections"] });
  const deleteCollection = useWrite("DELETE W/evidence-collections/{id}", {
    onSuccess: () => navigate(buildPath("/discuss")),
  });
  const title = query.data ? `Evidence · Version ${query.data.version}` : "Evidence";
  return (
    <Page
      title={title}
      actions={
        query.data && (
          <IconButton
            size="sm"
            icon={Trash2}
            label="Delete this evidence"
            onClick={() => setIsConfirmingDelete(true)}
          />
        )
      }
    >
      <QueryView query={query}>
        {(collection) => (
          <>
            <div className="flex flex-wrap items-center justify-between gap-3">
              <p className="flex-1 basis-64 text-[13px] text-muted">
                Only you see these passages. They are read afresh each time, may not be all that bears on the question,
                and are kept until {formatDate(collection.expires_at)}.
              </p>
              <Button
                variant="primary"
                icon={Sparkles}
                onClick={() =>
                  askDiscuss({ label: title, part: { type: "evidence_collection", id, version: collection.version } })
                }
              >
                Ask Discuss about this investigation
              </Button>
            </div>
            <PassageList collection={collection} />
          </>
        )}
      </QueryView>
      {isConfirmingDelete && (
        <ConfirmDialog
          title="Delete this evidence?"
          confirmLabel="Delete"
          onConfirm={() => deleteCollection.mutateAsync({ id })}
          onClose={() => setIsConfirmingDelete(false)}
        >
          Every version goes. The Tasks and Documents that it quotes are not affected.
        </ConfirmDialog>
      )}
    </Page>
  );
}
