import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import { scrollIntoView } from "./scroll-into-view.ts";
import { isComposing } from "./typing.ts";

export interface Completion {
  key: string;
  icon: LucideIcon;
  label: string;
  hint?: string;
}

/**
 * Returns the text, up to two words, between the last `@` and the caret. Returns undefined if the caret is not in a
 * mention.
 */
export const findMentionQuery = (beforeCaret: string) =>
  /(?:^|\s)@((?:[^\s@]{1,50}(?: [^\s@]{1,40})?)?)$/.exec(beforeCaret)?.[1];

export const completionPopupClasses = "floating absolute inset-x-0 bottom-full mb-2 p-1";

/**
 * Shows a list of completions above a text area, which keeps the focus. Render `popup` in a positioned parent, spread
 * `ariaProps` on the text area, and call `handleKeyDown` first: it returns whether it handled the key. A change in
 * `inputText` resets the selection.
 */
export function useCompletions<Option extends Completion>(
  options: Option[],
  inputText: string,
  onSelect: (option: Option) => void,
) {
  const id = useId();
  const [selection, setSelection] = useState({ inputText, index: 0, isDismissed: false });
  if (selection.inputText !== inputText) setSelection({ inputText, index: 0, isDismissed: false });
  const activeIndex = Math.min(selection.index, options.length - 1);
  const activeOption = selection.isDismissed ? undefined : options[activeIndex];

  function handleKeyDown(event: KeyboardEvent): boolean {
    if (!activeOption || isComposing(event) || event.shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (step !== undefined) setSelection({ ...selection, index: (activeIndex + step) % options.length });
    else if (event.key === "Escape") setSelection({ ...selection, isDismissed: true });
    else if (event.key === "Tab" || event.key === "Enter") onSelect(activeOption);
    else return false;
    event.preventDefault();
    return true;
  }

  const popup = activeOption && (
    <div
      id={id}
      role="listbox"
      aria-label="Suggestions"
      tabIndex={0}
      className={`${completionPopupClasses} max-h-72 overflow-y-auto`}
    >
      {options.map((option, optionIndex) => (
        <div
          key={option.key}
          id={`${id}-${optionIndex}`}
          role="option"
          tabIndex={-1}
          aria-selected={option === activeOption}
          ref={option === activeOption ? scrollIntoView : undefined}
          onMouseDown={(event) => {
            event.preventDefault();
            onSelect(option);
          }}
          className="flex h-9 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 hover:bg-subtle aria-selected:bg-hover"
        >
          <option.icon className="text-muted" />
          <span className="truncate">{option.label}</span>
          <span className="truncate text-[13px] text-muted">{option.hint}</span>
        </div>
      ))}
    </div>
  );

  return {
    popup,
    handleKeyDown,
    ariaProps: activeOption && { "aria-controls": id, "aria-activedescendant": `${id}-${activeIndex}` },
  };
}
