import { useEffect, useEffectEvent } from "react";

const KEYBOARD_INPUT_SELECTOR = "input, textarea, select, [contenteditable], [role=dialog], [role=menu]";

/**
 * Calls `onLetter` for keys pressed outside text fields, menus and dialogs, and `onPalette` for Ctrl+K or ⌘K anywhere.
 */
export function useShortcuts(onLetter: (letter: string) => boolean, onPalette: () => void) {
  const handleKeyDown = useEffectEvent((event: KeyboardEvent) => {
    // Browser autofill dispatches keydown events with no `key`.
    const letter = event.key?.toLowerCase();
    const hasModifier = event.ctrlKey || event.metaKey;
    if (hasModifier && letter === "k") {
      event.preventDefault();
      onPalette();
    } else if (
      !hasModifier &&
      !event.altKey &&
      !(event.target as Element).closest(KEYBOARD_INPUT_SELECTOR) &&
      onLetter(letter)
    ) {
      event.preventDefault();
    }
  });
  useEffect(() => {
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  }, []);
}
