// The app's manifest and the Queries that it declares.
import { z } from "zod";
import { findVisibleCollection, type Inventory, type ItemRow, listVisibleItems } from "./inventory.ts";

interface QueryDefinition<Input extends z.ZodType> {
  title: string;
  input: Input;
  output: z.ZodType;
  /** Returns undefined if the resource does not exist or is not visible to `userId`. */
  run(inventory: Inventory, userId: string, input: z.output<Input>): object | undefined;
}

const defineQuery = <Input extends z.ZodType>(definition: QueryDefinition<Input>) =>
  definition as QueryDefinition<z.ZodType>;

const idInputSchema = z.object({ id: z.string() });
const refSchema = z.object({ type: z.string(), id: z.string() });
const viewOutputSchema = z.looseObject({ view: z.looseObject({ title: z.string(), permission: z.string() }) });

/** All occurrences use the ref of their series, so they share one discussion. */
const toItemRef = (item: ItemRow) => ({ type: "inventory.item", id: item.seriesId });
const toCollectionRef = (id: string) => ({ type: "inventory.collection", id });
const includesIgnoringCase = (text: string, searchText = "") => text.toLowerCase().includes(searchText.toLowerCase());

export const inventoryQueries = {
  "item.fetch": defineQuery({
    title: "Read an item",
    input: idInputSchema,
    output: viewOutputSchema,
    run(inventory, userId, { id }) {
      const item = listVisibleItems(inventory, userId).find((row) => row.id === id || row.seriesId === id);
      if (!item) return undefined;
      const { title, location, quantity, collection } = item;
      const view = {
        ref: toItemRef(item),
        title,
        permission: "read",
        container: { ref: toCollectionRef(collection.id), title: collection.title },
        context: location,
        status: quantity > 0 ? `${quantity} in stock` : "Out of stock",
      };
      return { data: { view, quantity }, links: [{ rel: "open", href: `/#${encodeURIComponent(item.id)}` }] };
    },
  }),

  "collection.read": defineQuery({
    title: "Read a collection",
    input: idInputSchema,
    output: viewOutputSchema,
    run(inventory, userId, { id }) {
      const collection = findVisibleCollection(inventory, userId, id);
      return collection && { data: { view: { title: collection.title, permission: collection.permission } } };
    },
  }),

  "collection.list": defineQuery({
    title: "List collections",
    input: z.object({
      query: z.string().optional(),
      cursor: z.string().optional(),
      limit: z.int().min(1).max(100).default(50),
    }),
    output: z.object({ items: z.array(z.object({ ref: refSchema, title: z.string() })), next: z.string().nullable() }),
    run(inventory, userId, { query: searchText, cursor = "", limit }) {
      const remainingCollections = inventory.collections
        .filter(
          ({ id, title }) =>
            id > cursor && includesIgnoringCase(title, searchText) && findVisibleCollection(inventory, userId, id),
        )
        .sort((a, b) => (a.id < b.id ? -1 : 1));
      const items = remainingCollections.slice(0, limit).map(({ id, title }) => ({ ref: toCollectionRef(id), title }));
      const nextCursor = (remainingCollections.length > limit && items.at(-1)?.ref.id) || null;
      return {
        data: { items, next: nextCursor },
        page: nextCursor ? { hasMore: true, nextCursor } : { hasMore: false },
      };
    },
  }),

  "item.search": defineQuery({
    title: "Find items by name, with their stock and location",
    input: z.object({ text: z.string().default("") }),
    output: z.array(z.looseObject({ ref: refSchema, title: z.string(), quantity: z.int() })),
    run: (inventory, userId, { text }) => ({
      data: listVisibleItems(inventory, userId)
        .filter((item) => includesIgnoringCase(item.title, text))
        .slice(0, 50)
        .map((item) => ({
          ref: toItemRef(item),
          title: item.title,
          date: item.date,
          location: item.location,
          quantity: item.quantity,
        })),
    }),
  }),
};

const toJsonSchema = (schema: z.ZodType) => z.toJSONSchema(schema, { io: "input" });

export const inventoryManifest = {
  protocolVersion: 2,
  appId: "inventory",
  name: "Inventory",
  types: {
    item: { title: "Item", reader: "item.fetch", container: "collection" },
    collection: { title: "Collection", reader: "collection.read" },
  },
  queries: Object.fromEntries(
    Object.entries(inventoryQueries).map(([id, { title, input, output }]) => [
      id,
      { title, input: toJsonSchema(input), output: toJsonSchema(output) },
    ]),
  ),
  discussions: { item: "item", containers: "collection.list" },
};
