import { weekdayNames } from "../../../../shared/api/reminders/schedule.ts";
import { createFairTruncator } from "../../../../shared/server/models/tokens.ts";
import { toZonedDateTime } from "../../../../shared/utilities/local-time.ts";
import { formatDataBlock, listUnapprovedNotes } from "../../messages/model-history.ts";
import type { StandingNote } from "../../plugin.ts";
import type { TurnContext } from "../../turn-context.ts";
import { isEntityAvailable, type TurnAttempt } from "../attempt.ts";
import type { HistoryEntry } from "./history-window.ts";
import type { MessageContext } from "./schema.ts";

/** Renders a user message as the model receives it. `currentBlocks` are sent only during the message's own turn. */
export function formatUserText(context: MessageContext, content: string, currentBlocks: string[] = []): string {
  const lines = [context.clock, ...context.notes.map(({ text }) => text)];
  return [`<context>\n${lines.join("\n")}\n</context>`, ...context.dataBlocks, ...currentBlocks, content].join("\n\n");
}

/** Renders `material` as `<data>` blocks of at most `maxTokens` in total. */
export const formatMaterial = (material: { title: string; text: string }[], maxTokens: number) =>
  material.map(createFairTruncator(material, maxTokens)).map(({ title, text }) => formatDataBlock(title, text));

function formatClock({ conversation, timezone, request }: TurnContext): string {
  const localNow = toZonedDateTime(conversation.now(), timezone);
  const localTime = localNow.toPlainDateTime().toString({ smallestUnit: "minute" });
  const locale = request.parts?.find((part) => part.type === "turn_preferences")?.locale;
  const clock = `It is ${weekdayNames[localNow.dayOfWeek - 1]} ${localTime} in ${timezone}.`;
  return locale ? `${clock} Write the answer to this message for the locale ${locale}.` : clock;
}

function listRegenerationNotes({ row }: TurnAttempt): StandingNote[] {
  if (!row.previousReceipts) return [];
  const summaries = row.previousReceipts.map((receipt) => receipt.summary).join("; ") || "nothing";
  const text = `You are answering this request again, and can change nothing. Already done for it: ${summaries}.`;
  return [{ name: "regeneration", text }];
}

/** Returns the notes that the model has not been given in `history`, or was last given in another version. */
function listChangedNotes(attempt: TurnAttempt, turn: TurnContext, history: HistoryEntry[]): StandingNote[] {
  const { conversation, row } = attempt;
  const getVersion = ({ version, text }: StandingNote) => version ?? text;
  const sentNotes = history.flatMap(({ context }) => context?.notes ?? []);
  const sentVersions = new Map(sentNotes.map((note) => [note.name, getVersion(note)]));
  const windowStart = history[0]?.row.sequence ?? row.requestSequence;
  const rows = history.map((entry) => entry.row);
  return [
    { name: "member", text: `The member is ${JSON.stringify(turn.member.name)}.` },
    ...conversation.plugins.flatMap((plugin) => plugin.listStandingNotes?.(turn, windowStart) ?? []),
    ...listUnapprovedNotes(rows, conversation.now()),
    ...listRegenerationNotes(attempt),
  ].filter((note) => sentVersions.get(note.name) !== getVersion(note));
}

function formatReferenceList({ admission }: TurnAttempt): string[] {
  const lines = [...(admission?.references ?? []), ...(admission?.context ?? [])].map((entity) =>
    isEntityAvailable(entity)
      ? `${entity.kind} ${entity.locator}: ${entity.label}`
      : `a ${entity.kind} that is no longer available`,
  );
  return lines.length > 0 ? [formatDataBlock("What the member refers to or is looking at", lines.join("\n"))] : [];
}

/** Builds the context of the turn's request, which follows `history`. */
export function buildMessageContext(
  attempt: TurnAttempt,
  turn: TurnContext,
  history: HistoryEntry[],
  maxMaterialTokens: number,
): MessageContext {
  const material = attempt.admission?.material ?? [];
  return {
    clock: formatClock(turn),
    notes: listChangedNotes(attempt, turn, history),
    dataBlocks: [...formatReferenceList(attempt), ...formatMaterial(material, maxMaterialTokens)],
    entities: material.flatMap(({ entities }) => entities),
  };
}
