// The app's data model and access rules. This module does not depend on Colloquy.

export type Permission = "read" | "write" | "admin";

export interface Collection {
  id: string;
  title: string;
  /** Permissions by user id. The key `*` is the default for all other users. */
  access: Record<string, Permission | null>;
}

export interface InventoryItem {
  id: string;
  collectionId: string;
  title: string;
  location: string;
  quantity: number;
  /** The dates of a recurring item. Each is an occurrence with the id `<id>@<date>`. */
  dates?: string[];
  /** If set, the item is visible only to the users with these ids. */
  only?: string[];
}

export interface Inventory {
  collections: Collection[];
  items: InventoryItem[];
}

export const demoUsers = [
  { id: "buyer", name: "Demo Buyer" },
  { id: "technician", name: "Demo Technician" },
];

export const createSampleInventory = (): Inventory => ({
  collections: [
    { id: "workshop", title: "Workshop", access: { "*": "write" } },
    { id: "stores", title: "Stores", access: { buyer: "admin", "*": "read" } },
  ],
  items: [
    { id: "drill", collectionId: "workshop", title: "Cordless drill", location: "Bench 2", quantity: 3 },
    { id: "scope", collectionId: "workshop", title: "Oscilloscope", location: "Bench 1", quantity: 1 },
    {
      id: "filters",
      collectionId: "workshop",
      title: "Filter delivery",
      location: "Loading bay",
      quantity: 12,
      dates: ["2027-02-01", "2027-03-01"],
    },
    { id: "gloves", collectionId: "stores", title: "Nitrile gloves", location: "Shelf C", quantity: 0 },
  ],
});

export function findVisibleCollection({ collections }: Inventory, userId: string, id: string) {
  const collection = collections.find((candidate) => candidate.id === id);
  const permission = collection?.access[Object.hasOwn(collection.access, userId) ? userId : "*"];
  return collection && permission ? { id, title: collection.title, permission } : undefined;
}

/** Lists the items visible to `userId`, with one row per occurrence of a recurring item. */
export function listVisibleItems(inventory: Inventory, userId: string) {
  return inventory.items.flatMap(({ collectionId, dates, only: allowedUserIds, ...item }) => {
    const collection = findVisibleCollection(inventory, userId, collectionId);
    if (!collection || allowedUserIds?.includes(userId) === false) return [];
    const row = { ...item, seriesId: item.id, collection, date: null as string | null };
    return dates?.map((date) => ({ ...row, id: `${item.id}@${date}`, date })) ?? [row];
  });
}

export type ItemRow = ReturnType<typeof listVisibleItems>[number];
