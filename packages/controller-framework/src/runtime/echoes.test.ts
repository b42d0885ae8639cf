import { expect, it } from 'vitest';
import type { WriteOutcome } from '../client/writes.js';
import type { KubeObject } from '../values/object.js';
import { echoDelayMs, Echoes, mayBeEcho } from './echoes.js';

const version = (resourceVersion: string, metadata: object = {}): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Item',
  metadata: { name: 'a', uid: 'u', creationTimestamp: '', resourceVersion, ...metadata },
});

it.each([
  ['nothing', [version('2')], [], undefined],
  ['its own write', [version('2')], [version('2')], 'quiet'],
  ['its own annotation', [version('2')], [version('2', { annotations: { a: 'b' } })], 'own'],
  ["another's write too", [version('2')], [version('2'), version('3')], 'foreign'],
  ['a namesake', [version('2')], [version('2', { uid: 'other' })], 'foreign'],
])('a run that hears of %s', (_, written, heard, stir) => {
  const echoes = new Echoes();
  for (const after of heard) echoes.noteTrigger(version('1'), after);
  for (const object of written) echoes.noteWrite({ type: 'stored', object } as WriteOutcome);
  expect(echoes.stir).toBe(stir);
});

it.each([
  [{}, true],
  [{ generation: 2 }, false],
  [{ deletionTimestamp: 'now' }, false],
  [{ labels: { a: 'b' } }, false],
])('a change of %j may be an echo: %s', (metadata, expected) => {
  expect(mayBeEcho(version('1'), version('2', metadata))).toBe(expected);
});

it('pauses from the third echo in a row, for twice as long each time, up to the limit', () => {
  expect([1, 2, 3, 4, 5, 6].map((count) => echoDelayMs(count, 5000))).toEqual([
    0, 0, 1000, 2000, 4000, 5000,
  ]);
});
