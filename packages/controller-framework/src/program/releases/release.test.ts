import { expect, it } from 'vitest';
import { releaseFlags, releaseIn } from './release.js';

it.each([
  [{ major: '1', minor: '34', gitVersion: 'v1.34.3' }, 34],
  [{ major: '1', minor: '33+', gitVersion: 'v1.33.5-eks-113cf36' }, 33],
  [{ major: '1', minor: '36', emulationMajor: '1', emulationMinor: '34' }, 34],
  [{ major: '1', minor: '36', emulationMajor: '', emulationMinor: '' }, 36],
  [{ major: '', minor: '', gitVersion: 'v1.35.0+k3s1' }, 35],
  [{ major: '1', minor: '25' }, 25],
  [{ major: '2', minor: '34', gitVersion: 'v21.34.0' }, undefined],
  [{ major: '1', minor: '3400' }, undefined],
  [{ gitVersion: 'v0.0.0-master+$Format:%H$' }, undefined],
  [{ major: { toString: 1 }, gitVersion: { toString: 1 } }, undefined],
  [{}, undefined],
  [null, undefined],
])('finds in the version %j the release %j', (version, release) => {
  expect(releaseIn(version)).toBe(release);
});

const { parse } = releaseFlags['emulated-version'];

it.each([
  [['1.31'], 31],
  [['kube=1.37'], 37],
  [['Kube = v1.33.4'], 33],
  [['1.33', 'kube=1.33'], 33],
  [[''], undefined],
])('reads --emulated-version=%j', (texts, release) => {
  expect(parse(texts)).toBe(release);
});

it.each(['1.30', '1.38', '34', '1.3', '2.34', 'wardle=1.34', '1.34x', 'x1.34'])(
  'refuses --emulated-version=%s',
  (text) => {
    expect(() => parse([text])).toThrow(`"${text}" is not a release from 1.31 to 1.37`);
  },
);

it('refuses two releases', () => {
  expect(() => parse(['1.33,1.34'])).toThrow('more than one release');
});
