import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import type { TaskQuery, TaskResultSet } from "../../../shared/api/selections/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { getProjectRole } from "../access/projects.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { createPrivateStore, type VersionedRecord } from "../private-records/store.ts";
import {
  hydrateTargets,
  type ResultSetData,
  resultSetStore,
  runTaskQuery,
  type SelectionData,
  selectionStore,
} from "./store.ts";

type SavedViewData = { name: string; query: TaskQuery };
const savedViewStore = createPrivateStore<SavedViewData>({
  kind: "task_saved_view",
  prefix: "view",
  noun: "The view",
  isPermanent: true,
});

function toResultSetView(
  context: WorkspaceContext,
  { id, version, expiresAt, data }: VersionedRecord<ResultSetData>,
): TaskResultSet {
  const hasLostAccess = [...new Set(data.targets.map((target) => target.project_id))].some(
    (projectId) => !getProjectRole(context, projectId),
  );
  const staleCoverage = { coverage: "stale", limit_reason: "collection_or_visibility_changed" } as const;
  return {
    schema: "colloquy.task_result_set.v1",
    id,
    version,
    ...data,
    coverage: { ...data.coverage, ...(hasLostAccess && staleCoverage) },
    expires_at: formatTimestamp(expiresAt),
  };
}

const toSelectionView = ({ id, data: { targets, ...origin } }: VersionedRecord<SelectionData>) => ({
  id,
  ...origin,
  task_ids: targets.map((target) => target.task_id),
});

const toSavedView = ({ id, version, data }: VersionedRecord<SavedViewData>) => ({ id, revision: version, ...data });

export const taskSelectionFeature = defineWorkspaceFeature({
  handlers: {
    "task_result_set.create"(context, { query, refresh_id, expected_version }) {
      const previous =
        refresh_id === undefined ? undefined : resultSetStore.requireCurrent(context, refresh_id, expected_version);
      const resultSet = resultSetStore.add(context, runTaskQuery(context, query), previous);
      const summary = `Saved a list of ${formatCount(resultSet.data.targets.length, "Task")}`;
      return {
        ...toResultSetView(context, resultSet),
        ...resultSetStore.recordReceipt(context, resultSet, "create", summary),
      };
    },

    "task_result_set.get": (context, { id, version }) =>
      toResultSetView(context, resultSetStore.get(context, id, version)),

    "task_result_set.hydrate": (context, { id, version, offset }) =>
      hydrateTargets(context, resultSetStore.get(context, id, version).data.targets, offset),

    "task_selection.create"(context, { task_ids, ...origin }) {
      const resultSet = resultSetStore.get(context, origin.result_set_id, origin.result_set_version);
      const targetsByTaskId = new Map(resultSet.data.targets.map((target) => [target.task_id, target]));
      const selectedTaskIds = [...new Set(task_ids)];
      const targets = selectedTaskIds.flatMap((id) => targetsByTaskId.get(id) ?? []);
      if (targets.length < selectedTaskIds.length)
        throw createInvalidRequestError("task_ids: Each must be in that version of the result set.");
      const selection = selectionStore.add(context, { ...origin, targets });
      const summary = `Selected ${formatCount(targets.length, "Task")}`;
      return { ...toSelectionView(selection), ...selectionStore.recordReceipt(context, selection, "create", summary) };
    },

    "task_selection.get": (context, { id }) => toSelectionView(selectionStore.get(context, id)),

    "task_selection.hydrate": (context, { id, offset }) =>
      hydrateTargets(context, selectionStore.get(context, id).data.targets, offset),

    "task_saved_view.save"(context, { id, expected_revision, ...data }) {
      const previous = id === undefined ? undefined : savedViewStore.requireCurrent(context, id, expected_revision);
      if (previous) savedViewStore.remove(context, previous);
      if (savedViewStore.list(context, workLimits.savedViews).length === workLimits.savedViews) {
        throw new RequestError("limit_reached", `You may keep ${workLimits.savedViews} views. Delete one first.`);
      }
      const view = savedViewStore.add(context, data, previous);
      return {
        ...toSavedView(view),
        ...savedViewStore.recordReceipt(context, view, "save", `Saved the view ${data.name}`),
      };
    },

    "task_saved_view.list": (context) => ({
      items: savedViewStore
        .list(context, workLimits.savedViews)
        .map(toSavedView)
        .sort((a, b) => a.name.localeCompare(b.name)),
    }),

    "task_saved_view.delete"(context, { id, expected_revision }) {
      const view = savedViewStore.requireCurrent(context, id, expected_revision);
      savedViewStore.remove(context, view);
      return {
        deleted: true,
        ...savedViewStore.recordReceipt(context, view, "delete", `Deleted the view ${view.data.name}`),
      };
    },
  },
});
