import { expect, it } from 'vitest';
import { Sightings } from './sightings.js';

const times = (length: number, release: number) => Array.from({ length }, () => release);

it.each([
  ['none', [], undefined, false],
  ['one server', times(3, 34), 34, false],
  ['an older one at last', [...times(100, 34), 33], 33, false],
  ['a newer one, briefly', [33, ...times(39, 34)], 33, true],
  ['a newer one, for long enough', [33, ...times(40, 34)], 34, false],
  ['an older one now and then', [33, ...times(39, 34), 33, ...times(39, 34)], 33, true],
])('after seeing %s', (_name, seen, oldest, isRising) => {
  const sightings = new Sightings();
  for (const release of seen) sightings.add(release);
  expect([sightings.oldest, sightings.isRising]).toEqual([oldest, isRising]);
});
