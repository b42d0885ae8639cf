import { expect, it } from 'vitest';
import type { Wait } from '../runtime/waits.js';
import type { KubeObject } from '../values/object.js';
import { named } from './answer.js';
import { causesIn, follow, LIMITS, linksIn } from './chain.js';

const pod = (name: string) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name } }) as KubeObject;
const on = (names: string[], more: Partial<Wait> = {}): Wait => ({
  reason: 'Other',
  message: '',
  objects: names.map(pod),
  ...more,
});

function chainOf(waitsOf: (name: string) => Wait[] | undefined) {
  const found = (name: string) => ({
    controllers: [],
    facts: [],
    changes: [],
    warnings: [],
    waits: waitsOf(name) ?? [],
  });
  return follow(pod('a'), found('a'), (each) => Promise.resolve(found(named(each).name)), 0);
}

it.each<[string, Record<string, Wait[]>, string[]]>([
  ['nothing waits', {}, []],
  ['a chain ends', { a: [on(['b'])], b: [on(['c'])], c: [on([])] }, ['c']],
  ['the last object is healthy', { a: [on(['b'])], b: [on(['c'])] }, ['b']],
  ['a link has its own remedy', { a: [on(['b'], { remedy: 'Do' })], b: [on([])] }, ['b', 'a']],
  ['a wait is final', { a: [on(['b'], { isFinal: true })], b: [on([])] }, ['a']],
  ['two objects wait for each other', { a: [on(['b'])], b: [on(['a'])] }, ['b']],
  ['two chains meet', { a: [on(['b', 'c'])], b: [on(['d'])], c: [on(['d'])], d: [on([])] }, ['d']],
])('finds the causes when %s', async (_case, waits, causes) => {
  expect(causesIn(await chainOf((name) => waits[name])).map(({ object }) => object.name)).toEqual(
    causes,
  );
});

it('stops at its limits, and counts what it left out', async () => {
  const many = (prefix: string) => Array.from({ length: 30 }, (_, index) => `${prefix}-${index}`);
  const deep = linksIn(await chainOf((name) => [on([`${name}a`])]));
  expect(deep).toHaveLength(LIMITS.depth + 1);
  expect(deep.at(-1)?.waits).toMatchObject([{ objects: [], leftOut: 1 }]);

  const wide = await chainOf((name) =>
    name === 'a' ? many(name).map((each) => on(many(each))) : [],
  );
  expect(wide.leftOut).toBe(30 - LIMITS.waitsOfObject);
  expect(wide.waits?.[0]?.leftOut).toBe(30 - LIMITS.objectsOfWait);
  expect(linksIn(await chainOf((name) => [on(many(name))]))).toHaveLength(LIMITS.objects);
});
