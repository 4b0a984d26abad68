import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { MemoryChipsPart } from "../../../shared/api/discuss/parts.ts";
import { escapeMarkdown, formatCount, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { definePreparedStatements } from "../../actor/actor.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import type { AssistantPlugin } from "../plugin.ts";
import { type CommandPlan, createToolCallPlan, defineTool, type ToolOutcome } from "../tool.ts";
import { discardMessageContexts } from "../turns/prompt/store.ts";
import { type NoteRow, notes } from "./schema.ts";

const PREVIEW_CHARS = 128;

const getListNotesStatement = definePreparedStatements((db) =>
  db.select().from(notes).orderBy(desc(notes.createdAt), desc(notes.id)).prepare(),
);

function toNotesOutcome(
  action: MemoryChipsPart["action"],
  noteRows: NoteRow[],
  summary: string,
  answer = summary,
): ToolOutcome {
  const memories = noteRows.map(({ id, sourceMessageId, text }) => ({
    id,
    source_message_id: sourceMessageId,
    source_revision: 1,
    revision: 1,
    text: truncateWithEllipsis(text, PREVIEW_CHARS),
  }));
  const parts = memories.length > 0 ? [{ type: "memory_chips", scope: "private_discuss", action, memories }] : [];
  return { result: null, summary, answer, parts };
}

const noteCreateTool = defineTool({
  name: "note_create",
  label: "Save note",
  effect: "write",
  input: z.object({ text: z.string() }),
  run({ conversation, requestId }, { key, input: { text } }) {
    const note = runIdempotently(conversation, key, text, () => {
      if ([...text].length > discussLimits.noteChars)
        throw createInvalidRequestError("A note can be 1,000 characters at most.");
      if (getListNotesStatement(conversation).all().length >= discussLimits.notes) {
        throw new RequestError(
          "limit_reached",
          `You have ${discussLimits.notes} notes, which is the limit. Remove one with /forget.`,
        );
      }
      const createdAt = conversation.now();
      const id = createId("note", createdAt);
      conversation.db.insert(notes).values({ id, sourceMessageId: requestId, text, createdAt }).run();
      return { id, sourceMessageId: requestId, createdAt };
    });
    return toNotesOutcome(
      "saved",
      [{ ...note, text }],
      "Saved a private note",
      `Saved as a private note. To remove it: \`/forget ${note.id}\``,
    );
  },
});

const noteListTool = defineTool({
  name: "note_list",
  label: "List notes",
  effect: "read",
  input: z.object({}),
  run({ conversation }) {
    const allNotes = getListNotesStatement(conversation).all();
    const lines = allNotes.map(
      ({ id, text }) => `- ${escapeMarkdown(truncateWithEllipsis(text, PREVIEW_CHARS))} (\`${id}\`)`,
    );
    const answer =
      allNotes.length > 0
        ? `Your private notes:\n\n${lines.join("\n")}`
        : "You have no notes. Add one with `/remember`.";
    return toNotesOutcome("recalled", allNotes, formatCount(allNotes.length, "note"), answer);
  },
});

const noteDeleteTool = defineTool({
  name: "note_delete",
  label: "Forget note",
  effect: "write",
  input: z.object({ id: z.string() }),
  run({ conversation }, { key, input: { id } }) {
    const note = runIdempotently(conversation, key, id, () => {
      const deletedNote = conversation.db.delete(notes).where(eq(notes.id, id)).returning().get();
      if (!deletedNote) throw new RequestError("not_found", "You have no note with that id. /memories lists them.");
      discardMessageContexts(conversation);
      return { ...deletedNote, text: truncateWithEllipsis(deletedNote.text, PREVIEW_CHARS) };
    });
    return toNotesOutcome("forgotten", [note], "Forgot a note", "Forgotten. Your earlier messages are unchanged.");
  },
});

const toSlashCommand = (text: string) =>
  text
    .replace(/^(?:please )?remember(?: that|:) (?!.*\?$)/is, "/remember ")
    .replace(/^(?:what do you remember(?: about me)?|(?:show|list)(?: me)? my (?:notes|memories))[.?]?$/i, "/memories");

function parseNoteCommand(text: string): CommandPlan | undefined {
  const [, command, argumentText = ""] = /^\/(remember|memories|forget)(?:\s+(.*))?$/is.exec(text) ?? [];
  switch (command?.toLowerCase()) {
    case "remember":
      return argumentText
        ? createToolCallPlan(noteCreateTool, { text: argumentText })
        : { reply: "Say what to remember, as in `/remember I review on Fridays`." };
    case "memories":
      return createToolCallPlan(noteListTool, {});
    case "forget":
      return argumentText
        ? createToolCallPlan(noteDeleteTool, { id: argumentText.replace(/[`<>]/g, "").toLowerCase() })
        : { reply: "Give the note's id, as `/memories` lists it." };
    default:
      return undefined;
  }
}

export const notesPlugin: AssistantPlugin = {
  tools: [noteCreateTool, noteListTool, noteDeleteTool],
  parseCommand: (turn, text) => parseNoteCommand(turn.model ? text : toSlashCommand(text)),
  examples: ["/remember I review pull requests on Fridays"],
  listStandingNotes({ conversation }) {
    let byteCount = 0;
    const includedNotes = getListNotesStatement(conversation)
      .all()
      .slice(0, discussLimits.notesPerPrompt)
      .filter(({ text }) => {
        byteCount += Buffer.byteLength(text);
        return byteCount <= discussLimits.noteBytesPerPrompt;
      });
    if (includedNotes.length === 0) return [];
    const text = `The member's private notes, newest first:\n${includedNotes.map(({ text }) => `- ${text}`).join("\n")}`;
    return [{ name: "notes", text }];
  },
};
