import { createNotFoundError, requireFound } from "../../../shared/api/core/errors.ts";
import { toZonedDateTime } from "../../../shared/utilities/local-time.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import type { ConversationContext } from "../context.ts";
import { type ConversationCallHandlers, defineConversationFeature } from "../feature.ts";
import {
  findFirstSequenceNear,
  findFirstSequenceSince,
  getMessageEventPage,
  getReadState,
  listMessagesAfter,
  listMessagesBefore,
  storedReadState,
  toMessagePage,
} from "./pages.ts";
import {
  appendMessage,
  findMessageById,
  findMessageBySequence,
  getLastMessagePosition,
  getStreamId,
  toConversationMessage,
} from "./store.ts";

function listArchiveDays(context: ConversationContext, timezone: string, before: number | undefined, limit: number) {
  const days = [];
  let lastRow = listMessagesBefore(context, before, 1)[0];
  while (lastRow && days.length < limit) {
    const day = toZonedDateTime(lastRow.createdAt, timezone).startOfDay();
    const sequence = findFirstSequenceNear(context, day.epochMilliseconds, lastRow.sequence);
    const firstRow = requireFound(findMessageBySequence(context, sequence), "That message");
    days.push({
      date: day.toPlainDate().toString(),
      first_sequence: firstRow.sequence,
      count: lastRow.sequence - firstRow.sequence + 1,
      preview: truncateWithEllipsis(firstRow.content, 120),
    });
    lastRow = findMessageBySequence(context, firstRow.sequence - 1);
  }
  return { days, next_before: lastRow ? lastRow.sequence + 1 : null };
}

export const messagesFeature = defineConversationFeature({
  calls: {
    hasHistory: disableAutoTransaction<ConversationCallHandlers["hasHistory"]>(
      (conversation) => getLastMessagePosition(conversation).sequence > 0,
    ),
  },
  handlers: {
    "discuss.message.list"(context, { before, after, since, limit }) {
      const start = since === undefined ? after : findFirstSequenceSince(context, Date.parse(since)) - 1;
      const rows =
        start === undefined
          ? listMessagesBefore(context, before, limit)
          : listMessagesAfter(context, start, limit, before);
      return toMessagePage(context, rows, (rows[0]?.sequence ?? 1) > 1);
    },
    "discuss.message.get": (context, { message_id }) =>
      toConversationMessage(requireFound(findMessageById(context, message_id), "That message")),
    "discuss.archive.list": (context, { timezone, before, limit }) => listArchiveDays(context, timezone, before, limit),
    "discuss.event.list": (context, { after }) => ({
      stream_id: getStreamId(context),
      ...getMessageEventPage(context, after),
    }),

    "discuss.read_state.update"(context, { through_sequence }) {
      const { last_sequence, last_read_sequence, revision } = getReadState(context);
      const lastReadRow = findMessageBySequence(context, Math.min(through_sequence, last_sequence));
      if (lastReadRow && lastReadRow.sequence > last_read_sequence) {
        storedReadState.set(context, {
          sequence: lastReadRow.sequence,
          incomingCount: lastReadRow.incomingCount,
          revision: revision + 1,
        });
      }
      return { stream_id: getStreamId(context), ...getReadState(context) };
    },

    "discuss.post_message"(context, { workspace_id, content }) {
      if (workspace_id !== context.workspaceId) throw createNotFoundError("The Workspace");
      const { id, name = "Connected app" } = context.caller.credential;
      let isReplay = true;
      const messageId = runIdempotently(context, `post ${context.key}`, content, () => {
        isReplay = false;
        return appendMessage(context, { role: "agent", author: { type: "app", id, name }, content }).id;
      });
      return {
        message: toConversationMessage(requireFound(findMessageById(context, messageId), "That message")),
        replayed: isReplay,
      };
    },
  },
});
