import { RequestError } from "../../../shared/api/core/errors.ts";
import type { MessagePart } from "../../../shared/api/discuss/parts.ts";
import type { Admission } from "../../../shared/api/discuss/rpc.ts";
import type { SendPart } from "../../../shared/api/discuss/schemas.ts";
import { toTaskReference } from "../../../shared/api/work/entity-references.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import type { WorkspaceContext } from "../context.ts";
import { evidenceCollectionStore } from "../evidence/collections.ts";
import { readEvidenceSource } from "../evidence/sources.ts";
import { findReference } from "../search/references.ts";
import { searchFirstPage } from "../search/search.ts";
import { findTargetTask, selectionStore } from "../selections/store.ts";
import type { TaskRow } from "../work/tasks/schema.ts";
import { toTaskSummary } from "../work/tasks/view.ts";

type Pin<Type extends SendPart["type"]> = Extract<SendPart, { type: Type }>;
type ResolvedPin = { part: MessagePart; material?: Admission["material"][number] };

/** The maximum number of a selection's Tasks that are included in a prompt. */
const MAX_PROMPT_TASKS = 50;

const createRevisionConflictError = (message: string) => new RequestError("revision_conflict", message);

const createUnavailablePin = (part: MessagePart, title: string): ResolvedPin => ({
  part,
  material: { title, text: "It is no longer available.", entities: [] },
});

export function formatTaskLine(context: WorkspaceContext, task: TaskRow): string {
  const { code, title, status, assignee, priority, due_on, blocked_by } = toTaskSummary(context, task);
  const blockerCodes = blocked_by.map((blocker) => blocker.code);
  const details = {
    status: status.label,
    assignee: assignee?.name ?? null,
    priority,
    due_on,
    blocked_by: blockerCodes,
  };
  return `${code} ${title} ${JSON.stringify(details)}`;
}

function resolveSelectionPin(
  context: WorkspaceContext,
  pin: Pin<"task_selection">,
  shouldValidate: boolean,
): ResolvedPin {
  const selection = (shouldValidate ? selectionStore.get : selectionStore.find)(context, pin.selection_id);
  if (!selection) return createUnavailablePin(pin, "Selected Tasks");
  const { targets, ...origin } = selection.data;
  const { result_set_id = origin.result_set_id, result_set_version = origin.result_set_version } = pin;
  if (result_set_id !== origin.result_set_id || result_set_version !== origin.result_set_version) {
    throw createRevisionConflictError("The selection was made from another result set, or another version of it.");
  }
  const includedTasks = targets.slice(0, MAX_PROMPT_TASKS).map((target) => findTargetTask(context, target));
  const lines = includedTasks.map((task) =>
    task ? formatTaskLine(context, task) : "A Task that is no longer available",
  );
  if (targets.length > MAX_PROMPT_TASKS)
    lines.push(`${formatCount(targets.length - MAX_PROMPT_TASKS, "more Task")} in the selection ${selection.id}`);
  const entities = includedTasks.flatMap((task) => (task ? toTaskReference(task) : []));
  return { part: { ...pin, ...origin }, material: { title: "Selected Tasks", text: lines.join("\n"), entities } };
}

function resolveSearchPin(context: WorkspaceContext, pin: Pin<"search_result">, shouldValidate: boolean): ResolvedPin {
  const page = searchFirstPage(context, pin.query);
  const hasChanged = page.result_version !== pin.result_version;
  if (shouldValidate && hasChanged)
    throw createRevisionConflictError("The search results have changed. Search again, then send.");
  const hits = page.items.flatMap(({ resource_type: type, locator, title, subtitle, snippet }) => {
    const entity =
      type !== "person" && findReference(context, { kind: type === "comment" ? "task" : type, id: locator });
    return entity ? { entity, line: `${type} ${subtitle ?? locator}: ${title}. ${snippet}` } : [];
  });
  const notes = [
    hasChanged && "These have changed since the message was sent.",
    page.has_more && "There are more results.",
  ];
  const text = [...hits.map((hit) => hit.line), ...notes].filter(Boolean).join("\n") || "Nothing matches.";
  return {
    part: pin,
    material: { title: `Search results for “${pin.query}”`, text, entities: hits.map((hit) => hit.entity) },
  };
}

function resolveEvidencePin(
  context: WorkspaceContext,
  pin: Pin<"evidence_collection">,
  shouldValidate: boolean,
): ResolvedPin {
  const title = `Evidence, version ${pin.version}`;
  const latestCollection = shouldValidate
    ? evidenceCollectionStore.requireCurrent(context, pin.id, pin.version)
    : evidenceCollectionStore.find(context, pin.id);
  if (latestCollection?.version !== pin.version) return createUnavailablePin(pin, title);
  const items = latestCollection.data.sources
    .filter((source) => !source.excluded)
    .map((source) => readEvidenceSource(context, source, false));
  const currentItems = items.flatMap(({ origin, passage }) => (origin && passage ? { origin, passage } : []));
  const lines = currentItems.map(
    ({ origin, passage }) =>
      `From the ${origin.kind} ${origin.kind === "document" ? "" : `${origin.locator} `}“${origin.label}”:\n${passage.text}`,
  );
  const withheldCount = items.length - currentItems.length;
  if (withheldCount > 0) lines.push(`Withheld, as changed or unavailable: ${formatCount(withheldCount, "passage")}.`);
  const text = [...lines, "This evidence is partial: other passages may bear on the question."].join("\n\n");
  return { part: pin, material: { title, text, entities: currentItems.map(({ origin }) => origin) } };
}

function resolvePin(context: WorkspaceContext, part: SendPart, shouldValidate: boolean): ResolvedPin {
  switch (part.type) {
    case "task_selection":
      return resolveSelectionPin(context, part, shouldValidate);
    case "search_result":
      return resolveSearchPin(context, part, shouldValidate);
    case "evidence_collection":
      return resolveEvidencePin(context, part, shouldValidate);
    case "turn_preferences":
      return { part };
  }
}

/**
 * Resolves a message's `parts` under the member's current permissions. If `shouldValidate` is true, as for a new
 * message, a stale pin is rejected. Otherwise the returned material states that the pin changed or is unavailable.
 */
export function resolvePins(
  context: WorkspaceContext,
  parts: SendPart[] | undefined,
  shouldValidate: boolean,
): Pick<Admission, "parts" | "material"> {
  const resolvedPins = (parts ?? []).map((part) => resolvePin(context, part, shouldValidate));
  return {
    parts: resolvedPins.map(({ part }) => part),
    material: resolvedPins.flatMap(({ material }) => material ?? []),
  };
}
