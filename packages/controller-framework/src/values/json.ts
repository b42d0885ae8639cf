// The API server accepts values nested thousands deep, so nothing here recurses.
import { randomUUID } from 'node:crypto';

// Stands in for a bigint while `JSON.parse` runs. No document can know it.
const MARKER = randomUUID();

type Container = Record<string, unknown>;

/** `JSON.parse`, but an integer that a number cannot hold exactly becomes a bigint. */
export function parseJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  let isRounded = false;
  forEachLeaf([parsed], (leaf) => {
    isRounded ||= typeof leaf === 'number' && Math.abs(leaf) > Number.MAX_SAFE_INTEGER;
  });
  return (isRounded as boolean) ? parseExactly(text) : parsed;
}

function parseExactly(text: string): unknown {
  const root: unknown[] = [JSON.parse(markLargeIntegers(text))];
  forEachLeaf(root, (leaf, holder, key) => {
    if (typeof leaf === 'string' && leaf.startsWith(MARKER))
      holder[key] = BigInt(leaf.slice(MARKER.length));
  });
  return root[0];
}

function forEachLeaf(
  root: object,
  visit: (leaf: unknown, holder: Container, key: string) => void,
): void {
  const pending = [root as Container];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    for (const key of Object.keys(holder)) {
      const value = holder[key];
      if (typeof value === 'object' && value) pending.push(value as Container);
      else visit(value, holder, key);
    }
  }
}

/** Turns them into strings. The text is known to be valid JSON. */
function markLargeIntegers(text: string): string {
  let marked = '';
  let copied = 0;
  for (let at = 0; at < text.length;) {
    const start = at;
    if (text[at] === '"') {
      for (at++; text[at] !== '"'; at++) if (text[at] === '\\') at++;
    }
    while (at < text.length && '-+.eE0123456789'.includes(text.charAt(at))) at++;
    const token = text.slice(start, at);
    if (at === start || token.startsWith('"')) at++;
    else if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) {
      marked += `${text.slice(copied, start)}"${MARKER}${token}"`;
      copied = at;
    }
  }
  return marked + text.slice(copied);
}

/** True for any object but an array or `null`, so also for an instance of a class. */
export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
