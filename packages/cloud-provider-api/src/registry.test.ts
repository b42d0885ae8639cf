import { expect, test } from 'vitest';
import { CloudConfigError, ProviderRegistry } from './index.js';

const named = (name: string) => ({ name, create: () => Promise.resolve({}) });

test('finds a provider by name', () => {
  const aws = named('aws');
  expect(new ProviderRegistry([named('other'), aws]).get('aws')).toBe(aws);
});

test('an unknown name lists the known ones', () => {
  const registry = new ProviderRegistry([named('b'), named('a')]);
  expect(() => registry.get('constructor')).toThrow(
    new CloudConfigError('unknown cloud provider "constructor"; this program has: a, b'),
  );
});

test('refuses two providers of one name', () => {
  expect(() => new ProviderRegistry([named('a'), named('a')])).toThrow('registered twice');
});

test('starts empty', () => {
  expect(new ProviderRegistry().names).toEqual([]);
});
