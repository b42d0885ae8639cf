/** Gives the name that stands for an ID, or else the ID itself. */
export type NameOf = (id: string | undefined) => string;

export type Pairs = Record<string, string>;

/** Tags or attributes as an object with sorted keys. */
export function pairs(list: readonly { Key?: string; Value?: string }[] = []): Pairs {
  return Object.fromEntries(sorted(list.map(({ Key = '', Value = '' }) => [Key, Value] as const)));
}

/** Orders by content, so that the order of creation does not show. */
export function sorted<T>(items: readonly T[] = []): T[] {
  return items.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b), 'en'));
}

export async function allPages<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

/** One at a time: moto gains nothing from more, and its queue of connections is short. */
export async function describeEach<T, R>(
  items: readonly T[],
  describe: (item: T) => Promise<R>,
): Promise<R[]> {
  const described: R[] = [];
  for (const item of items) described.push(await describe(item));
  return sorted(described);
}
