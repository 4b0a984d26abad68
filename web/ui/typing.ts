import { type KeyboardEvent, useEffect, useState } from "react";

/**
 * Whether the key is part of IME input. Safari ends the composition before it dispatches the Enter keydown, and marks
 * that event only with `keyCode` 229.
 */
export const isComposing = ({ nativeEvent }: KeyboardEvent) => nativeEvent.isComposing || nativeEvent.keyCode === 229;

/**
 * Returns an `onKeyDown` handler for a text area: Enter calls `onSubmit`, Shift+Enter adds a line, and confirming IME
 * input does neither.
 */
export const createEnterKeyHandler = (onSubmit: () => void) => (event: KeyboardEvent) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  onSubmit();
};

export function useDebounced<Value>(value: Value, delayMs = 150): Value {
  const [debouncedValue, setDebouncedValue] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebouncedValue(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return debouncedValue;
}
