import { expect, it } from 'vitest';
import { ago, NOW } from '../../../test/samples.js';
import { serversOf, withoutServers } from './storage-version-status.js';

const type = 'AllEncodingVersionsEqual';
const AGREED = { type, status: 'True', reason: 'CommonEncodingVersionSet' };
const DIVIDED = { type, status: 'False', reason: 'CommonEncodingVersionUnset' };
const storageVersions = Object.entries({ a: 'v1', b: 'v2', c: 'v2' }).map(
  ([apiServerID, encodingVersion]) => ({ apiServerID, encodingVersion }),
);
const status = { storageVersions, conditions: [{ ...DIVIDED, lastTransitionTime: ago(9) }] };

it.each([
  [['a'], ['b', 'c'], 'v2', { ...AGREED, lastTransitionTime: ago(0) }],
  [['b'], ['a', 'c'], undefined, { ...DIVIDED, lastTransitionTime: ago(9) }],
  [['a', 'b', 'c'], [], undefined, DIVIDED],
])('without servers %j, %j remain and agree on %s', (gone, left, common, condition) => {
  const next = withoutServers(status, gone, NOW);
  expect(serversOf({ status: next })).toEqual(left);
  expect(next).toMatchObject({ commonEncodingVersion: common, conditions: [condition] });
});

it('takes an empty status, and removes an entry that names no server', () => {
  expect(serversOf({ status: {} })).toEqual([]);
  expect(withoutServers({}, ['a'], NOW).conditions).toMatchObject([DIVIDED]);
  const nameless = { storageVersions: [{}] };
  expect(serversOf({ status: nameless })).toEqual(['']);
  expect(withoutServers(nameless, [''], NOW).storageVersions).toEqual([]);
});
