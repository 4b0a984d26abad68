import { createInvalidRequestError, createNotFoundError, RequestError } from "../../../shared/api/core/errors.ts";
import type { EvidenceCollection, EvidenceSource } from "../../../shared/api/evidence/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { createPrivateStore, type VersionedRecord } from "../private-records/store.ts";
import { searchFirstPage } from "../search/search.ts";
import { extractQueryWords } from "../search/tiers.ts";
import { captureQuote, captureRelevantPassage, type EvidenceEntityRef, readEvidenceSource } from "./sources.ts";

type CollectionData = Pick<EvidenceCollection, "sources" | "observed_at">;

export const evidenceCollectionStore = createPrivateStore<CollectionData>({
  kind: "evidence_collection",
  prefix: "evc",
  noun: "The evidence collection",
});

const toCollectionView = ({ id, version, expiresAt, data }: VersionedRecord<CollectionData>): EvidenceCollection => ({
  schema: "colloquy.evidence_collection.v1",
  id,
  version,
  audience: "private",
  coverage: "partial",
  ...data,
  expires_at: formatTimestamp(expiresAt),
});

function saveCollection(
  context: WorkspaceContext,
  sources: EvidenceSource[],
  previous?: VersionedRecord<CollectionData>,
) {
  if (evidenceCollectionStore.list(context, workLimits.evidenceVersions).length === workLimits.evidenceVersions) {
    throw new RequestError(
      "limit_reached",
      `You may keep ${workLimits.evidenceVersions} versions of evidence. Delete a collection first.`,
    );
  }
  const collection = evidenceCollectionStore.add(
    context,
    { sources, observed_at: previous?.data.observed_at ?? formatTimestamp(context.now()) },
    previous,
  );
  const summary = `Saved ${formatCount(sources.filter((source) => !source.excluded).length, "passage")} as evidence`;
  return {
    ...toCollectionView(collection),
    ...evidenceCollectionStore.recordReceipt(context, collection, previous ? "exclude" : "create", summary),
  };
}

const searchEntities = (context: WorkspaceContext, query: string): EvidenceEntityRef[] =>
  searchFirstPage(context, query).items.flatMap(({ resource_type: type, resource_id }) =>
    type === "person" ? [] : { entity_type: type, entity_id: resource_id },
  );

export const evidenceCollectionFeature = defineWorkspaceFeature({
  handlers: {
    "evidence_collection.create": (context, { sources }) =>
      saveCollection(
        context,
        sources.map((capture, index) => captureQuote(context, capture, index)),
      ),

    "evidence_collection.gather"(context, { query, sources = searchEntities(context, query) }) {
      const capturedSources = sources.flatMap(
        (entity) => captureRelevantPassage(context, entity, extractQueryWords(query)) ?? [],
      );
      if (capturedSources.length === 0) throw createNotFoundError("A passage about that");
      return saveCollection(context, capturedSources);
    },

    "evidence_collection.exclude"(context, { id, expected_version, excluded_ids }) {
      const previous = evidenceCollectionStore.requireCurrent(context, id, expected_version);
      const { sources } = previous.data;
      const excludedIds = new Set(excluded_ids);
      if (!excludedIds.isSubsetOf(new Set(sources.map((source) => source.id)))) {
        throw createInvalidRequestError("excluded_ids: Each must be the id of a source in this collection.");
      }
      return saveCollection(
        context,
        sources.map((source) => ({ ...source, excluded: excludedIds.has(source.id) })),
        previous,
      );
    },

    "evidence_collection.get": (context, { id, version }) =>
      toCollectionView(evidenceCollectionStore.get(context, id, version)),

    "evidence_collection.hydrate"(context, { id, version, offset, limit }) {
      const collection = evidenceCollectionStore.get(context, id, version);
      const latest_version = evidenceCollectionStore.getLatestVersion(context, id);
      const { sources } = collection.data;
      const end = offset + limit;
      return {
        latest_version,
        items: sources
          .slice(offset, end)
          .map((source) => readEvidenceSource(context, source, collection.version < latest_version)),
        next_offset: end < sources.length ? end : undefined,
      };
    },

    "evidence_collection.delete"(context, { id }) {
      const collection = evidenceCollectionStore.get(context, id);
      evidenceCollectionStore.remove(context, collection);
      return {
        receipt: evidenceCollectionStore.recordReceipt(context, collection, "delete", "Deleted an evidence collection")
          .receipt,
      };
    },
  },
});
