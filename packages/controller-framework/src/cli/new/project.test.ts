import { expect, it } from 'vitest';
import { namesOf, renamed } from './project.js';

it.each([
  [['My Shop'], { name: 'my-shop', kind: 'Greeting', group: 'example.com' }],
  [['a-1', 'Site.web.example.org'], { name: 'a-1', kind: 'Site', group: 'web.example.org' }],
] as const)('%j names an operator', ([name, resource], names) => {
  expect(namesOf(name, resource)).toEqual(names);
});

it.each([
  ['1st', 'Site.example.com', "an operator's name"],
  ['shop', 'Site', 'group'],
  ['shop', "Site.example.com'", 'group'],
  ['shop', 'site.example.com', 'kind'],
  ['shop', 'ConfigMap.example.com', 'built-in kind'],
])('refuses %s with %s', (name, resource, message) => {
  expect(() => namesOf(name, resource)).toThrow(message);
});

it('renames each word once', () => {
  const names = { name: 'shop', kind: 'Site', group: 'my-operator.example.com' };
  expect(renamed('my-operator Greeting example.com', names)).toBe(
    'shop Site my-operator.example.com',
  );
});
