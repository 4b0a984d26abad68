const renameKeys = (value: object, newKeys: ReadonlyMap<string, unknown>) =>
  Object.fromEntries(Object.entries(value).map(([key, field]) => [newKeys.get(key) ?? key, field]));

/** Converts between an object and its stored form. `storedKeys` maps each property that is stored under another key. */
export function createKeyMapping<Value extends object>(storedKeys: Partial<Record<keyof Value, string>>) {
  const storedKeyByProperty = new Map(Object.entries<string | undefined>(storedKeys));
  const propertyByStoredKey = new Map(storedKeyByProperty.entries().map(([key, storedKey = key]) => [storedKey, key]));
  return {
    toStored: (value: Value): object => renameKeys(value, storedKeyByProperty),
    fromStored: (stored: object) => renameKeys(stored, propertyByStoredKey) as Value,
  };
}
