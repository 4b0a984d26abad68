import { AlarmClock, Eraser, Globe, List, type LucideIcon, StickyNote, Undo2, UsersRound } from "lucide-react";
import { useRead } from "../../../../shared/client/react/index.ts";
import type { DiscussDraft } from "../../../shell/discuss-draft.ts";
import { entityIcons } from "../../../shell/icons.ts";
import { completionPopupClasses } from "../../../ui/completions.tsx";
import { type Completion, findMentionQuery, useCompletions, useDebounced } from "../../../ui/index.ts";

interface Suggestion extends Completion {
  /** Replaces the typed text, starting at the `@` or `/`. */
  text: string;
  reference?: DiscussDraft["references"][number];
}

const slashCommands: [string, string, LucideIcon][] = [
  ["/search", "Search the public web", Globe],
  ["/panel", "Have a panel of models debate a topic", UsersRound],
  ["/remember", "Save a private note", StickyNote],
  ["/memories", "List your notes", List],
  ["/forget", "Delete a note by its id", Eraser],
  ["/remind", "Set a reminder", AlarmClock],
  ["/reminders", "List your reminders", AlarmClock],
  ["/undo", "Undo your last status change", Undo2],
];

function useSuggestionOptions(command: string | undefined, mention: string | undefined): Suggestion[] {
  const query = useDebounced(mention?.trim(), 80);
  const args = query && mention ? ({ q: query, limit: 4, surface: "discuss" } as const) : null;
  const { data } = useRead("GET W/reference-options", args, { live: false, keepPrevious: true });
  if (command !== undefined) {
    // A fully typed command has no suggestions, so that Enter sends it.
    if (slashCommands.some(([name]) => name === command)) return [];
    return slashCommands
      .filter(([name]) => name.startsWith(command.toLowerCase()))
      .map(([name, hint, icon]) => ({ key: name, icon, label: name, hint, text: name }));
  }
  if (!mention || !data) return [];
  return [...data.agents, ...data.tasks, ...data.projects, ...data.documents, ...data.users].map(
    ({ type, id, label, secondary_label }) => ({
      key: id,
      icon: entityIcons[type],
      label,
      hint: secondary_label,
      text: `@${label}`,
      reference: { kind: type, id, label },
    }),
  );
}

/**
 * Completes an `@` mention or a leading `/` command that ends at the caret. `onSelect` receives the index of the `@` or
 * `/`.
 */
export function useSuggestions(beforeCaret: string, onSelect: (suggestion: Suggestion, startIndex: number) => void) {
  const command = /^\/\w*$/.exec(beforeCaret)?.[0];
  const mention = findMentionQuery(beforeCaret);
  const completions = useCompletions(useSuggestionOptions(command, mention), beforeCaret, (suggestion) =>
    onSelect(suggestion, mention === undefined ? 0 : beforeCaret.length - mention.length - 1),
  );
  const emptyMentionHint = mention === "" && (
    <div role="status" className={completionPopupClasses}>
      <p className="px-2.5 py-2 text-muted">Type the name of a person, Task, Document, Project or Agent.</p>
    </div>
  );
  return { ...completions, popup: completions.popup ?? emptyMentionHint };
}
