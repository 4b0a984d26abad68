import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { timestampSchema } from "../../../shared/api/core/schemas.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { DiscussMessage } from "../../../shared/api/discuss/schemas.ts";
import type { AttachmentsPart } from "../../../shared/api/files/schemas.ts";
import { exportLimits } from "../../../shared/api/import-export/limits.ts";
import type { ImportedMessage } from "../../../shared/api/import-export/rpc.ts";
import { parseJsonLine, readLines, splitIntoBatches } from "../../../shared/server/files/lines.ts";
import { getConversationStub } from "../../../shared/server/platform/object-stubs.ts";
import { escapeMarkdown } from "../../../shared/utilities/text.ts";
import { MINUTE, yieldToEventLoop } from "../../../shared/utilities/time.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { buildDownloadHeaders } from "../../http/downloads.ts";
import { createExportStream, getCurrentUtcDate } from "./export-stream.ts";

const AUTHOR_LABELS = { user: "You", assistant: "Discuss", agent: "Agent", system: "Colloquy" };

function formatMessageAsMarkdown({ role, author, created_at, content, state, parts }: DiscussMessage): string {
  const authorName = escapeMarkdown(author?.name ?? AUTHOR_LABELS[role]);
  const heading = `## ${authorName}, ${created_at.slice(0, 16).replace("T", " ")} UTC${state === "final" ? "" : ` (${state})`}`;
  const files = parts.flatMap((part) => (part.type === "attachments" ? (part as AttachmentsPart).files : []));
  const attachmentLines = files.map(({ filename }) => `Attached: ${escapeMarkdown(filename)}`);
  return `${[heading, content, ...attachmentLines].filter(Boolean).join("\n\n")}\n\n`;
}

const exportFormats = {
  jsonl: {
    mediaType: "application/x-ndjson",
    extension: "jsonl",
    serializeMessage: (message: DiscussMessage) => `${JSON.stringify(message)}\n`,
  },
  markdown: { mediaType: "text/markdown; charset=utf-8", extension: "md", serializeMessage: formatMessageAsMarkdown },
};

async function* generateHistoryPages(
  { env, caller }: MemberContext,
  serializeMessage: (message: DiscussMessage) => string,
) {
  for (let sequence = 0; ; await yieldToEventLoop()) {
    const messages = await getConversationStub(env, caller).listHistoryAfter({ sequence });
    const lastMessage = messages.at(-1);
    if (!lastMessage) return;
    yield messages.map(serializeMessage).join("");
    sequence = lastMessage.sequence;
  }
}

/** Other fields are ignored, so that an imported file cannot add a part, an approval or a receipt. */
const historyLineSchema = z.object({
  role: z.enum(["user", "assistant", "agent", "system"]),
  content: z.string().max(discussLimits.answerChars),
  created_at: timestampSchema
    .transform((text) => Date.parse(text))
    // Timestamps never decrease within a conversation, so a future one would apply to every later message.
    .refine((time) => time >= 0 && time <= Date.now() + 5 * MINUTE, "Must be between 1970 and now"),
});

export const historyHandlers = defineEdgeHandlers({
  async "discuss.history.export"(context, input) {
    const { mediaType, extension, serializeMessage } = exportFormats[input.format];
    const headers = buildDownloadHeaders(`discuss-${getCurrentUtcDate()}.${extension}`, mediaType);
    return new Response(await createExportStream(generateHistoryPages(context, serializeMessage)), { headers });
  },

  async "discuss.history.import"({ env, caller, request }) {
    const conversation = getConversationStub(env, caller);
    const importId = createId("imp");
    const counts = { imported: 0, skipped: 0 };

    async function* readMessages(body: ReadableStream<Uint8Array>): AsyncGenerator<ImportedMessage> {
      for await (const [text, lineNumber] of readLines(body, exportLimits.historyBytes)) {
        const { role, content, created_at } = parseJsonLine(historyLineSchema, text, lineNumber);
        if (role === "agent" || role === "system") counts.skipped++;
        else if (++counts.imported <= exportLimits.historyMessages)
          yield { line: lineNumber, role, content, createdAt: created_at };
        else
          throw new RequestError(
            "payload_too_large",
            `An import takes ${exportLimits.historyMessages} messages at most.`,
          );
      }
    }

    try {
      for await (const batch of splitIntoBatches(
        request.body ? readMessages(request.body) : [],
        ({ content }) => content.length,
      )) {
        await conversation.stageHistory({ importId, messages: batch });
      }
      if (counts.imported === 0) throw createInvalidRequestError("The file holds no user or assistant message.");
      await conversation.commitHistory({ importId, count: counts.imported });
    } catch (error) {
      await conversation.discardStagedHistory({ importId });
      throw error;
    }
    // Otherwise the first search would index all remaining messages, blocking the conversation meanwhile.
    while (await conversation.indexHistory(null).catch(() => false)) await yieldToEventLoop();
    return counts;
  },
});
