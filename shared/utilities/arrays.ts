/** Returns one item per key: the last item with that key, at the position of the first. */
export const dedupeByKey = <Item>(items: Item[], getKey: (item: Item) => unknown) => [
  ...new Map(items.map((item) => [getKey(item), item])).values(),
];
