import { useSyncExternalStore } from "react";

/** Creates an external store, for sharing state between components in separate subtrees. */
export function createStore<Value>(initialValue: Value) {
  let value = initialValue;
  const listeners = new Set<() => void>();
  const getValue = () => value;

  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  return {
    get: getValue,
    subscribe,
    set(nextValue: Value) {
      value = nextValue;
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(subscribe, getValue),
  };
}
