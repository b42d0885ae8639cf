import { assert, expect, it } from 'vitest';
import { afterDeletion } from './departures.js';
import { DefinedLoop } from './loop.js';
import { reconcileKeys } from './reconcile.js';

const named = (name: string, uid = '1') => ({ metadata: { name, uid } });

function loopDoing(work: (object: object) => Promise<void>) {
  const loop = afterDeletion(reconcileKeys(), {}, ({ metadata }) => metadata.name, work);
  assert(loop instanceof DefinedLoop);
  const { settings } = loop;
  const queued = [];
  const change = (before?: object, after?: object) =>
    settings.triggers[0].onChange(before, after, { add: (key) => queued.push(key) });
  return { queued, change, run: (key: string) => settings.reconcile(key, {}) };
}

it.each([
  ['a deletion', named('a'), undefined, ['a']],
  ['a deletion of what has no key', named(''), undefined, []],
  ['a creation', undefined, named('a'), []],
  ['an update', named('a'), named('a'), []],
])('what %s queues', (_, before, after, keys) => {
  const { change, queued } = loopDoing(() => Promise.resolve());
  change(before, after);
  expect(queued).toEqual(keys);
});

it('keeps an object until its work succeeds, and loses none that goes meanwhile', async () => {
  const seen = [];
  const loop = loopDoing((object) => {
    seen.push(object);
    if (seen.length === 2) loop.change(named('a', '2'));
    return seen.length === 1 ? Promise.reject(new Error('refused')) : Promise.resolve();
  });
  loop.change(named('a'));
  await expect(loop.run('a')).rejects.toThrow('refused');
  for (let run = 0; run < 3; run++) await loop.run('a');
  expect(seen).toEqual([named('a'), named('a'), named('a', '2')]);
});
