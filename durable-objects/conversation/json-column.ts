import { customType } from "drizzle-orm/sqlite-core";

/** Defines a JSON text column whose value is converted by `mapping` when it is stored and loaded. */
export const defineMappedJsonColumn = <Value>(
  name: string,
  mapping: { toStored(value: Value): object; fromStored(stored: object): Value },
) =>
  customType<{ data: Value; driverData: string }>({
    dataType: () => "text",
    toDriver: (value) => JSON.stringify(mapping.toStored(value)),
    fromDriver: (json) => mapping.fromStored(JSON.parse(json)),
  })(name);
