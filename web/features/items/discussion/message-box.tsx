import { AtSign } from "lucide-react";
import { type Ref, useImperativeHandle, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useRead } from "../../../../shared/client/react/index.ts";
import {
  createEnterKeyHandler,
  findMentionQuery,
  isComposing,
  Textarea,
  useCompletions,
  useDebounced,
} from "../../../ui/index.ts";

interface MessageBoxProps {
  ref?: Ref<HTMLTextAreaElement>;
  label: string;
  placeholder?: string;
  value: string;
  onChange(text: string): void;
  onSubmit(): void;
  onEscape(): void;
}

function useMentionSuggestions(mention: string | undefined) {
  const query = useDebounced(mention?.trim(), 80);
  const args = query === undefined ? null : { q: query, types: ["user" as const], limit: 6 };
  const { data } = useRead("GET W/reference-options", args, { live: false, keepPrevious: true });
  const matchesMention = (label: string) =>
    mention !== undefined && ` ${label}`.toLowerCase().includes(` ${mention.toLowerCase()}`);
  return (data?.users ?? [])
    .filter(({ label }) => matchesMention(label))
    .map(({ id, label }) => ({ key: id, label, icon: AtSign }));
}

/** A text area in which Enter submits and `@` suggests people. */
export function MessageBox({ ref, label, placeholder, value, onChange, onSubmit, onEscape }: MessageBoxProps) {
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle(ref, () => textareaRef.current as HTMLTextAreaElement);
  const [caretIndex, setCaretIndex] = useState(0);
  const beforeCaret = value.slice(0, caretIndex);
  const mention = findMentionQuery(beforeCaret);
  const completions = useCompletions(useMentionSuggestions(mention), beforeCaret, (person) => {
    const completedPrefix = `${beforeCaret.slice(0, beforeCaret.lastIndexOf("@"))}@${person.label} `;
    flushSync(() => onChange(completedPrefix + value.slice(caretIndex)));
    textareaRef.current?.setSelectionRange(completedPrefix.length, completedPrefix.length);
    setCaretIndex(completedPrefix.length);
  });
  return (
    <div className="relative grid">
      {completions.popup}
      <Textarea
        ref={textareaRef}
        dir="auto"
        aria-label={label}
        placeholder={placeholder}
        value={value}
        {...completions.ariaProps}
        onSelect={({ currentTarget }) => setCaretIndex(currentTarget.selectionStart)}
        onChange={({ currentTarget }) => {
          onChange(currentTarget.value);
          setCaretIndex(currentTarget.selectionStart);
        }}
        onKeyDown={(event) => {
          if (completions.handleKeyDown(event)) return;
          if (event.key === "Escape" && !isComposing(event)) onEscape();
          createEnterKeyHandler(onSubmit)(event);
        }}
      />
    </div>
  );
}
