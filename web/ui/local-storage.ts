import { useSyncExternalStore } from "react";

function subscribeToStorage(listener: () => void) {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/** Reads and writes `key` in `localStorage`, synchronized across tabs. Setting null removes the key. */
export function useLocalStorage(key: string) {
  function setValue(value: string | null) {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    // The browser fires `storage` events only in other tabs.
    dispatchEvent(new StorageEvent("storage", { key }));
  }
  return [useSyncExternalStore(subscribeToStorage, () => localStorage.getItem(key)), setValue] as const;
}
