/** Calls `computeValue` once per key object, and caches the result until that object is garbage-collected. */
export function memoizeByObject<Key extends object, Value>(computeValue: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>();
  return (key) => cache.getOrInsertComputed(key, computeValue);
}
