import { useCallback, useState, useSyncExternalStore } from "react";
import { DAY } from "../../shared/utilities/time.ts";
import { createStore } from "./store.ts";

const STORAGE_KEY_PREFIX = "draft:";
const drafts = new Map<string, unknown>();
const store = createStore(drafts);

export function readDraft<Value>(key: string, defaultValue: Value): Value {
  if (!drafts.has(key)) {
    const storedEntry = JSON.parse(sessionStorage.getItem(STORAGE_KEY_PREFIX + key) ?? "null");
    drafts.set(key, storedEntry && Date.now() - storedEntry.at < DAY ? storedEntry.value : undefined);
  }
  return (drafts.get(key) as Value | undefined) ?? defaultValue;
}

export function writeDraft(key: string, value: unknown) {
  store.set(drafts.set(key, value));
  try {
    sessionStorage.setItem(STORAGE_KEY_PREFIX + key, JSON.stringify({ at: Date.now(), value }));
  } catch {
    // Storage is full. The draft stays in memory until the page is reloaded.
  }
}

/**
 * Like `useState`, but the value survives navigation and reloads in this tab for 24 hours. Include the item's id in
 * `key`.
 */
export function useDraft<Value>(key: string, initialValue: Value) {
  const [defaultValue] = useState(initialValue);
  const value = useSyncExternalStore(store.subscribe, () => readDraft(key, defaultValue));
  const setValue = useCallback(
    (update: Value | ((currentValue: Value) => Value)) =>
      writeDraft(key, update instanceof Function ? update(readDraft(key, defaultValue)) : update),
    [key, defaultValue],
  );
  return [value, setValue] as const;
}
