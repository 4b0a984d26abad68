import { eq } from "drizzle-orm";
import { createId } from "../../../../shared/api/core/ids.ts";
import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import type { ApprovalReview, InteractionPart } from "../../../../shared/api/discuss/parts.ts";
import { truncateWithEllipsis } from "../../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../../shared/utilities/time.ts";
import type { Actor } from "../../../actor/actor.ts";
import { defineTimerJob } from "../../../actor/jobs.ts";
import { reviseMessage } from "../../messages/store.ts";
import type { InteractionQuestion } from "../../tool.ts";
import { getResponseMessage } from "../store.ts";
import { type InteractionRow, interactions } from "./schema.ts";

const MAX_PROMPT_CHARS = 1600;

export const findInteraction = (conversation: Actor, id: string) =>
  conversation.db.select().from(interactions).where(eq(interactions.id, id)).get();

/** Compares `expiresAt` with the clock, because the expiry timer can fire late. */
export const isInteractionOpen = (conversation: Actor, row: InteractionRow) =>
  row.state === "open" && conversation.now() < row.expiresAt;

export const getInteractionKind = (row: InteractionRow) => (row.review ? "approval" : "clarification");

export const toInteractionPart = (row: InteractionRow): InteractionPart => ({
  type: "interaction",
  id: row.id,
  revision: row.revision,
  kind: getInteractionKind(row),
  interaction_type: getInteractionKind(row),
  state: row.state,
  prompt: row.question.prompt,
  options: row.question.options.map((option) => ({ ...option, value: option.id })),
  allow_free_text: row.question.allowFreeText,
  decision: row.decision,
  expires_at: formatTimestamp(row.expiresAt),
  review: row.review ?? undefined,
  proposal: row.review?.proposal,
});

const createApprovalQuestion = (review: ApprovalReview | undefined): InteractionQuestion => ({
  prompt: review?.title ?? "",
  options: [
    { id: "approve", label: "Approve" },
    { id: "reject", label: "Reject" },
  ],
  allowFreeText: false,
});

export function openInteraction(
  conversation: Actor,
  fields: {
    turn: number;
    messageRevision: number;
    tool: string;
    review?: ApprovalReview;
    question?: InteractionQuestion;
  },
): InteractionRow {
  const question = fields.question ?? createApprovalQuestion(fields.review);
  const row = conversation.db
    .insert(interactions)
    .values({
      ...fields,
      id: createId("int", conversation.now()),
      state: "open",
      revision: 1,
      question: { ...question, prompt: truncateWithEllipsis(question.prompt, MAX_PROMPT_CHARS) },
      expiresAt: conversation.now() + discussLimits.interactionMs,
    })
    .returning()
    .get();
  interactionExpiryTimer.schedule(conversation, row.id, row.expiresAt, null);
  return row;
}

/** Closes an open interaction and updates its message part in the same transaction. */
export function closeInteraction(
  conversation: Actor,
  current: InteractionRow,
  changes: Pick<InteractionRow, "state"> & Partial<InteractionRow>,
): InteractionRow {
  const row = { ...current, ...changes, revision: current.revision + 1 };
  conversation.db.update(interactions).set(row).where(eq(interactions.id, row.id)).run();
  interactionExpiryTimer.cancel(conversation, row.id);
  const message = getResponseMessage(conversation, row.turn);
  reviseMessage(conversation, message, {
    parts: message.parts.map((part) => (part.id === row.id ? toInteractionPart(row) : part)),
  });
  return row;
}

export const interactionExpiryTimer = defineTimerJob("interaction.expire", (conversation, _: null, id): void => {
  const row = findInteraction(conversation, id);
  if (row?.state === "open") closeInteraction(conversation, row, { state: "expired" });
});
